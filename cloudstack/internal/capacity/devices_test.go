package capacity

import (
	"testing"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/stretchr/testify/assert"
)

func TestShortageOfDevices(t *testing.T) {
	use := func(instances, gpus int) *claim {
		return &claim{zoneID: "zone", groups: []gpuGroup{{GPUs{ProfileID: "p", Profile: "p", Count: gpus}, instances}}}
	}
	stopped := func(c *claim) *claim {
		c.stopped = true
		return c
	}
	// Two hosts have two free devices each. The instance "held" has two more on the first.
	device := &cloudstack.GpuDevice{Hostid: "a", Vgpuprofileid: "p"}
	inv := &inventory{held: map[string][]*cloudstack.GpuDevice{"held": {device, device}}}
	hosts := []Host{{ID: "a", Free: 2, Available: true}, {ID: "b", Free: 2, Available: true}}
	const fiveOfFour = `The plan asks for 5 GPUs of profile "p", and 4 are free`

	for name, test := range map[string]struct {
		changes map[string]*entry
		want    string
	}{
		"an exact fit": {map[string]*entry{"1": {after: use(4, 1)}}, ""},
		"a sum":        {map[string]*entry{"1": {after: use(3, 1)}, "2": {after: use(1, 2)}}, fiveOfFour},
		"no host with enough": {
			map[string]*entry{"1": {after: use(1, 3)}},
			`The plan asks for 3 GPUs of profile "p" on one host for 1 of its instances, and there is room for 0`,
		},
		"growing into its own": {map[string]*entry{"held": {before: use(1, 2), after: use(1, 4)}}, ""},
		"a destroy frees":      {map[string]*entry{"held": {before: use(1, 2)}, "1": {after: use(6, 1)}}, ""},
		"created stopped":      {map[string]*entry{"1": {after: stopped(use(9, 1))}}, ""},
		"a cluster that grows": {map[string]*entry{"k": {before: use(8, 1), after: use(13, 1)}}, fiveOfFour},
		"a cluster that shrinks": {map[string]*entry{"k": {before: use(8, 1), after: use(7, 1)},
			"1": {after: use(5, 1)}}, ""},
		"a stop frees nothing": {
			map[string]*entry{"held": {before: use(1, 2), after: stopped(use(1, 2))}, "1": {after: use(5, 1)}},
			fiveOfFour,
		},
		"a start with its own": {
			map[string]*entry{"held": {before: stopped(use(1, 2)), after: use(1, 2)}, "1": {after: use(4, 1)}}, "",
		},
		"a first start": {
			map[string]*entry{"new": {before: stopped(use(1, 1)), after: use(1, 1)}, "1": {after: use(4, 1)}},
			fiveOfFour,
		},
	} {
		var summary string
		for _, b := range inv.balances(test.changes) {
			summary, _ = b.shortage(hosts)
		}
		assert.Equal(t, test.want, summary, name)
	}
}
