package compute_test

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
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
		"deployVirtualMachine", "startVirtualMachine", "addNicToVirtualMachine", "addIpToNic", "stopVirtualMachine",
		"scaleVirtualMachine",
		"removeNicFromVirtualMachine", "destroyVirtualMachine",
	} {
		s.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w := s.workdir(withChildren)
	w.Apply()
	assert.Len(t, s.instances(), 3)
	s.Check(s.instance(w.ID("cloudstack_instance.vm[0]")), acctest.Attributes{
		"nic.#": "2", "nic.0.secondaryip.#": "1", "nic.0.secondaryip.0.id": w.ID("cloudstack_secondary_ipaddress.more"),
	})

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
	// Whichever two instances fail, no child is made that would be replaced along with them.
	w := s.workdir(withChildren)
	w.Fails("apply", "-auto-approve", "-target=cloudstack_instance.vm")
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

// gate returns the CLI's setting for a proxy in front of the simulator. The proxy passes on each request that answers
// returns false for.
func (s *site) gate(answers func(command string, answer http.ResponseWriter, r *http.Request) bool) string {
	gate := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, r *http.Request) {
		if !answers(r.FormValue("command"), answer, r) {
			s.Sim.ServeHTTP(answer, r)
		}
	}))
	s.t.Cleanup(gate.Close)
	return "CLOUDSTACK_API_URL=" + gate.URL + "/client/api"
}

// stalling returns an apply in which the first poll of the command's job gets no answer until the provider gives up on
// it, or s.resume is closed. stalled is closed when that poll arrives.
func (s *site) stalling(w *acctest.Workdir, command string) (apply *exec.Cmd, stalled chan struct{}) {
	stalled = make(chan struct{})
	var sent, spent atomic.Bool
	gate := s.gate(func(name string, _ http.ResponseWriter, r *http.Request) bool {
		switch {
		case name == command:
			sent.Store(true)
		case name == "queryAsyncJobResult" && sent.Load() && !spent.Swap(true):
			close(stalled)
			select {
			case <-r.Context().Done():
				return true
			case <-s.resume:
			}
		}
		return false
	})
	apply = w.Command("apply", "-auto-approve")
	apply.Env = append(apply.Env, gate, "CLOUDSTACK_REQUEST_TIMEOUT=3600")
	return apply, stalled
}

// interrupt presses Ctrl-C during an apply, while the provider waits for the command's job.
func (s *site) interrupt(w *acctest.Workdir, command string) {
	s.t.Helper()
	apply, stalled := s.stalling(w, command)
	output, err := apply.StdoutPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, apply.Start())
	ended := make(chan error, 1)
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if s.resume != nil && strings.Contains(lines.Text(), "Stopping operation") {
				close(s.resume)
			}
		}
		ended <- apply.Wait()
	}()
	select {
	case <-stalled:
	case err := <-ended:
		require.FailNow(s.t, "the apply ended before "+command, "%v", err)
	}
	require.NoError(s.t, apply.Process.Signal(os.Interrupt))
	<-ended
}

func TestAccInterruptsAndTimeouts(t *testing.T) {
	s := faultSite(t, simulator.Options{})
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
	w := s.Workdir("")
	// On a busy machine the time can run out before the deploy is sent.
	for limit := time.Second; len(s.instances()) == 0; limit *= 4 {
		apply, _ := s.stalling(w.Write(config(fmt.Sprintf("timeouts { create = %q }", limit))), "deployVirtualMachine")
		output, _ := apply.CombinedOutput()
		require.Contains(t, string(output), "timeouts.create")
	}
	w.Check("cloudstack_instance.vm", acctest.Attributes{"(status)": "tainted", "id": s.instances()[0].ID()})

	s.interrupt(w.Write(config("")), "startVirtualMachine")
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
	s.resume = make(chan struct{}) // Only the job's result names the NIC, so the provider goes on waiting for it.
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
