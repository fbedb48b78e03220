package compute_test

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A startWatcher counts the starts of instances with GPUs, and those that came while the one before was pending. Other
// jobs that choose devices count as starts.
type startWatcher struct {
	site             *site
	mu               sync.Mutex
	lastJob          string
	starts, overlaps int
}

// serve passes a start on to the simulator.
func (sw *startWatcher) serve(answer http.ResponseWriter, r *http.Request) {
	sw.mu.Lock()
	defer sw.mu.Unlock()
	s := sw.site
	if s.instance(cmp.Or(r.FormValue("virtualmachineid"), r.FormValue("id"))).Text("gpucardname") != "" {
		sw.starts++
		if sw.lastJob != "" && sw.pending(r.Context()) {
			sw.overlaps++
		}
		sw.lastJob = r.FormValue("customjobid")
	}
	s.Sim.ServeHTTP(answer, r)
}

func (sw *startWatcher) pending(ctx context.Context) bool {
	query := api.Command("queryAsyncJobResult", api.Params{"jobid": sw.lastJob})
	status, err := api.Query[int](ctx, sw.site.admin.Client, query, "jobstatus")
	require.NoError(sw.site.t, err)
	return *status == 0
}

func (sw *startWatcher) expectTurns(starts int, what string) {
	sw.site.t.Helper()
	sw.mu.Lock()
	defer sw.mu.Unlock()
	assert.Equal(sw.site.t, starts, sw.starts, what)
	assert.Zero(sw.site.t, sw.overlaps, what)
	sw.starts, sw.overlaps = 0, 0
}

func TestAccGPUStartsTakeTurns(t *testing.T) {
	s := newTenantSite(t, acctest.Simulated(t, simulator.Options{JobDuration: 150 * time.Millisecond}))
	s.network("NET", 1)
	s.offering("SLICE", fixed, "sim-2q", 1)
	s.offering("LARGER", fixed, "sim-8q", 1)
	s.offering("PLAIN", fixed, "", 0)
	// No host has so fast a CPU, and no quota counts the speed.
	tooFast := s.offering("FAST", fixed.With(api.Params{"cpuspeed": "1000000"}), "sim-8q", 1)
	w := s.workdir(`
variable "offering" { default = "" }
variable "power" { default = "running" }

resource "cloudstack_instance" "vm" {
  for_each = { a = "@SLICE@", b = "@SLICE@", c = "@LARGER@", plain1 = "@PLAIN@", plain2 = "@PLAIN@" }
  @PLACE@
  service_offering = coalesce(var.offering, each.value)
  network_id       = "@NET@"
  power_state      = var.power
}`)
	// No start is answered until three were sent, so the instances without GPUs cannot be waiting for a turn.
	var sent atomic.Int32
	three := make(chan struct{})
	watcher := &startWatcher{site: s}
	w.Env = append(w.Env, s.gate(func(command string, answer http.ResponseWriter, r *http.Request) bool {
		if command != "startVirtualMachine" {
			return false
		}
		if sent.Add(1) == 3 {
			close(three)
		}
		select {
		case <-three:
			watcher.serve(answer, r)
		case <-r.Context().Done():
			assert.Fail(t, "an instance without GPUs waited for a turn")
		}
		return true
	}))

	w.Must("apply", "-auto-approve")
	watcher.expectTurns(3, "create")

	w.Must("apply", "-auto-approve", "-var=power=stopped")
	w.Must("apply", "-auto-approve")
	watcher.expectTurns(3, "power_state")

	w.Must("apply", "-auto-approve", s.fill("-var=offering=@LARGER@"))
	watcher.expectTurns(4, "a change of offering, which gives two instances their first GPU")

	assert.Contains(t, w.Fails("apply", "-auto-approve", "-var=offering="+tooFast), "as it was before")
	watcher.expectTurns(10, "five starts that fail, and their rollbacks")
}

func TestAccNICsAndISOsOfGPUInstancesTakeTurns(t *testing.T) {
	s := newTenantSite(t, acctest.Simulated(t, simulator.Options{JobDuration: 150 * time.Millisecond}))
	s.network("NET", 1)
	s.network("BACK", 2)
	s.offering("SLICE", fixed, "sim-2q", 1)
	w := s.workdir(`
variable "extras" { default = 3 }
variable "power" { default = "running" }

resource "cloudstack_instance" "vm" {
  count = 3
  @PLACE@
  service_offering = "@SLICE@"
  network_id       = "@NET@"
  power_state      = var.power
}

resource "cloudstack_iso" "data" {
  name     = "data"
  url      = "http://192.0.2.6/data.iso"
  bootable = false
  zone     = cloudstack_instance.vm[0].zone
  project  = "@PROJECT@"
}

resource "cloudstack_nic" "back" {
  count              = var.extras
  virtual_machine_id = cloudstack_instance.vm[count.index].id
  network_id         = "@BACK@"
}

resource "cloudstack_attach_iso" "data" {
  count              = var.extras
  virtual_machine_id = cloudstack_instance.vm[count.index].id
  iso_id             = cloudstack_iso.data.id
}`)
	choosing := []string{
		"startVirtualMachine", "addNicToVirtualMachine", "removeNicFromVirtualMachine", "attachIso", "detachIso",
	}
	watcher := &startWatcher{site: s}
	w.Env = append(w.Env, s.gate(func(command string, answer http.ResponseWriter, r *http.Request) bool {
		if slices.Contains(choosing, command) {
			watcher.serve(answer, r)
		}
		return slices.Contains(choosing, command)
	}))

	w.Must("apply", "-auto-approve")
	watcher.expectTurns(9, "three starts, NICs and ISOs")
	w.Must("apply", "-auto-approve", "-var=extras=1")
	watcher.expectTurns(4, "the removal of two NICs and two ISOs")

	id := w.ID("cloudstack_instance.vm[0]")
	s.Do("stopVirtualMachine", api.Params{"id": id})
	assert.Contains(t, w.Fails("apply", "-auto-approve", "-var=extras=0", "-var=power=stopped"),
		"cannot remove a NIC from a stopped instance that has GPUs")
	s.Do("startVirtualMachine", api.Params{"id": id})
}

func TestAccNewHostTagsMoveTheInstance(t *testing.T) {
	s, tag := newSite(t, acctest.New(t)), acctest.Name()
	s.network("NET", 1)
	s.offering("PLAIN", fixed, "", 0)
	tagged := s.offering("TAGGED", fixed.With(api.Params{"hosttags": tag}), "", 0)
	w := s.workdir(`
variable "offering" { default = "@PLAIN@" }

resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = var.offering
  network_id       = "@NET@"
  expunge          = true
}`)
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_instance.vm")
	last := s.One("listHosts", "host", api.Params{"id": s.instance(id).Text("hostid")})
	others := slices.DeleteFunc(s.List("listHosts", "host", api.Params{"clusterid": last.Text("clusterid")}),
		func(host acctest.Row) bool { return host.ID() == last.ID() || host.Text("hosttags") != "" })
	if len(others) == 0 {
		t.Skip("the test needs a second host without tags in the cluster")
	}
	s.Do("updateHost", api.Params{"id": others[0].ID(), "hosttags": tag})
	s.Later("updateHost", api.Params{"id": others[0].ID(), "hosttags": ""})

	w.Must("apply", "-auto-approve", "-var=offering="+tagged)
	s.Check(s.instance(id), acctest.Attributes{"state": "Running", "hostid": others[0].ID()})
}
