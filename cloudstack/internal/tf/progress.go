package tf

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-cty/cty"
)

// A PlannedChange is a resource that the plan creates or changes.
type PlannedChange struct {
	// Prior is empty for a creation. A replacement is listed twice: as a change, and then as a creation.
	Prior, Config Config
}

// GetRawConfig lets [Meta.Owner] read the change as it reads a resource.
func (c PlannedChange) GetRawConfig() cty.Value { return c.Config.value }

// progress is what the CLI has asked of this provider so far, for checks that concern a plan as a whole.
type progress struct {
	mu sync.Mutex
	// running and finished count the CLI's calls.
	running, finished int
	// waiting counts the running calls that only wait for the others.
	waiting int
	// unanswered counts the latest waits in a row during which no other call came.
	unanswered int
	changes    map[string][]PlannedChange // by resource type
}

// Working marks a call of the CLI as running, until done is called.
func (m *Meta) Working() (done func()) {
	p := Shared[progress](m)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.running--
		p.finished++
	}
}

// NoteChange records that the plan creates or changes a resource.
func (m *Meta) NoteChange(resourceType string, change PlannedChange) {
	p := Shared[progress](m)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changes == nil {
		p.changes = map[string][]PlannedChange{}
	}
	p.changes[resourceType] = append(p.changes[resourceType], change)
}

// PlannedChanges returns the changes to resources of these types that have been planned so far. They include all that
// the resource now being planned depends on.
func (m *Meta) PlannedChanges(resourceTypes ...string) []PlannedChange {
	p := Shared[progress](m)
	p.mu.Lock()
	defer p.mu.Unlock()
	var changes []PlannedChange
	for _, resourceType := range resourceTypes {
		changes = slices.Concat(changes, p.changes[resourceType])
	}
	return changes
}

// planSilence is how long the CLI must make no call before its plan is taken to be complete.
const planSilence = 2 * time.Second

// AwaitRestOfPlan holds up the call that it runs in until the CLI has planned all that it can plan meanwhile. The CLI
// never says that a plan is complete, so this waits for its calls to cease. It returns at once during an apply.
func (m *Meta) AwaitRestOfPlan(ctx context.Context) {
	p := Shared[progress](m)
	p.addWaiting(1)
	defer p.addWaiting(-1)
	m.awaitSilence(ctx)
}

func (p *progress) addWaiting(calls int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting += calls
}

// awaitSilence waits for the CLI's calls to cease. With -parallelism=1 no other call can come. So each wait in vain
// halves the next one, which keeps their sum short.
func (m *Meta) awaitSilence(ctx context.Context) {
	const steps = 20
	p := Shared[progress](m)
	p.mu.Lock()
	defer p.mu.Unlock()
	step := planSilence / steps >> p.unanswered
	p.unanswered++
	for silent := 0; silent < steps && ctx.Err() == nil && !m.Client.HasWritten(); silent++ {
		finished := p.finished
		p.mu.Unlock()
		time.Sleep(step)
		p.mu.Lock()
		if p.running > p.waiting || p.finished != finished {
			silent, step, p.unanswered = -1, planSilence/steps, 0
		}
	}
}
