package cloudstack_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccZoneGuideOnAnEmptyServer(t *testing.T) {
	checkZoneGuide(t, acctest.Simulated(t, simulator.Options{Empty: true}))
}

func TestAccZoneGuideBesideOtherZones(t *testing.T) {
	checkZoneGuide(t, acctest.New(t).NeedGPUs().MayAddZones())
}

func checkZoneGuide(t *testing.T, cloud *acctest.Cloud) {
	guide, name := filepath.Join(examples, "guides", "building-a-gpu-zone"), acctest.Name()
	counts := func() (rows []int) {
		for _, list := range [][2]string{
			{"listZones", "zone"}, {"listHosts", "host"}, {"listSystemVms", "systemvm"},
			{"listGpuDevices", "gpudevice"}, {"listStoragePools", "storagepool"},
			{"listImageStores", "imagestore"}, {"listVlanIpRanges", "vlaniprange"},
		} {
			rows = append(rows, len(cloud.List(list[0], list[1], nil)))
		}
		return rows
	}
	before := counts()
	w := cloud.Workdir(acctest.ReadFile(t, guide, "main.tf"))
	// Only KVM needs the one depends_on, so references alone have to be enough here.
	w.WriteFile("hosts.tf", strings.Replace(acctest.ReadFile(t, guide, "hosts.tf"), "depends_on", "# depends_on", 1))
	w.WriteFile("gpus.tf", acctest.ReadFile(t, guide, "gpus.tf"))
	w.Env = append(w.Env, "TF_VAR_name="+name, "TF_VAR_host_password=guide-secret")

	output := w.Apply()
	assert.Equal(t, 1, strings.Count(output, "Warning:"), "only the CLI may warn, about its overrides: %s", output)
	inZone := api.Params{"zoneid": w.ID("cloudstack_zone.main")}
	cloud.Check(cloud.One("listZones", "zone", api.Params{"name": name}),
		acctest.Attributes{"allocationstate": "Enabled", "gputotal": "40", "gpuused": "1"})
	cloud.Check(cloud.One("listSystemVms", "systemvm", inZone.With(api.Params{"systemvmtype": "secondarystoragevm"})),
		acctest.Attributes{"state": "Running"})
	cloud.Check(cloud.One("listVirtualMachines", "virtualmachine", inZone),
		acctest.Attributes{"state": "Running", "gpucardname": "Simulator Graphics Card Basic", "gpucount": "1"})

	w.Destroy()
	assert.Equal(t, before, counts())
}

// twoZones gives a second zone the names of the inventory's pod and cluster, and both zones an offering and a network
// of one name.
const twoZones = `
variable "hosts" {
  type    = list(string)
  default = ["h1"]
}
variable "card" { default = "Simulator Graphics Card Pro" }

module "west" {
  source = "./gpu-zone"

  name        = "west"
  dns         = ["192.0.2.6"]
  guest_vlans = "100-400"
  public_ranges = {
    main = { gateway = "192.168.2.1", netmask = "255.255.255.0", start_ip = "192.168.2.2", end_ip = "192.168.2.9" }
  }
  pods                  = { POD0 = { gateway = "172.16.20.1", netmask = "255.255.255.0", start_ip = "172.16.20.200" } }
  clusters              = { C0 = { pod = "POD0", hypervisor = "Simulator" } }
  hosts                 = { for name in var.hosts : name => { cluster = "C0", url = "http://sim/west/${name}" } }
  host_password         = "module-secret"
  primary_storage       = { west = { url = "nfs://192.0.2.6/export/west" } }
  secondary_storage_url = "nfs://192.0.2.6/export/west-secondary"
  offerings             = { gpu = { card = var.card, profile = "sim-8q", cpu_number = 1, memory = 256 } }
}

data "cloudstack_zone" "east" { name = "Sandbox-simulator" }
data "cloudstack_vgpu_profile" "east" { name = "sim-4q" }

resource "cloudstack_service_offering_fixed" "east" {
  name       = "gpu"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 256
  zone_ids   = [data.cloudstack_zone.east.id]
  gpu { vgpu_profile_id = data.cloudstack_vgpu_profile.east.id }
}

locals { zones = { east = data.cloudstack_zone.east.id, west = module.west.zone_id } }

resource "cloudstack_network" "n" {
  for_each         = local.zones
  name             = "training"
  zone             = each.value
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
}
resource "cloudstack_instance" "i" {
  for_each         = local.zones
  name             = each.key
  zone             = each.value
  network_id       = cloudstack_network.n[each.key].id
  service_offering = "gpu"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  expunge          = true
  depends_on       = [module.west, cloudstack_service_offering_fixed.east]
}
output "gpus" { value = module.west.gpus }
`

const lookUpsInTwoZones = `
data "cloudstack_zone" "west" { name = "west" }
data "cloudstack_vgpu_profile" "p" { name = "sim-8q" }
data "cloudstack_gpu_capacity" "all" { vgpu_profile_id = data.cloudstack_vgpu_profile.p.id }
data "cloudstack_gpu_capacity" "west" {
  vgpu_profile_id = data.cloudstack_vgpu_profile.p.id
  zone_id         = data.cloudstack_zone.west.id
}
data "cloudstack_pod" "west" {
  name      = "POD0"
  zone_name = "west"
}
data "cloudstack_network" "west" {
  name = "training"
  zone = "west"
}
data "cloudstack_service_offering" "west" {
  name    = "gpu"
  zone_id = data.cloudstack_zone.west.id
}
data "cloudstack_template" "in_both" { name = "CentOS 5.6 (64-bit) no GUI (Simulator)" }
`

const ambiguousInTwoZones = `
data "cloudstack_zone" "only" {}
data "cloudstack_pod" "p" { name = "POD0" }
data "cloudstack_network" "n" { name = "training" }
`

const tooManyForTheZone = `
resource "cloudstack_instance" "many" {
  count            = 4
  zone             = "west"
  network_id       = %q
  service_offering = "gpu"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
}`

func TestAccZoneModuleBesideAZoneWithTheSameNames(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(twoZones)
	require.NoError(t, os.CopyFS(filepath.Join(w.Dir, "gpu-zone"), os.DirFS("../modules/gpu-zone")))
	w.Must("get")
	w.Apply()
	w.Check(`cloudstack_instance.i["east"]`, acctest.Attributes{"gpu.0.vgpu_profile_name": "sim-4q"})
	w.Check(`cloudstack_instance.i["west"]`, acctest.Attributes{"gpu.0.vgpu_profile_name": "sim-8q"})
	w.Check("output", acctest.Attributes{"gpus.Simulator Graphics Card Pro/sim-8q": "4"})

	westNetwork := w.ID(`cloudstack_network.n["west"]`)
	other := cloud.Workdir(lookUpsInTwoZones)
	other.Must("apply", "-auto-approve")
	other.Check("data.cloudstack_gpu_capacity.all", acctest.Attributes{"total": "20", "free": "19"})
	other.Check("data.cloudstack_gpu_capacity.west", acctest.Attributes{"total": "4", "free": "3"})
	other.Check("data.cloudstack_pod.west",
		acctest.Attributes{"gateway": "172.16.20.1", "capacity.0.zone_name": "west"})
	other.Check("data.cloudstack_network.west", acctest.Attributes{"id": westNetwork})
	other.Check("data.cloudstack_service_offering.west", acctest.Attributes{"vgpu_profile_name": "sim-8q"})

	output := other.Write(ambiguousInTwoZones).Fails("plan")
	assert.Equal(t, 3, strings.Count(output, "Error: "), output)
	assert.Contains(t, output, `"training" of admin in west`)
	// The other zone has enough free GPUs, which must not count.
	assert.Contains(t, other.Write(tooManyForTheZone, westNetwork).Must("plan"),
		`The plan asks for 4 GPUs of profile "sim-8q", and 3 are free`)

	assert.Equal(t, acctest.Changes{
		`module.west.cloudstack_host.this["h2"]`: "create", `module.west.cloudstack_gpu_discovery.this["h2"]`: "create",
	}, w.Plan(`-var=hosts=["h1","h2"]`))
	assert.Contains(t, w.Fails("plan", "-var=card=A100"), `No host has the card and profile "A100/sim-8q"`)

	// A wrong card must not keep the user from destroying the zone.
	w.Destroy("-var=card=A100")
	assert.Len(t, cloud.List("listZones", "zone", nil), 1)
	assert.Len(t, cloud.List("listSystemVms", "systemvm", nil), 2)
}
