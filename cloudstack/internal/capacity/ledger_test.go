package capacity

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// planInOrder plans resources that each take or free that many GPUs, in a zone with two free ones. The CLI's calls
// overlap unless serial is set. It returns the summaries of the warnings.
func planInOrder(t *testing.T, serial bool, changes ...int) (summaries []string) {
	m := &tf.Meta{Client: api.Deferred()}
	free := map[hostProfile]int{{"host", "p"}: 2}
	l := &ledger{asked: true, inventory: cache[struct{}, *inventory]{{}: {
		hosts: []*cloudstack.Host{{Id: "host", Zoneid: "zone", State: "Up", Resourcestate: "Enabled"}},
		total: free, free: free, places: map[string]place{"zone": {Name: "z"}},
	}}}
	warnings := make([]diag.Diagnostics, len(changes))
	var calls sync.WaitGroup
	for i, change := range changes {
		calls.Go(func() {
			defer m.Working()()
			l.mu.Lock()
			defer l.mu.Unlock()
			gpus := GPUs{ProfileID: "p", Profile: "p", Card: "c", Count: 1}
			if c := (&claim{zoneID: "zone", groups: []gpuGroup{{gpus, max(change, -change)}}}); change > 0 {
				l.entry("").after = c
			} else {
				l.entry("").before = c
			}
			l.report(tf.CollectWarnings(t.Context(), &warnings[i]), m)
		})
		if serial {
			calls.Wait()
		} else {
			time.Sleep(time.Second)
		}
	}
	calls.Wait()
	for _, ofCall := range warnings {
		for _, warning := range ofCall {
			summaries = append(summaries, warning.Summary)
		}
	}
	return summaries
}

func TestOneWarningHasThePlansTotals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, []string{`The plan asks for 7 GPUs of profile "p", and 3 are free`},
			planInOrder(t, false, 1, 1, 1, 1, 1, 1, -1, 1))
		assert.Empty(t, planInOrder(t, false, 3, 1, 1, 1, -4), "what is freed last still counts")
	})
}

func TestLaterResourcesCorrectAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		assert.Equal(t, []string{
			`The plan asks for 3 GPUs of profile "p", and 2 are free`,
			`The plan asks for 4 GPUs of profile "p", and 2 are free`,
			`The plan fits the free GPUs of profile "p" (c) in zone "z" after all`,
		}, planInOrder(t, true, 3, 1, -2))

		began := time.Now()
		assert.Len(t, planInOrder(t, true, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1), 10)
		assert.Less(t, time.Since(began), 4*time.Second, "simulated time spent in waits that no call answers")
	})
}
