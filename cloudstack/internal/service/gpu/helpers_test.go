package gpu_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	card    = "cloudstack_gpu_card.c"
	profile = "cloudstack_vgpu_profile.p"
	device  = "cloudstack_gpu_device.d"
)

// newCode returns a PCI code that no real vendor has, since it is not hexadecimal.
func newCode() string { return "z" + strings.ToLower(rand.Text()[:3]) }

func cardConfig(name, code, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_gpu_card" "c" {
  name        = %q
  vendor_id   = %q
  vendor_name = "Vendor"
  device_id   = "00ab"
  device_name = "Model [1]"
  %s
}
`, name, code, more)
}

func profileConfig(name, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_vgpu_profile" "p" {
  gpu_card_id = cloudstack_gpu_card.c.id
  name        = %q
  %s
}
`, name, more)
}

func deviceConfig(name string, host acctest.Row, address, profileID, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_gpu_device" %q {
  host_id         = %q
  bus_address     = %q
  gpu_card_id     = cloudstack_gpu_card.c.id
  vgpu_profile_id = %s
  %s
}
`, name, host.ID(), address, profileID, more)
}

func cardRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listGpuCards", "gpucard", api.Params{"id": id})
}

func profileRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"id": id})
}

func deviceRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listGpuDevices", "gpudevice", api.Params{"id": id})
}

func anyHost(t *testing.T, cloud *acctest.Cloud) acctest.Row {
	t.Helper()
	hosts := cloud.List("listHosts", "host", api.Params{"type": "Routing", "state": "Up"})
	require.NotEmpty(t, hosts)
	return hosts[0]
}

func makeOffering(cloud *acctest.Cloud, profileID string, more api.Params) acctest.Row {
	return cloud.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": acctest.Name(), "cpunumber": "1", "cpuspeed": "500", "memory": "128", "vgpuprofileid": profileID,
	}.With(more))
}

// deploy makes an instance on the simulator.
func deploy(cloud *acctest.Cloud, offering acctest.Row, more api.Params) acctest.Row {
	zone := cloud.Zone().ID()
	networkOffering := cloud.One("listNetworkOfferings", "networkoffering",
		api.Params{"name": "DefaultL2NetworkOffering"})
	network := cloud.Make("createNetwork", "network",
		api.Params{"name": acctest.Name(), "zoneid": zone, "networkofferingid": networkOffering.ID()})
	return cloud.Make("deployVirtualMachine", "virtualmachine", api.Params{
		"name": acctest.Name(), "zoneid": zone, "serviceofferingid": offering.ID(), "networkids": network.ID(),
		"templateid": cloud.List("listTemplates", "template", api.Params{"templatefilter": "featured"})[0].ID(),
	}.With(more))
}
