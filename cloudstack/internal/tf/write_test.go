package tf_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A faultyProxy breaks the first requests of some commands on their way to a cloud.
type faultyProxy struct {
	t      *testing.T
	target string

	mu sync.Mutex
	// faults holds the statuses to answer with. A 502 comes after the command has run, and a 504 long before it runs.
	faults map[string][]int
	// late holds the forms that a 504 was given for, until listings or polls have looked for them in vain.
	late  []string
	looks int
}

func (p *faultyProxy) ServeHTTP(out http.ResponseWriter, in *http.Request) {
	assert.NoError(p.t, in.ParseForm())
	command, form := in.FormValue("command"), in.Form.Encode()
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.late) > 0 {
		if p.looks++; p.looks%8 == 0 {
			p.forward(p.late[0])
			p.late = p.late[1:]
		}
	}
	if len(p.faults[command]) == 0 {
		status, body := p.forward(form)
		out.WriteHeader(status)
		_, _ = io.Copy(out, bytes.NewReader(body))
		return
	}
	status, body := p.faults[command][0], "<html>"
	p.faults[command] = p.faults[command][1:]
	switch status {
	case http.StatusBadGateway:
		p.forward(form)
	case http.StatusGatewayTimeout:
		p.late = append(p.late, form)
	case api.CodeInternal, http.StatusUnauthorized:
		body = fmt.Sprintf(`{"queryasyncjobresultresponse":{"errorcode":%d,"errortext":"no"}}`, status)
	}
	out.WriteHeader(status)
	fmt.Fprint(out, body)
}

func (p *faultyProxy) forward(form string) (int, []byte) {
	response, err := http.Post(p.target, "application/x-www-form-urlencoded", strings.NewReader(form))
	if !assert.NoError(p.t, err) { //nolint:testifylint // This runs in the goroutine of a handler.
		return http.StatusBadGateway, nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(p.t, err)
	return response.StatusCode, body
}

func TestAccOneApplyOutlastsAFaultyProxy(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	vm := cloud.Instance(cloud.Network(nil), nil)
	proxy := &faultyProxy{t: t, target: cloud.URL, faults: map[string][]int{
		"createVolume":        {503, 504},
		"queryAsyncJobResult": {530, 401, 404},
		"registerUserData":    {503, 504},
		"addIpToNic":          {502},
		"deleteVolume":        {503},
	}}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	const config = `
provider "cloudstack" { api_url = "%s/client/api" }
resource "cloudstack_secondary_ipaddress" "a" { virtual_machine_id = %q }
resource "cloudstack_disk" "d" {
  name          = %[3]q
  zone          = %[4]q
  disk_offering = "Small"
  depends_on    = [cloudstack_secondary_ipaddress.a]
}
resource "cloudstack_user_data" "u" {
  count    = %[5]d
  name     = %[3]q
  userdata = "#cloud-config\n# %[3]s"
}`
	w := cloud.Workdir("").Write(config, server.URL, vm.ID(), name, cloud.Zone().ID(), 1)
	w.Apply()
	cloud.Check(cloud.One("listVolumes", "volume", api.Params{"name": name}),
		acctest.Attributes{"id": w.ID("cloudstack_disk.d")})
	cloud.Check(cloud.One("listNics", "nic", api.Params{"virtualmachineid": vm.ID()}),
		acctest.Attributes{"secondaryip.#": "1", "secondaryip.0.id": w.ID("cloudstack_secondary_ipaddress.a")})
	userData := cloud.One("listUserData", "userdata", api.Params{"name": name})

	output := w.Write(config, server.URL, vm.ID(), name, cloud.Zone().ID(), 2).ApplyFails()
	assert.Contains(t, output, "terraform import cloudstack_user_data.NAME "+userData.ID())
	w.Destroy()
	proxy.mu.Lock()
	defer proxy.mu.Unlock()
	for command, left := range proxy.faults {
		assert.Empty(t, left, command)
	}
}

func TestSensitiveAndWriteOnlyValuesAreRedacted(t *testing.T) {
	text := func(sensitive, writeOnly bool) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, Sensitive: sensitive, WriteOnly: writeOnly}
	}
	built := tf.Resource{
		Schema: tf.Schema{
			"name": text(false, false), "ipsec_psk": text(true, false), "token_wo": text(false, true),
			"peer": {
				Type: schema.TypeList, Optional: true,
				Elem: &schema.Resource{Schema: tf.Schema{"key": text(true, false)}},
			},
		},
		Create: func(ctx context.Context, _ *schema.ResourceData, _ *tf.Meta) error {
			const echo = "gateway first-secret second-secret third-secret"
			assert.Equal(t, "gateway [redacted] [redacted] [redacted]", api.Redact(ctx, echo), "in logs")
			return fmt.Errorf("refused: %s", echo)
		},
	}.Build()
	d := built.Data(&terraform.InstanceState{RawConfig: cty.ObjectVal(map[string]cty.Value{
		"name": cty.StringVal("gateway"), "ipsec_psk": cty.StringVal("first-secret"),
		"token_wo": cty.StringVal("second-secret"),
		"peer":     cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal("third-secret")})}),
	})})
	problems := built.CreateWithoutTimeout(t.Context(), d, &tf.Meta{})
	require.Len(t, problems, 1)
	assert.Equal(t, "refused: gateway [redacted] [redacted] [redacted]", problems[0].Summary)
}
