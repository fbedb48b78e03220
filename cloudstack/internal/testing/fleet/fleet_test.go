package fleet

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccFleetUnderFaults(t *testing.T) {
	m := study(t)
	try := func(name string, options simulator.Options, life func(*site)) {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, acctest.Simulated(t, options), m)
			life(s)
			s.checkDestroyed()
		})
	}
	try("Away", simulator.Options{JobDuration: 100 * time.Millisecond}, serverAway)
	try("Stall", simulator.Options{}, everyReplyStalls)
	for _, kind := range []simulator.FaultKind{
		simulator.Throttled, simulator.BadGatewayAfter, simulator.ResetAfter, simulator.CutOff,
		simulator.UnrelatedBodyAfter,
	} {
		try(kind.String(), simulator.Options{}, func(s *site) { everyReplyLost(s, kind) })
	}
	for seed, kind := range []simulator.FaultKind{
		simulator.BadGateway, simulator.Unavailable, simulator.ResetBefore, simulator.UnrelatedBody,
	} {
		try(kind.String(), simulator.Options{}, func(s *site) { someRequestsLost(s, kind, seed) })
	}
	try("FailJob", simulator.Options{}, everyJobFails)
	try("Interrupt", simulator.Options{}, everyJobInterrupted)
	try("SmallPages", simulator.Options{PageSize: 2}, smallPages)
	try("Deleted", simulator.Options{}, deletedAfterPlan)
}

// everyReplyLost hits every write of the fleet once, and every read command of a plan.
func everyReplyLost(s *site, kind simulator.FaultKind) {
	s.inject(kind, s.everyWrite)
	s.persist(create)
	var revision []string
	if kind == simulator.ResetAfter {
		s.persist(update)
		revision = update[len(update)-1:]
	}
	s.inject(kind, s.everyRead())
	s.checkBuilt(revision...)
	s.inject(kind, s.everyWrite)
	s.persist(destroy)
	assert.Subset(s.t, s.hits(), s.model.writes)
}

// everyReplyStalls needs a short request timeout, which a busy machine can miss too. So the second run of each step has
// neither the faults nor that timeout.
func everyReplyStalls(s *site) {
	patient := s.Env
	stall := func(step []string, chosen choice) {
		before := len(s.hits())
		s.Env = append(slices.Clone(patient), "CLOUDSTACK_REQUEST_TIMEOUT=2")
		s.inject(simulator.Stall, chosen)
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

// someRequestsLost hits a sample, because a write that never arrives ends the run for all that depends on it.
func someRequestsLost(s *site, kind simulator.FaultKind, seed int) {
	s.inject(kind, s.someCommands(seed))
	s.twice(create)
	s.inject(kind, s.everyRead())
	s.checkBuilt()
	s.inject(kind, s.someCommands(seed))
	s.twice(destroy)
	hitAWrite := slices.ContainsFunc(s.hits(), func(hit string) bool { return slices.Contains(s.model.writes, hit) })
	assert.True(s.t, hitAWrite, "no write was hit")
}

func everyJobFails(s *site) {
	s.inject(simulator.FailJob, s.everyJob)
	s.persist(create)
	s.checkBuilt()
	s.persist(destroy)
	assert.Subset(s.t, s.hits(), s.model.jobs)
}

// everyJobInterrupted presses Ctrl-C while the provider waits for the first job of each command. The pause before that
// only lets other jobs join in, which saves runs.
func everyJobInterrupted(s *site) {
	s.set(func(w http.ResponseWriter, r *http.Request) {
		if job := s.polled(r); job != "" && s.first(job, "") {
			if stillWaiting(r, time.Second) {
				s.interrupt()
				stillWaiting(r, 2*time.Second) // Some waits outlast Ctrl-C.
			}
		}
		s.pass(w, r)
	})
	s.persist(create)
	s.checkBuilt()
	s.persist(destroy)
	assert.Subset(s.t, s.hits(), s.model.jobs)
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
	other := fleetIn(s.t, s.cloud)
	remove := func(targets ...string) {
		other.WriteFile("terraform.tfstate", acctest.ReadFile(s.t, s.Dir, "terraform.tfstate"))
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
	s.checkBuilt("-var=revision=2")

	s.must("plan", "-out=saved", "-destroy")
	remove()
	s.must("apply", "saved")
}
