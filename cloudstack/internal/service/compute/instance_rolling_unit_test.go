package compute

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// A rollout is an apply in which instances come in order, and each restart takes a minute of a simulated clock.
type rollout struct {
	// failing is the number of the instance whose update fails, counted from 1. live makes updates need no stop.
	failing int
	live    bool
	// down is the number of an instance that an earlier apply left stopped.
	down int

	// stops holds the times at which restarts began, and errors the outcome of each instance.
	stops  []time.Duration
	errors []string
}

func (r *rollout) run(ctx context.Context, policies ...rollingPolicy) {
	var groups rollingGroups
	var mu sync.Mutex
	var updates sync.WaitGroup
	began := time.Now()
	r.errors = make([]string, len(policies))
	for i, policy := range policies {
		updates.Go(func() {
			ctx, cancel := api.WithTimeLimit(ctx, 61*time.Second, errors.New("timed out"))
			defer cancel()
			o := comingOutage
			if i+1 == r.down {
				o = presentOutage
			}
			err := groups.run(ctx, policy, o, fmt.Sprint("vm", i+1), func() (bool, error) {
				mu.Lock()
				r.stops = append(r.stops, time.Since(began))
				mu.Unlock()
				if time.Sleep(time.Minute); i+1 == r.failing {
					return true, errors.New("no free GPU")
				}
				return !r.live, nil
			})
			if err = errors.Join(err, context.Cause(ctx)); err != nil {
				r.errors[i] = err.Error()
			}
		})
		synctest.Wait()
	}
	updates.Wait()
}

func TestRollingGroupsTakeTurns(t *testing.T) {
	const m = time.Minute
	one, two := rollingPolicy{"a", 1, 0}, rollingPolicy{"a", 2, 0}
	paused, other := rollingPolicy{"a", 1, 2 * m}, rollingPolicy{"b", 1, 0}
	for name, test := range map[string]struct {
		policies []rollingPolicy
		live     bool
		stops    []time.Duration
	}{
		"one at a time":         {[]rollingPolicy{one, one, one}, false, []time.Duration{0, m, 2 * m}},
		"two at a time":         {[]rollingPolicy{two, two, two, two, two}, false, []time.Duration{0, 0, m, m, 2 * m}},
		"the lower limit first": {[]rollingPolicy{one, two, two}, false, []time.Duration{0, m, m}},
		"the lower limit last":  {[]rollingPolicy{two, one}, false, []time.Duration{0, m}},
		"two groups":            {[]rollingPolicy{one, other, one}, false, []time.Duration{0, 0, m}},
		"a pause":               {[]rollingPolicy{paused, paused}, false, []time.Duration{0, 3 * m}},
		"no pause if live":      {[]rollingPolicy{paused, paused}, true, []time.Duration{0, m}},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := rollout{live: test.live}
			r.run(t.Context(), test.policies...)
			assert.Equal(t, test.stops, r.stops, name)
			assert.Equal(t, make([]string, len(test.policies)), r.errors, name)
		})
	}
}

func TestAFailureEndsTheChangeOfItsRollingGroupAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, b := rollingPolicy{"a", 1, time.Hour}, rollingPolicy{"b", 1, time.Hour}
		r := rollout{failing: 1}
		r.run(t.Context(), a, a, b, b)
		assert.Equal(t, []string{"no free GPU",
			`instance "vm2" was left as it is, because the update of instance "vm1" ` +
				`failed, and both are in the rolling_update group "a". Resolve that error and apply again`,
			"", ""}, r.errors)
		assert.Len(t, r.stops, 3)
	})
}

func TestAnInstanceThatIsDownAlreadyHoldsATurnWithoutWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		one := rollingPolicy{"a", 1, 0}
		first, second := rollout{down: 1}, rollout{down: 2}
		first.run(t.Context(), one, one)
		assert.Equal(t, []time.Duration{0, time.Minute}, first.stops)
		second.run(t.Context(), one, one, one)
		assert.Equal(t, []time.Duration{0, 0, time.Minute}, second.stops)

		failed := rollingGroups{byName: map[string]*rollingGroup{"a": {
			failure: "another failed", down: map[*rollingPolicy]bool{}, changed: make(chan struct{}),
		}}}
		assert.NoError(t, failed.run(t.Context(), one, presentOutage, "vm", func() (bool, error) { return true, nil }))
	})
}

func TestAnInterruptEndsThePauseAndStartsNoTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(2*time.Minute, interrupt)
		began, policy, r := time.Now(), rollingPolicy{"a", 1, time.Hour}, rollout{}
		r.run(ctx, policy, policy)
		assert.Equal(t, 2*time.Minute, time.Since(began))
		assert.Len(t, r.stops, 1)
		assert.Contains(t, r.errors[1], `instance "vm2" was left as it is, because the wait for its turn`)
	})
}
