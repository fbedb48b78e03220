package compute_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const rollingFleet = `
variable "offering" { default = "@SLICE@" }
variable "host" { default = "@HOST@" }
variable "group" { default = "trainers" }

resource "cloudstack_instance" "vm" {
  count = 5
  @PLACE@
  name             = "@NAME@-${count.index}"
  service_offering = var.offering
  network_id       = "@NET@"
  host_id          = var.host
  expunge          = true

  dynamic "rolling_update" {
    for_each = compact([var.group])
    content {
      group           = rolling_update.value
      max_unavailable = 1
    }
  }
}`

// idleHost returns a host none of whose GPUs is in use.
func (s *site) idleHost() string {
	s.t.Helper()
	for _, host := range slices.Backward(s.List("listHosts", "host", api.Params{"type": "Routing"})) {
		devices := s.List("listGpuDevices", "gpudevice", api.Params{"hostid": host.ID()})
		if len(devices) > 0 &&
			!slices.ContainsFunc(devices, func(d acctest.Row) bool { return d.Text("state") != "Free" }) {
			return host.ID()
		}
	}
	s.t.Skip("the test needs a host whose GPUs are all free")
	return ""
}

// mostDownDuring returns how many instances of a network were down at once. The simulator's log of requests gives the
// exact number. A real cloud is watched.
func (s *site) mostDownDuring(networkID string, apply func()) (most int) {
	if s.Sim != nil {
		s.Sim.ResetRequests()
		apply()
		down := map[string]bool{}
		for _, request := range s.Sim.Requests() {
			switch id := request.Params.Get("id"); request.Command {
			case "stopVirtualMachine":
				down[id] = true
				most = max(most, len(down))
			case "startVirtualMachine":
				delete(down, id)
			}
		}
		return most
	}
	ctx, stop := context.WithCancel(s.t.Context())
	defer stop()
	watched := make(chan int, 1)
	go func() {
		seen, list := 0, api.Command("listVirtualMachines", api.Params{"networkid": networkID, "details": "min"})
		for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			rows, _ := api.List[acctest.Row](ctx, s.Client, list, "virtualmachine")
			seen = max(seen, len(slices.DeleteFunc(rows, func(vm *acctest.Row) bool {
				return vm.Text("state") == "Running"
			})))
		}
		watched <- seen
	}()
	apply()
	stop()
	return <-watched
}

func TestAccRollingGPUChange(t *testing.T) {
	s := newSite(t, acctest.Alone(t).NeedGPUs())
	s.offering("SLICE", fixed, "sim-2q", 1)
	tooMany, larger := s.offering("MANY", fixed, "sim-4q", 4), s.offering("LARGER", fixed, "sim-8q", 1)
	network := s.network("NET", 1)
	s.word("HOST", s.idleHost())
	w := s.workdir(rollingFleet)
	fleet := func() map[string]int {
		counts := map[string]int{}
		for _, vm := range s.List("listVirtualMachines", "virtualmachine", api.Params{"networkid": network}) {
			counts[fmt.Sprintf("%s on %s x %s", vm.Text("state"), vm.Text("gpucount"), vm.Text("vgpuprofilename"))]++
		}
		return counts
	}
	w.Must("apply", "-auto-approve", "-var=group=")

	var output string
	assert.Zero(t, s.mostDownDuring(network, func() { output = w.Apply() }))
	assert.Contains(t, output, "0 added, 5 changed, 0 destroyed")
	assert.NotContains(t, output, "restarted")
	if s.Sim != nil {
		assert.Empty(t, s.Writes(), "adding the block sends nothing")
	}

	// The host has four such GPUs, so the first instance gets them and the second fails.
	assert.Equal(t, 1, s.mostDownDuring(network, func() {
		output = w.Fails("apply", "-auto-approve", "-parallelism=50", "-var=offering="+tooMany)
	}))
	assert.Regexp(t, `The plan asks for 20 GPUs of profile "sim-4q", and \d+ are free`, output)
	assert.Contains(t, output, `The instances of the rolling_update group "trainers" restart 1 at a time`)
	assert.Equal(t, 1, strings.Count(output, "as it was before"), output)
	assert.Equal(t, 3, strings.Count(output, "was left as it is, because the update of instance"), output)
	require.Equal(t, map[string]int{"Running on 4 x sim-4q": 1, "Running on 1 x sim-2q": 4}, fleet())

	assert.Equal(t, 1, s.mostDownDuring(network, func() {
		output = w.Apply("-parallelism=50", "-var=offering="+larger, "-var=host=")
	}))
	assert.NotContains(t, output, "The plan asks for")
	assert.Equal(t, map[string]int{"Running on 1 x sim-8q": 5}, fleet())
}

// The cluster has room for two such instances, and the zone for four.
func TestAccAFailedGPUChangeNamesTheFullCluster(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.offering("SLICE", fixed, "sim-2q", 1)
	four := s.offering("FOUR", fixed, "sim-4q", 4)
	s.network("NET", 1)
	s.word("HOST", s.One("listHosts", "host", api.Params{"id": s.idleHost()}).Text("clusterid"))
	w := s.workdir(strings.Replace(rollingFleet, "host_id ", "cluster_id ", 1))
	w.Must("apply", "-auto-approve")
	output := w.Fails("apply", "-auto-approve", "-var=offering="+four)
	assert.Contains(t, output, "no free GPU in the instance's cluster: offering")
	assert.Equal(t, 2, strings.Count(output, "was left as it is, because the update of instance"), output)
}

func TestAccRollingGroupCountsAnInstanceThatWasLeftStopped(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.offering("SLICE", fixed, "sim-2q", 1)
	larger := s.offering("LARGER", fixed, "sim-8q", 1)
	s.network("NET", 1)
	w := s.workdir(`
variable "offering" { default = "@SLICE@" }

resource "cloudstack_instance" "left" {
  @PLACE@
  service_offering = "@SLICE@"
  network_id       = "@NET@"
  rolling_update { group = "trainers" }
}

# This holds the next instance back until the start of the first has been sent.
resource "terraform_data" "order" {
  count = var.offering == "@SLICE@" ? 0 : 1
  provisioner "local-exec" { command = "until [ -e started ]; do sleep 0.1; done" }
}

resource "cloudstack_instance" "next" {
  @PLACE@
  service_offering = var.offering
  network_id       = "@NET@"
  rolling_update { group = "trainers" }
  depends_on = [terraform_data.order]
}`)
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_instance.left")
	require.NoError(t, pendingstart.Record(t.Context(), s.Client, id))
	s.Do("stopVirtualMachine", api.Params{"id": id})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startVirtualMachine"})
	s.Sim.ResetRequests()

	w.Env = append(w.Env, s.gate(func(command string, _ http.ResponseWriter, _ *http.Request) bool {
		if command == "startVirtualMachine" {
			assert.NoError(t, os.WriteFile(filepath.Join(w.Dir, "started"), nil, 0o600))
		}
		return false
	}))
	assert.Contains(t, w.Fails("apply", "-auto-approve", "-var=offering="+larger),
		"was left as it is, because the update of instance")
	assert.NotContains(t, s.Writes(), "stopVirtualMachine")
}

func TestAccRollingUpdateIsNoChangeAfterAnImport(t *testing.T) {
	s := newSite(t, acctest.New(t))
	vm := s.Instance(s.Network(nil), nil)
	w := s.workdir(fmt.Sprintf(`
import {
  to = cloudstack_instance.vm
  id = %q
}

resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = %q
  start_vm         = false
  rolling_update { group = "trainers" }
}`, vm.ID(), vm.Text("serviceofferingid")))
	output := w.Must("plan")
	assert.Contains(t, output, "1 to import, 0 to add, 0 to change")
	assert.NotContains(t, output, "start_vm has no effect")
}
