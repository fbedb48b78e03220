package fleet

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
)

func TestAccFleetUnderFaults(t *testing.T) {
	m := study(t)
	try := func(name string, options simulator.Options, life func(*site)) {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, quietCloud(t, options), m)
			life(s)
			s.checkDestroyed()
		})
	}
	try("Away", simulator.Options{JobDuration: 100 * time.Millisecond}, serverAway)
	try("Stall", simulator.Options{}, everyReplyStalls)
	try("Throttled", simulator.Options{}, func(s *site) { everyWriteRecovers(s, simulator.Throttled) })
	try("Unavailable", simulator.Options{}, func(s *site) { everyWriteRecovers(s, simulator.Unavailable) })
	try("RepliesLost", simulator.Options{}, func(s *site) { everyWriteRecovers(s, lostReplies...) })
	try("RequestsLost", simulator.Options{}, everyCommandLost)
	try("FailJob", simulator.Options{}, everyJobFails)
	try("Interrupt", simulator.Options{}, everyJobInterrupted)
	try("SmallPages", simulator.Options{PageSize: 2}, smallPages)
	try("Deleted", simulator.Options{}, deletedAfterPlan)
}

// The client turns all faults of one list into the same error, so they share a life and each command meets one of them.
var (
	lostReplies = []simulator.FaultKind{
		simulator.BadGatewayAfter, simulator.ResetAfter, simulator.CutOff, simulator.UnrelatedBodyAfter,
	}
	lostRequests = []simulator.FaultKind{simulator.BadGateway, simulator.ResetBefore, simulator.UnrelatedBody}
)

// everyWriteRecovers hits each write of the fleet's life once, and each read command of a plan. No run may fail.
func everyWriteRecovers(s *site, kinds ...simulator.FaultKind) {
	s.inject(s.everyWrite, kinds...)
	s.must(create...)
	s.checkCensus(s.model.built)
	s.must(update...)
	s.inject(s.everyRead(), kinds...)
	s.checkRevised()
	s.inject(s.everyWrite, kinds...)
	s.must(destroy...)
	s.checkHit(slices.Concat(s.model.writes, s.model.updates))
}

// everyCommandLost hits only the first write of each command, because a write that never arrives ends the run for all
// that depends on it.
func everyCommandLost(s *site) {
	s.inject(s.everyCommand, lostRequests...)
	s.persist(create)
	s.inject(s.everyRead(), lostRequests...)
	s.checkBuilt()
	s.inject(s.everyCommand, lostRequests...)
	s.persist(destroy)
	s.checkHit(s.model.writes)
}

// everyReplyStalls needs a short request timeout, which a busy machine can miss too. So the second run of each step has
// neither the faults nor that timeout.
func everyReplyStalls(s *site) {
	patient := s.Env
	stall := func(step []string, chosen choice) {
		before := len(s.hits())
		s.Env = append(slices.Clone(patient), "CLOUDSTACK_REQUEST_TIMEOUT=2")
		s.inject(chosen, simulator.Stall)
		_, succeeded := s.run(step...)
		assert.Greater(s.t, len(s.hits()), before, "nothing stalled")
		s.Env = patient
		s.set(nil)
		if !succeeded {
			s.must(step...)
		}
	}
	stall(create, s.everyWrite)
	stall(plan, s.everyRead())
	s.checkCensus(s.model.built)
	stall(destroy, s.everyWrite)
}

func everyJobFails(s *site) {
	s.inject(s.everyJob, simulator.FailJob)
	s.persist(create)
	s.checkBuilt()
	s.persist(destroy)
	s.checkHit(s.model.jobs)
}

// everyJobInterrupted presses Ctrl-C while the provider waits for the first job of each command. It does so once the
// writes have paused, which only lets other jobs join in and so saves runs.
func everyJobInterrupted(s *site) {
	var writes atomic.Int64
	s.set(func(w http.ResponseWriter, r *http.Request) {
		if !simulator.IsRead(command(r)) {
			writes.Add(1)
		}
		if job := s.polled(r); job != "" && s.first(job, "") {
			for seen := writes.Load(); stillWaiting(r, time.Second); seen = writes.Load() {
				if seen == writes.Load() {
					s.interrupt()
					stillWaiting(r, 2*time.Second) // Some waits outlast Ctrl-C.
					break
				}
			}
		}
		s.pass(w, r)
	})
	s.persist(create)
	s.checkBuilt()
	s.persist(destroy)
	s.checkHit(s.model.jobs)
}

func stillWaiting(r *http.Request, pause time.Duration) bool {
	select {
	case <-r.Context().Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// serverAway takes the server away for 30 s while an instance starts, and again while one is destroyed. Only the writes
// that meet the absence may fail, and which those are is chance, so the second run of each step has no faults.
func serverAway(s *site) {
	away := func(step []string, job string) {
		s.set(func(w http.ResponseWriter, r *http.Request) {
			if s.polled(r) == job && s.first(job, "") {
				s.sim.Away(30 * time.Second)
			}
			s.pass(w, r)
		})
		output, succeeded := s.run(step...)
		assert.Contains(s.t, s.hits(), job)
		assert.NotRegexp(s.t, `\b(list|query|get)[A-Z]\w+: `, errorsIn(output), "a read gave up")
		s.set(nil)
		if !succeeded {
			s.must(step...)
		}
	}
	away(create, "startVirtualMachine")
	s.checkBuilt()
	away(destroy, "destroyVirtualMachine")
}

func smallPages(s *site) {
	s.must(create...)
	s.checkBuilt()
	s.must(destroy...)
}

// deletedAfterPlan has someone else, with a copy of the state, delete a part of the fleet once its update is planned,
// and all of it once its destruction is.
func deletedAfterPlan(s *site) {
	other := writeFleet(s.t, s.cloud)
	remove := func(targets ...string) {
		other.WriteFile("terraform.tfstate", s.StateText())
		other.Must(slices.Concat(destroy, targets)...)
	}
	s.must(create...)
	var targets []string
	dice := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // A repeatable sample.
	for _, address := range slices.Sorted(maps.Keys(s.State())) {
		if isManaged(address) && dice.IntN(3) == 0 {
			targets = append(targets, "-target="+address)
		}
	}
	s.must("plan", "-out=saved", "-var=revision=2")
	remove(targets...)
	_, succeeded := s.run("apply", "saved")
	assert.False(s.t, succeeded, "the update of a deleted object")
	s.must(update...)
	s.checkRevised()

	s.must("plan", "-out=saved", "-destroy")
	remove()
	s.must("apply", "saved")
}
