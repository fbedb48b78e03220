package compute_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

const withChildren = `
resource "cloudstack_instance" "vm" {
  count = 3
  @PLACE@
  name             = "vm-${count.index}"
  service_offering = "@OFFERING@"
  network_id       = "@FRONT@"
  expunge          = true
}
resource "cloudstack_nic" "back" {
  count              = 3
  virtual_machine_id = cloudstack_instance.vm[count.index].id
  network_id         = "@BACK@"
}
resource "cloudstack_secondary_ipaddress" "more" {
  virtual_machine_id = cloudstack_instance.vm[0].id
}`

func faultSite(t *testing.T, options simulator.Options) *site {
	s := newSite(t, acctest.Simulated(t, options))
	s.network("FRONT", 1)
	s.network("BACK", 2)
	s.offering("OFFERING", fixed, "sim-2q", 1)
	return s
}

func (s *site) instances() []acctest.Row { return s.List("listVirtualMachines", "virtualmachine", nil) }

func TestAccLostRepliesAndSmallPages(t *testing.T) {
	s := faultSite(t, simulator.Options{PageSize: 2})
	for _, command := range []string{
		"deployVirtualMachine", "startVirtualMachine", "addNicToVirtualMachine", "addIpToNic", "stopVirtualMachine", "scaleVirtualMachine",
		"removeNicFromVirtualMachine", "destroyVirtualMachine",
	} {
		s.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w := s.workdir(withChildren)
	w.Apply()
	assert.Len(t, s.instances(), 3)
	s.Check(s.instance(w.ID("cloudstack_instance.vm[0]")), acctest.Attributes{"nic.#": "2", "nic.0.secondaryip.#": "1"})

	s.offering("OFFERING", fixed, "sim-4q", 1)
	w.Write(s.fill(withChildren)).Must("plan", "-out=plan")
	s.Do("destroyVirtualMachine", api.Params{"id": w.ID("cloudstack_instance.vm[0]"), "expunge": "true"})
	assert.Contains(t, w.Fails("apply", "plan"), "no longer exists")
	assert.Contains(t, w.Apply(), "3 added, 0 changed, 0 destroyed")
	w.Destroy()
	assert.Empty(t, s.instances())
}

func TestAccFailedJobs(t *testing.T) {
	s := faultSite(t, simulator.Options{})
	for _, command := range []string{"deployVirtualMachine", "startVirtualMachine"} {
		s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: command})
	}
	w := s.workdir(withChildren)
	w.ApplyFails()
	var statuses []string
	for address, attributes := range w.State() {
		if strings.HasPrefix(address, "cloudstack_instance.") {
			statuses = append(statuses, attributes["(status)"])
		}
	}
	assert.ElementsMatch(t, []string{"tainted", "tainted", ""}, statuses)
	assert.Contains(t, w.Apply(), "0 changed, 2 destroyed")
	assert.Len(t, s.instances(), 3)

	before := s.fill("@OFFERING@")
	s.offering("OFFERING", fixed, "sim-4q", 1)
	w.Write(s.fill(withChildren))
	// One at a time, so that the instances meet one fault each and the way back meets none.
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "stopVirtualMachine"})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "scaleVirtualMachine"})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startVirtualMachine", Skip: 1})
	w.Fails("apply", "-auto-approve", "-parallelism=1")
	for _, vm := range s.instances() {
		s.Check(vm, acctest.Attributes{"state": "Running", "serviceofferingid": before})
	}
	assert.Contains(t, w.Apply(), "0 added, 3 changed, 0 destroyed")
}

// interrupt presses Ctrl-C during an apply, once the server has had the command.
func (s *site) interrupt(w *acctest.Workdir, command string) {
	s.t.Helper()
	s.Sim.ResetRequests()
	apply := w.Command("apply", "-auto-approve")
	require.NoError(s.t, apply.Start())
	require.Eventually(s.t, func() bool { return slices.Contains(s.Writes(), command) }, 2*time.Minute, 10*time.Millisecond)
	require.NoError(s.t, apply.Process.Signal(os.Interrupt))
	require.Error(s.t, apply.Wait())
}

func TestAccInterruptsAndTimeouts(t *testing.T) {
	s := faultSite(t, simulator.Options{JobDuration: 1500 * time.Millisecond})
	config := func(more string) string {
		return s.fill(`
resource "cloudstack_instance" "vm" {
  @PLACE@
  name             = "vm"
  service_offering = "@OFFERING@"
  network_id       = "@FRONT@"
  expunge          = true
  ` + more + `
}`)
	}
	w := s.Workdir("").Write(config(`timeouts { create = "1s" }`))
	assert.Contains(t, w.ApplyFails(), "Raise timeouts.create")
	w.Check("cloudstack_instance.vm", acctest.Attributes{"(status)": "tainted", "id": s.instances()[0].ID()})

	s.interrupt(w.Write(config("")), "deployVirtualMachine")
	w.Check("cloudstack_instance.vm", acctest.Attributes{"(status)": "tainted", "id": s.instances()[0].ID()})
	w.Must("apply", "-auto-approve")
	require.Len(t, s.instances(), 1)

	before := s.fill("@OFFERING@")
	s.offering("OFFERING", fixed, "sim-4q", 1)
	s.interrupt(w.Write(config("")), "scaleVirtualMachine")
	s.Check(s.instances()[0], acctest.Attributes{"state": "Running", "serviceofferingid": before})

	s.word("OFFERING", before)
	w.Write(config("") + s.fill(`
resource "cloudstack_nic" "back" {
  virtual_machine_id = cloudstack_instance.vm.id
  network_id         = "@BACK@"
}`))
	s.interrupt(w, "addNicToVirtualMachine")
	s.Check(s.instances()[0], acctest.Attributes{"nic.1.id": w.ID("cloudstack_nic.back")})
}

func TestAccRefreshSharesReads(t *testing.T) {
	s := faultSite(t, simulator.Options{})
	w := s.workdir(`
resource "cloudstack_instance" "vm" {
  count = 30
  @PLACE@
  service_offering = "@OFFERING_NAME@"
  network_id       = "@FRONT@"
  user_data        = "#cloud-config"
}`)
	w.Must("apply", "-auto-approve")
	s.Sim.ResetRequests()
	w.NoChanges()
	assert.LessOrEqual(t, len(s.Sim.Requests()), 21, "seven each for instances, root disks and offerings")
}
