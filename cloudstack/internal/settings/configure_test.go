package settings_test

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const lookUp = `data "cloudstack_service_offering" "o" { name = "Small Instance" }` + "\n"

var noCredentials = []string{"CLOUDSTACK_API_URL=", "CLOUDSTACK_API_KEY=", "CLOUDSTACK_SECRET_KEY="}

func provider(arguments string, args ...any) string {
	return lookUp + "provider \"cloudstack\" {\n" + fmt.Sprintf(arguments, args...) + "\n}\n"
}

func TestAccEachMistakeHasItsOwnMessage(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		out.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(out, "<html><title>Denied: %s</title></html>", in.URL) //nolint:gosec // Proxies echo.
	}))
	t.Cleanup(proxy.Close)
	user, _ := cloud.Account(cloud.Domain(), acctest.PlainUser)

	for _, c := range []struct {
		config  string
		env     []string
		message string
	}{
		{lookUp, noCredentials[1:],
			"missing credentials: set api_key (or CLOUDSTACK_API_KEY) and secret_key (or CLOUDSTACK_SECRET_KEY)"},
		{provider(`secret_key = "wrong"`), nil, "refused the credentials: check api_key and secret_key"},
		{provider("api_url = %q", strings.TrimSuffix(cloud.URL, "/client/api")), nil,
			"api_url does not end in /client/api. Try " + cloud.URL},
		{provider(`api_url = "cloud.example.com"`), nil, "api_url must be an http or https URL"},
		{provider("api_url = %q\nhttp_get_only = true", proxy.URL+"/client/api"), nil,
			"HTTP 403 with an HTML page. A proxy or gateway"},
		{`resource "cloudstack_service_offering" "o" { name = "x" }`,
			[]string{"CLOUDSTACK_API_KEY=" + user.APIKey, "CLOUDSTACK_SECRET_KEY=" + user.SecretKey},
			"role may not call createServiceOffering"},
		{lookUp, []string{"CLOUDSTACK_REQUEST_TIMEOUT=30s"},
			`CLOUDSTACK_REQUEST_TIMEOUT, which sets request_timeout, must be a whole number from 1 to 31536000, ` +
				`not "30s"`},
		{provider("max_requests_per_second = -1"), nil,
			"max_requests_per_second (or CLOUDSTACK_MAX_REQUESTS_PER_SECOND) must be 0, or a number"},
		{provider(`ca_file = "main.tf"`), nil, "ca_file: main.tf holds no PEM certificate"},
	} {
		w := cloud.Workdir(c.config)
		w.Env = append(w.Env, c.env...)
		assert.Contains(t, w.ApplyFails(), c.message)
	}
}

func TestAccValidateNeedsNoCredentials(t *testing.T) {
	w := acctest.New(t).Workdir(lookUp)
	w.Env = append(w.Env, noCredentials...)
	assert.Contains(t, w.Must("validate"), "valid")
}

func TestAccCertificatesAreVerified(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	server := httptest.NewUnstartedServer(cloud.Sim)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	url := server.URL + "/client/api"
	w := cloud.Workdir(provider("api_url = %q", url))
	w.WriteFile("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	w.WriteFile("cmk", fmt.Sprintf("verifycert = false\r\n[lab]\r\nurl = %s\r\napikey = %s\r\nsecretkey = %s\r\n",
		url, cloud.APIKey, cloud.SecretKey))
	const untrusted = "Set ca_file to the PEM file of its issuer, or insecure = true"

	assert.Contains(t, w.Fails("plan"), untrusted)
	w.Write(provider("api_url = %q\nca_file = \"ca.pem\"", url)).NoChanges()
	w.Write(provider("api_url = %q\ninsecure = true", url)).NoChanges()
	// The file wins over the environment's URL and keys.
	w.Env = append(w.Env, "CLOUDSTACK_SECRET_KEY=wrong")
	w.Write(provider("config = \"cmk\"\nprofile = \"lab\"") +
		`resource "cloudstack_service_offering_unconstrained" "o" { name = "x" }`).Apply()
	assert.Contains(t,
		w.Write(provider("config = \"cmk\"\nprofile = \"lab\"\ninsecure = false")).Fails("plan"), untrusted)
}

func TestAccTraceLogHoldsNoSecret(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(provider("api_url = %q\napi_key = \" %s\"\nsecret_key = \"%s\\n\"\nhttp_get_only = true",
		cloud.URL+"/", cloud.APIKey, cloud.SecretKey))
	w.Env = append(append(w.Env, noCredentials...), "TF_LOG=TRACE")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter})
	output := w.Must("apply", "-auto-approve") // Which fails the test if the output holds a key.

	assert.Contains(t, output, "broke off")
	assert.NotContains(t, output, "signature=")
	for _, request := range cloud.Sim.Requests() {
		if signature := request.Params.Get("signature"); signature != "" {
			assert.NotContains(t, output, signature)
		}
	}
}

func TestAccReadsAfterAWriteArePatientUnlessRetriesAreSet(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(`resource "cloudstack_service_offering_unconstrained" "o" { name = "x" }`)
	// The first listing comes before the create, and the next reads the new offering.
	failReads := func(times int) {
		cloud.Sim.Inject(simulator.Fault{
			Kind: simulator.ResetBefore, Command: "listServiceOfferings", Skip: 1, Times: times,
		})
	}
	failReads(6)
	w.Must("apply", "-auto-approve")
	w.Destroy()

	w.Env = append(w.Env, "CLOUDSTACK_MAX_RETRIES=0")
	failReads(1)
	assert.Contains(t, w.ApplyFails(), "listServiceOfferings: the request")
	w.Check("cloudstack_service_offering_unconstrained.o", acctest.Attributes{"(status)": "tainted"})
}
