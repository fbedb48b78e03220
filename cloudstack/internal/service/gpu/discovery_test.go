package gpu_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const discovery = "cloudstack_gpu_discovery.h"

func TestAccDiscoveryListsTheHostsDevices(t *testing.T) {
	cloud := acctest.New(t).NeedGPUs()
	hosts := cloud.List("listHosts", "host", api.Params{"type": "Routing", "state": "Up"})
	host := hosts[len(hosts)-1] // Other tests add devices to the first.
	w := cloud.Workdir(`
resource "cloudstack_gpu_discovery" "h" { host_id = %q }
data "cloudstack_gpu_devices" "h" { host_id = cloudstack_gpu_discovery.h.id }`, host.ID())
	w.Apply()
	count := strconv.Itoa(len(cloud.List("listGpuDevices", "gpudevice", api.Params{"hostid": host.ID()})))
	w.Check(discovery, acctest.Attributes{"id": host.ID(), "devices.#": count})
	w.Check("data.cloudstack_gpu_devices.h",
		acctest.Attributes{"ids.#": count, "ids.0": w.State()[discovery]["devices.0.id"]})
	w.CheckImport(map[string]string{discovery: host.Text("name")})
}

func TestAccDiscoveryRunsAgainOnlyForNewTriggers(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{BareHosts: true, PageSize: 10})
	const config = `
resource "cloudstack_gpu_discovery" "h" {
  host_id  = %q
  triggers = { driver = %q }
}`
	host := anyHost(t, cloud)
	w := cloud.Workdir(config, host.ID(), "1")
	w.Apply()
	w.Check(discovery, acctest.Attributes{
		"devices.#": "24", "devices.0.host_id": host.ID(), "devices.0.state": "Free", "devices.0.managed": "true",
	})
	assert.Len(t, cloud.List("listGpuDevices", "gpudevice", nil), 24)
	w.Write(config, host.ID(), "2").Must("apply", "-auto-approve")
	w.Destroy()
	assert.Equal(t, []string{"discoverGpuDevices", "discoverGpuDevices"}, cloud.Writes())
}

func TestAccCatalogueGuideTakesAGPUOutOfService(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	guide := acctest.ReadFile(t, "../../../../website/templates/guides/gpu-catalogue.md.tmpl")
	block := func(kind string) string { return regexp.MustCompile(`(?ms)^` + kind + ` \{.*?^\}\n`).FindString(guide) }
	device := cloud.List("listGpuDevices", "gpudevice", nil)[0]
	check := func(state string) {
		cloud.Check(cloud.One("listGpuDevices", "gpudevice", api.Params{"id": device.ID()}),
			acctest.Attributes{"managedstate": state})
	}
	w := cloud.Workdir(strings.Replace(block("import"), "kvm-07/3b:00.0",
		device.Text("hostname")+"/"+device.Text("busaddress"), 1))
	w.Must("plan", "-generate-config-out=devices.tf")
	generated := acctest.ReadFile(t, w.Dir, "devices.tf")

	w.WriteFile("devices.tf", regexp.MustCompile(`managed += true`).ReplaceAllString(generated, "managed = false"))
	w.Must("apply", "-auto-approve")
	check("Unmanaged")
	w.WriteFile("devices.tf", generated)
	w.Must("apply", "-auto-approve")

	w.Write("").WriteFile("devices.tf", block("removed"))
	w.Must("apply", "-auto-approve")
	assert.Empty(t, w.State())
	check("Managed")
}

func TestAccCatalogueGuide(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{BareHosts: true})
	w := cloud.Workdir(acctest.ReadFile(t, "../../../../website/examples/guides/gpu-catalogue/main.tf"))
	w.Must("apply", "-auto-approve")
	w.Check("output", acctest.Attributes{"free.%": "0"})
	w.Apply()
	w.Check("output", acctest.Attributes{
		"free.%": "4", "free.gpu.1234-5678.passthrough": "16", "free.gpu.1234-89ab.sim-8q": "16",
		"free.gpu.1234-89ab.sim-4q": "16", "free.gpu.1234-89ab.sim-2q": "32",
	})
	published := cloud.List("listServiceOfferings", "serviceoffering", api.Params{"gpuenabled": "true"})
	assert.Len(t, published, 4)
	for _, offering := range published {
		assert.Equal(t, offering.Text("gpucardname")+", "+offering.Text("vgpuprofilename"),
			offering.Text("displaytext"))
	}
	w.Destroy()
	assert.Empty(t, cloud.List("listServiceOfferings", "serviceoffering", api.Params{"gpuenabled": "true"}))
}
