package speed

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const offeringsConfig = `
resource "cloudstack_service_offering_fixed" "o" {
  count      = %d
  name       = "o${count.index}"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 512
  gpu { vgpu_profile_id = %q }
}`

// offerings fills a cloud with GPU offerings and returns a directory that manages the first few. Only one is applied.
// The state of the rest is a copy of its state, since the CLI needs minutes to apply thousands.
func offerings(t testing.TB, cloud *acctest.Cloud, managed, total int) *acctest.Workdir {
	t.Helper()
	profile := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"}).ID()
	w := cloud.Workdir(offeringsConfig, 1, profile)
	w.Must("apply", "-auto-approve")

	var state map[string]any
	require.NoError(t, json.Unmarshal([]byte(acctest.ReadFile(t, w.Dir, "terraform.tfstate")), &state))
	resource := state["resources"].([]any)[0].(map[string]any)
	instances := resource["instances"].([]any)
	for i := 1; i < total; i++ {
		name := fmt.Sprint("o", i)
		made := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
			"name": name, "cpunumber": "1", "cpuspeed": "500", "memory": "512", "vgpuprofileid": profile,
			"dynamicscalingenabled": "false",
		})
		if i < managed {
			instance := maps.Clone(instances[0].(map[string]any))
			attributes := maps.Clone(instance["attributes"].(map[string]any))
			attributes["id"], attributes["name"], attributes["display_text"] = made.ID(), name, name
			instance["index_key"], instance["attributes"] = i, attributes
			instances = append(instances, instance)
		}
	}
	resource["instances"] = instances
	content, err := json.Marshal(state)
	require.NoError(t, err)
	w.WriteFile("terraform.tfstate", string(content))
	return w.Write(offeringsConfig, managed, profile)
}

// instances applies stopped instances with a data disk each, all of which name what they refer to.
func instances(cloud *acctest.Cloud, count int) *acctest.Workdir {
	w := cloud.Workdir(`
resource "cloudstack_network" "n" {
  name             = "fleet"
  cidr             = "10.0.0.0/22"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}
resource "cloudstack_instance" "vm" {
  count            = %[1]d
  name             = "vm${count.index}"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.n.id
  start_vm         = false
}
resource "cloudstack_disk" "data" {
  count              = %[1]d
  name               = "data${count.index}"
  disk_offering      = "Small"
  zone               = "Sandbox-simulator"
  attach             = true
  virtual_machine_id = cloudstack_instance.vm[count.index].id
}`, count)
	w.Must("apply", "-auto-approve")
	return w
}
