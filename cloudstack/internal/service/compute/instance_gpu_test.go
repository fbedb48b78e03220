package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// No host has more than eight devices of this profile.
const scarceProfile, tooMany = "sim-2q", 9

func TestAccNoFreeGPUAsRootAdmin(t *testing.T) {
	testNoFreeGPU(t, newSite(t, acctest.New(t).NeedGPUs()), "no free GPU", "on one host, and the zone has")
}

func TestAccNoFreeGPUAsUserInProject(t *testing.T) {
	testNoFreeGPU(t, newTenantSite(t, acctest.New(t).NeedGPUs()), "most likely there is no free GPU",
		"Only a root admin can see what is free")
}

func testNoFreeGPU(t *testing.T, s *site, cause, whatIsFree string) {
	s.network("NET", 1)
	one := s.offering("ONE", constrained, scarceProfile, 1)
	s.offering("NINE", constrained, scarceProfile, tooMany)
	key := s.keyPair("KEY")
	const config = `
resource "cloudstack_instance" "vm" {
  @PLACE@
  name             = "@NAME@"
  service_offering = "@OFFERING@"
  cpu_number       = 1
  memory           = @MEMORY@
  network_id       = "@NET@"
  ip_address       = "10.90.1.10"
  keypair          = "@KEY@"
}`
	w := s.Workdir("")
	use := func(offering, memory string) {
		s.word("OFFERING", s.fill(offering))
		s.word("MEMORY", memory)
		w.Write(s.fill(config))
	}
	explained := func(output string) {
		for _, part := range []string{cause, `needs 9 of profile "sim-2q"`, whatIsFree} {
			assert.Contains(t, output, part)
		}
	}

	use("@NINE@", "32")
	explained(w.ApplyFails())
	w.Check("cloudstack_instance.vm", acctest.Attributes{"(status)": "tainted"})
	failed := w.ID("cloudstack_instance.vm")

	// The replacement needs the name and the address of an instance that is not expunged.
	use("@ONE@", "32")
	assert.Contains(t, w.Apply(), "1 added, 0 changed, 1 destroyed")
	id := w.ID("cloudstack_instance.vm")
	if s.Sim != nil { // A real server with a short expunge.delay may have expunged it by now.
		assert.Equal(t, "Destroyed", s.instance(failed).Text("state"))
	}

	use("@NINE@", "64")
	output := w.ApplyFails()
	explained(output)
	assert.Contains(t, output, s.fill(`is running on offering "@ONE_NAME@", as it was before`))
	s.Check(s.instance(id), acctest.Attributes{
		"state": "Running", "serviceofferingid": one, "memory": "32", "keypairs": key, "name": s.fill("@NAME@"),
		"ipaddress": "10.90.1.10",
	})
	w.Check("cloudstack_instance.vm",
		acctest.Attributes{"(status)": "", "service_offering": one, "memory": "32", "gpu.0.count": "1"})
	assert.Equal(t, acctest.Changes{"cloudstack_instance.vm": "update"}, w.Plan())
}

func TestAccDeletedOffering(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.network("NET", 1)
	replaced, deleted := s.offering("REPLACED", fixed, "sim-2q", 1), s.offering("DELETED", fixed, "sim-2q", 1)
	s.offering("NINE", fixed, scarceProfile, tooMany)
	const config = `
resource "cloudstack_instance" "named" {
  @PLACE@
  service_offering = "@FIRST@"
  network_id       = "@NET@"
}
resource "cloudstack_instance" "orphan" {
  @PLACE@
  service_offering = "@SECOND@"
  network_id       = "@NET@"
}`
	s.word("FIRST", s.fill("@REPLACED_NAME@"))
	s.word("SECOND", deleted)
	w := s.workdir(config)
	w.Must("apply", "-auto-approve")
	s.Do("deleteServiceOffering", api.Params{"id": replaced})
	s.Do("deleteServiceOffering", api.Params{"id": deleted})
	successor := s.offering("NEW", fixed, "sim-8q", 1)
	s.Do("updateServiceOffering", api.Params{"id": successor, "name": s.fill("@FIRST@")})

	output := w.NoChanges()
	assert.Contains(t, output, "The offering that now has that name is "+successor)
	assert.Contains(t, output, "The instance's service offering was deleted")

	// With no way back, a move that cannot succeed is not begun.
	s.word("FIRST", successor)
	s.word("SECOND", s.fill("@NINE@"))
	w.Write(s.fill(config))
	assert.Contains(t, w.ApplyFails(), "was left as it is")
	s.Check(s.instance(w.ID("cloudstack_instance.orphan")),
		acctest.Attributes{"state": "Running", "serviceofferingid": deleted})
	assert.Equal(t, []string{"sim-8q"}, s.gpus(w.ID("cloudstack_instance.named")))
}

func TestAccGPULimit(t *testing.T) {
	s := newTenantSite(t, acctest.New(t).NeedGPUs())
	s.network("NET", 1)
	one, two := s.offering("OFFERING", fixed, "sim-2q", 1), s.offering("TWO", fixed, "sim-2q", 2)
	s.admin.Do("updateResourceLimit", s.scope.With(api.Params{"resourcetype": "16", "max": "1"}))
	const config = `
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = "@OFFERING@"
  network_id       = "@NET@"
}`
	w := s.workdir(config)
	w.Must("apply", "-auto-approve")
	s.word("OFFERING", two)
	w.Write(s.fill(config))
	assert.Contains(t, w.ApplyFails(), "Type = 'gpu'")
	s.Check(s.instance(w.ID("cloudstack_instance.vm")),
		acctest.Attributes{"state": "Running", "serviceofferingid": one})
}
