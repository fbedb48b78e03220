package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccNICsAndSourcesAsRootAdmin(t *testing.T) {
	s := newSite(t, acctest.New(t).NeedGPUs())
	s.word("PROJECT", "")
	testNICsAndSources(t, s)
}

func TestAccNICsAndSourcesAsUserInProject(t *testing.T) {
	testNICsAndSources(t, newTenantSite(t, acctest.New(t).NeedGPUs()))
}

func testNICsAndSources(t *testing.T, s *site) {
	s.network("FRONT", 1)
	back := s.network("BACK", 2)
	s.offering("GPU", fixed, "sim-2q", 1)
	s.offering("PLAIN", fixed, "", 0)
	w := s.workdir(`
resource "cloudstack_instance" "gpu" {
  @PLACE@
  name             = "@NAME@-1"
  service_offering = "@GPU@"
  tags             = { fleet = "@NAME@" }
  network_interface {
    network_id = "@FRONT@"
  }
}
resource "cloudstack_instance" "plain" {
  @PLACE@
  name             = "@NAME@-10"
  service_offering = "@PLAIN@"
  network_id       = "@FRONT@"
  ip_address       = "10.90.1.10"
  start_vm         = false
}
resource "cloudstack_nic" "many" {
  virtual_machine_id = cloudstack_instance.gpu.id
  network_id         = "@BACK@"
  ip_address         = "10.90.2.10"
  mac_address        = "02-00-5E-00-53-0B"
}
resource "cloudstack_nic" "few" {
  virtual_machine_id = cloudstack_instance.plain.id
  network_id         = "@BACK@"
  depends_on         = [cloudstack_secondary_ipaddress.many]
}
resource "cloudstack_secondary_ipaddress" "few" {
  virtual_machine_id = cloudstack_instance.plain.id
}
resource "cloudstack_secondary_ipaddress" "many" {
  virtual_machine_id = cloudstack_instance.gpu.id
  nic_id             = cloudstack_nic.many.id
  ip_address         = "10.90.2.11"
}
data "cloudstack_instance" "filtered" {
  project = "@PROJECT@"
  filter {
    name  = "display_name"
    value = "@NAME@-1"
  }
  depends_on = [cloudstack_nic.few]
}
data "cloudstack_instance" "by_id" {
  id = cloudstack_instance.plain.id
}
data "cloudstack_instance" "by_address" {
  project    = "@PROJECT@"
  network_id = cloudstack_instance.plain.network_id
  nic {
    ip_address = cloudstack_instance.plain.ip_address
  }
}
data "cloudstack_instances" "all" {
  project    = "@PROJECT@"
  network_id = "@FRONT@"
  depends_on = [cloudstack_nic.few]
}
data "cloudstack_instances" "gpus" {
  project    = "@PROJECT@"
  has_gpu    = true
  tags       = { fleet = "@NAME@" }
  depends_on = [cloudstack_nic.few]
}`)
	w.Apply()
	gpu, plain := w.ID("cloudstack_instance.gpu"), w.ID("cloudstack_instance.plain")
	nic, address := w.ID("cloudstack_nic.many"), w.ID("cloudstack_secondary_ipaddress.few")
	s.Check(s.instance(gpu), acctest.Attributes{
		"nic.1.id": nic, "nic.1.networkid": back, "nic.1.ipaddress": "10.90.2.10",
		"nic.1.macaddress":              "02:00:5e:00:53:0b",
		"nic.1.secondaryip.0.ipaddress": "10.90.2.11",
	})
	s.Check(s.instance(plain), acctest.Attributes{"nic.0.secondaryip.0.id": address})
	w.Check("data.cloudstack_instance.filtered", acctest.Attributes{
		"instance_id": gpu, "state": "Running", "nic.#": "2", "tags.fleet": s.fill("@NAME@"),
		"gpu.0.vgpu_profile_id": s.instance(gpu).Text("vgpuprofileid"),
	})
	w.Check("data.cloudstack_instance.by_id",
		acctest.Attributes{"name": s.fill("@NAME@-10"), "has_gpu": "false", "gpu.#": "0"})
	w.Check("data.cloudstack_instance.by_address", acctest.Attributes{"id": plain})
	w.Check("data.cloudstack_instances.all",
		acctest.Attributes{"ids.#": "2", "ids.0": gpu, "instances.1.ip_address": "10.90.1.10"})
	w.Check("data.cloudstack_instances.gpus", acctest.Attributes{"ids.#": "1", "instances.0.gpu.0.count": "1"})
	w.CheckImport(map[string]string{
		"cloudstack_nic.many": nic, "cloudstack_secondary_ipaddress.few": s.fill("@PROJECT@/") + address,
		"cloudstack_instance.gpu": gpu,
	})

	s.Do("removeIpFromNic", api.Params{"id": address})
	s.Do("removeNicFromVirtualMachine", api.Params{"virtualmachineid": plain, "nicid": w.ID("cloudstack_nic.few")})
	assert.Equal(t, acctest.Changes{"cloudstack_nic.few": "create", "cloudstack_secondary_ipaddress.few": "create"},
		w.Plan())

	w.Must("destroy", "-auto-approve", "-target=cloudstack_nic.many")
	s.Check(s.instance(gpu), acctest.Attributes{"nic.#": "1", "state": "Running"})
}
