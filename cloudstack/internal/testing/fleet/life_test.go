package fleet

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/testing/sweep"
)

// live takes the fleet through its life without faults.
func live(t *testing.T, release string) *site {
	s := newSite(t, quietCloud(t, simulator.Options{Version: release}), nil)
	s.must(create...)
	s.must(plan...)
	s.must(update...)
	s.must(slices.Concat(plan, update[len(update)-1:])...)
	s.must(destroy...)
	s.checkDestroyed()
	return s
}

func TestAccFleetLife(t *testing.T) {
	s := live(t, "")
	recorded := acctest.RecordedCommands(t)
	recorded["queryAsyncJobResult"] = false // Every recorded job stands for it.
	var missing []string
	for _, request := range s.sim.Requests() {
		if _, found := recorded[request.Command]; !found && !slices.Contains(missing, request.Command) {
			missing = append(missing, request.Command)
		}
	}
	assert.Empty(t, strings.Join(missing, " "),
		"no transcript shows that these commands succeed on a real server: record one")
}

func TestAccFleetOn418(t *testing.T) { live(t, "4.18") }

func TestAccFleetOn420(t *testing.T) { live(t, "4.20") }

// What stays here is a type whose leftovers would stay on a real cloud: give its kind an entry in package sweep.
func TestAccFleetIsSwept(t *testing.T) {
	s := newSite(t, quietCloud(t, simulator.Options{}), nil)
	s.must(create...)
	built := takeCensus(s.cloud)
	ofTheFleet := func(name string) bool {
		named := func(o object) bool { return o.name == name }
		return slices.ContainsFunc(built, named) && !slices.ContainsFunc(s.empty, named)
	}
	require.NoError(t, sweep.Sweep{Client: s.cloud.Client, Chosen: ofTheFleet, Out: io.Discard}.Run(t.Context()))
	s.checkCensus(s.empty)
}
