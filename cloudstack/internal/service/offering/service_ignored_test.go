package offering_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// The official provider left values in the state that the server had ignored.
func TestAccRemovingIgnoredArgumentsKeepsTheOffering(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	small := cloud.Named("listDiskOfferings", "diskoffering", "Small").ID()
	config := func(lease, iops, bounds, encrypt string) string {
		return fixedConfig("a", lease+"disk_storage {\ncustomized_iops = true\n"+iops+"}") + fmt.Sprintf(`
resource "cloudstack_service_offering_unconstrained" "o" {
  name             = "b"
  disk_offering_id = %q
  %s
}
resource "cloudstack_service_offering" "o" {
  name       = "c"
  cpu_number = 1
  cpu_speed  = 1
  memory     = 64
  %s
}`, small, encrypt, bounds)
	}
	w := cloud.Workdir(config("", "", "", ""))
	w.Must("apply", "-auto-approve")
	wantIDs := []string{w.ID(fixed), w.ID(unconstrained), w.ID(older)}
	editState(t, w, map[string]acctest.Row{
		"a": {
			"lease_duration": 3, "lease_expiry_action": "STOP",
			"disk_storage": []acctest.Row{{"customized_iops": true, "min_iops": 1, "max_iops": 2}},
		},
		"b": {"encrypt_root": true, "disk_offering_linked": nil},
		"c": {"max_memory": 99},
	})
	w.Write(config("lease_duration = 3\nlease_expiry_action = \"stop\"\n", "min_iops = 1\nmax_iops = 2\n",
		"max_memory = 99", "encrypt_root = true"))
	output := w.Apply()
	assert.Contains(t, output, "0 added, 0 changed, 0 destroyed")
	for _, names := range []string{"lease_duration", "disk_storage.min_iops", "max_memory", "encrypt_root"} {
		assert.Contains(t, output, "CloudStack ignored "+names)
	}

	assert.Contains(t, w.Write(config("", "", "", "")).Must("apply", "-auto-approve"),
		"0 added, 3 changed, 0 destroyed")
	assert.NotContains(t, w.NoChanges(), "ignored")
	assert.Equal(t, wantIDs, []string{w.ID(fixed), w.ID(unconstrained), w.ID(older)})
}

// editState changes attributes of the resources with these names.
func editState(t *testing.T, w *acctest.Workdir, edits map[string]acctest.Row) {
	t.Helper()
	var file map[string]any
	require.NoError(t, json.Unmarshal([]byte(w.StateText()), &file))
	for _, resource := range file["resources"].([]any) {
		instance := resource.(map[string]any)["instances"].([]any)[0].(map[string]any)
		attributes := instance["attributes"].(map[string]any)
		maps.Copy(attributes, edits[attributes["name"].(string)])
	}
	content, err := json.Marshal(file)
	require.NoError(t, err)
	w.WriteFile("terraform.tfstate", string(content))
}

// In the middle of an upgrade, a load balancer can send the plan's questions to a new management server and the writes
// to an old one.
func TestAccWhatTheServerDropsIsAnError(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18.1.0"})
	w := cloud.Workdir(fixedConfig("dropped", gpuBlock(noSuchID, "")+`
purge_resources     = true
external_details    = { plan = "big" }
lease_duration      = 3
lease_expiry_action = "STOP"`) + `
resource "cloudstack_disk_offering" "o" {
  name      = "dropped"
  disk_size = 1
  state     = "Inactive"
}`)
	w.Through(func(out http.ResponseWriter, in *http.Request) {
		switch in.URL.Query().Get("command") {
		case "listCapabilities":
			fmt.Fprint(out, `{"listcapabilitiesresponse":{"capability":`+
				`{"cloudstackversion":"4.22.0.0","instanceleaseenabled":true}}}`)
		case "listVgpuProfiles":
			fmt.Fprintf(out, `{"listvgpuprofilesresponse":{"count":1,"vgpuprofile":[{"id":%q}]}}`, noSuchID)
		default:
			cloud.Sim.ServeHTTP(out, in)
		}
	})
	w.Env = append(w.Env, "CLOUDSTACK_HTTP_GET_ONLY=true")
	output := w.ApplyFails()
	assert.Contains(t, output,
		"did not keep external_details, gpu.vgpu_profile_id, lease_duration, lease_expiry_action, purge_resources.")
	assert.Contains(t, output, "did not keep state.")
	assert.Empty(t, cloud.List("listServiceOfferings", "serviceoffering", api.Params{"name": "dropped"}))
	assert.Empty(t, cloud.List("listDiskOfferings", "diskoffering", api.Params{"name": "dropped"}))
	assert.Empty(t, w.State())

	w.Write(fixedConfig("kept", "")).Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(fixedConfig("kept", "purge_resources = true")).ApplyFails(),
		"did not keep purge_resources")
	w.Check(fixed, acctest.Attributes{"purge_resources": "false"})
}
