package fleet

import (
	"bytes"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// The steps in the life of the fleet. They run wide, so that one run meets as many faults as it can.
var (
	create  = []string{"apply", "-auto-approve", "-parallelism=50"}
	update  = []string{"apply", "-auto-approve", "-parallelism=50", "-var=revision=2"}
	plan    = []string{"plan", "-detailed-exitcode", "-parallelism=50"}
	destroy = []string{"destroy", "-auto-approve", "-parallelism=50"}
)

// hung is how long a run may take before it counts as hanging.
const hung = 5 * time.Minute

// A model is what a run without faults looks like.
type model struct {
	// built and revised are the cloud after the create and after the update.
	built, revised census
	// implied are the labels of what no resource owns: root disks, cluster nodes and the like.
	implied []string
	// writes are the commands of the create and the destroy, and jobs the asynchronous ones among them.
	writes, jobs []string
	// updates are the commands of the update.
	updates []string
}

// A site is the fleet's configuration with a cloud of its own.
type site struct {
	*acctest.Workdir
	*gate
	t     *testing.T
	cloud *acctest.Cloud
	model *model
	empty census
	// interrupts takes Ctrl-C to the running CLI.
	interrupts chan struct{}
	secrets    []string
}

func newSite(t *testing.T, cloud *acctest.Cloud, m *model) *site {
	s := &site{
		Workdir: fleetIn(t, cloud),
		gate:    &gate{sim: cloud.Sim, spent: map[string]string{}, jobs: map[string]string{}},
		t:       t, cloud: cloud, model: m, empty: takeCensus(cloud), interrupts: make(chan struct{}, 1),
		secrets: []string{cloud.APIKey, cloud.SecretKey, "fleet-password", "PRIVATE KEY", "signature="},
	}
	server := httptest.NewServer(s.gate)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.Env = append(s.Env, "CLOUDSTACK_API_URL="+server.URL+"/client/api")
	return s
}

// run runs the CLI and checks what must hold after any run, however it ended.
func (s *site) run(args ...string) (output string, succeeded bool) {
	s.t.Helper()
	output, succeeded = s.execute(args)
	for _, crash := range []string{"panic:", "Plugin did not respond", "bug in the provider"} {
		require.NotContains(s.t, output, crash)
	}
	state := s.State()
	for _, attributes := range state {
		for _, name := range []string{"api_key", "secret_key", "password"} {
			if attributes[name] != "" {
				s.secrets = append(s.secrets, attributes[name])
			}
		}
	}
	leaks := slices.ContainsFunc(s.secrets, func(secret string) bool { return strings.Contains(output, secret) })
	require.False(s.t, leaks, "the output holds a secret")
	if s.model != nil {
		now := takeCensus(s.cloud)
		assert.Empty(s.t, surplus(now.labels(), s.model.built.labels()), "created twice")
		unmanaged := now.outside(state, s.empty).labels()
		assert.Empty(s.t, surplus(unmanaged, s.model.implied), "alive, but not in the state")
	}
	return output, succeeded
}

func (s *site) execute(args []string) (output string, succeeded bool) {
	s.t.Helper()
	var printed bytes.Buffer
	cli := s.Command(args...)
	cli.Stdout, cli.Stderr, cli.WaitDelay = &printed, &printed, time.Second
	select {
	case <-s.interrupts: // Meant for the last run.
	default:
	}
	require.NoError(s.t, cli.Start())
	done := make(chan error, 1)
	go func() { done <- cli.Wait() }()
	for interrupts, limit := s.interrupts, time.After(hung); ; {
		select {
		case err := <-done:
			cost := (cli.ProcessState.UserTime() + cli.ProcessState.SystemTime()).Round(100 * time.Millisecond)
			s.t.Logf("%v: %v, in %v of CPU time, after %d faults in all\n%s",
				args, err, cost, len(s.hits()), errorsIn(printed.String()))
			return printed.String(), err == nil
		case <-interrupts:
			interrupts = nil // A second Ctrl-C would abandon the state.
			_ = cli.Process.Signal(os.Interrupt)
		case <-limit:
			require.NoError(s.t, cli.Process.Kill())
			<-done
			require.FailNow(s.t, "the CLI hangs", printed.String())
		}
	}
}

// interrupt presses Ctrl-C, at most once in a run.
func (s *site) interrupt() {
	select {
	case s.interrupts <- struct{}{}:
	default:
	}
}

// errorsIn returns the first line of each error.
func errorsIn(output string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "Error:") || line == "Error: execution halted"
	}), "\n")
}

func (s *site) must(args ...string) {
	s.t.Helper()
	output, succeeded := s.run(args...)
	require.True(s.t, succeeded, output)
}

// persist repeats a step until it succeeds. Only a run that met a new fault may fail. How many faults one run meets
// is chance, so there may be a run for each write.
func (s *site) persist(step []string) {
	s.t.Helper()
	for range s.model.writes {
		before := len(s.hits())
		output, succeeded := s.run(step...)
		if succeeded {
			return
		}
		require.Greater(s.t, len(s.hits()), before, "a run without faults failed:\n%s", errorsIn(output))
	}
	require.FailNow(s.t, "the runs do not converge")
}

// checkBuilt demands an empty plan, and the same objects as after a run without faults.
func (s *site) checkBuilt() {
	s.t.Helper()
	s.must(plan...)
	s.checkCensus(s.model.built)
}

// checkRevised is checkBuilt for the updated fleet.
func (s *site) checkRevised() {
	s.t.Helper()
	s.must(slices.Concat(plan, update[len(update)-1:])...)
	s.checkCensus(s.model.revised)
}

// checkHit demands that each of the commands has met a fault.
func (s *site) checkHit(commands []string) {
	s.t.Helper()
	assert.Empty(s.t, surplus(slices.Compact(slices.Sorted(slices.Values(commands))), s.hits()), "met no fault")
}

// checkDestroyed demands an empty state, and the cloud as it was found.
func (s *site) checkDestroyed() {
	s.t.Helper()
	assert.Empty(s.t, s.State())
	s.checkCensus(s.empty)
}

func (s *site) checkCensus(want census) {
	s.t.Helper()
	got := takeCensus(s.cloud).conditions()
	assert.Empty(s.t, surplus(got, want.conditions()), "unexpected on the server")
	assert.Empty(s.t, surplus(want.conditions(), got), "missing from the server")
}

// study takes the fleet through its life without faults.
func study(t *testing.T) *model {
	s := newSite(t, quietCloud(t, simulator.Options{}), nil)
	writesOf := func(step []string) []string {
		s.sim.ResetRequests()
		s.must(step...)
		return slices.DeleteFunc(commandsOf(s.sim.Requests()), simulator.IsRead)
	}
	m := &model{writes: writesOf(create)}
	m.built = takeCensus(s.cloud)
	m.implied = m.built.outside(s.State(), s.empty).labels()
	for _, l := range listings() {
		l.checkCounts(t, surplus(m.built.labels(), s.empty.labels()))
	}
	m.updates = writesOf(update)
	m.revised = takeCensus(s.cloud)
	m.writes = append(m.writes, writesOf(destroy)...)
	s.checkDestroyed()
	m.jobs = slices.DeleteFunc(slices.Clone(m.writes), func(command string) bool { return !s.sim.StartsJob(command) })
	return m
}

// checkCounts demands that the listing sees something of the fleet, since one that does not would hide any fault.
func (l listing) checkCounts(t *testing.T, added []string) {
	counted := slices.ContainsFunc(added, func(label string) bool { return strings.Contains(label, l.key+" ") })
	assert.True(t, counted, "the census has no new %s", l.key)
	for _, inner := range l.nested {
		inner.checkCounts(t, added)
	}
}
