package tf

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// applySilence is how long the CLI must have no other work before its apply is taken to have none left.
const applySilence = 8 * time.Second

// waiters counts the calls that are inside [Meta.AwaitOthers].
type waiters struct {
	atomic.Int64
	// silences counts the times that one of them gave up. The others give up with it.
	silences atomic.Int64
}

// AwaitOthers waits for something that another resource of the same apply may bring about, although no reference
// orders the two. It polls done for as long as the CLI has other work, and reports whether done returned true. done
// should only read, and the caller must hold no lock. what completes "waiting for".
func (m *Meta) AwaitOthers(ctx context.Context, what string, done func() (bool, error)) (finished bool, err error) {
	p, waiting := Shared[progress](m), Shared[waiters](m)
	waiting.Add(1)
	defer waiting.Add(-1)
	lastWork, calls, silences := time.Now(), -1, waiting.silences.Load()
	err = api.Poll(ctx, what, func() (bool, error) {
		p.mu.Lock()
		if int64(p.running) > waiting.Load() || p.finished != calls {
			lastWork, calls = time.Now(), p.finished
		}
		p.mu.Unlock()
		if time.Since(lastWork) > applySilence {
			waiting.silences.CompareAndSwap(silences, silences+1)
		}
		silent := waiting.silences.Load() != silences
		var err error
		finished, err = done()
		return finished || silent, err
	})
	return finished && err == nil, err
}

// A ZoneWait returns once a zone can take the resource with this configuration.
type ZoneWait func(ctx context.Context, m *Meta, zoneID string, config Config) error

// newZones holds the zones that this apply is building, by ID.
type newZones struct {
	mu    sync.Mutex
	waits map[string]ZoneWait
}

// HoldZone makes every later create whose zone argument names this zone run wait first.
func (m *Meta) HoldZone(id string, wait ZoneWait) {
	zones := Shared[newZones](m)
	zones.mu.Lock()
	defer zones.mu.Unlock()
	zones.waits = Merge(zones.waits, map[string]ZoneWait{id: wait})
}

func (m *Meta) awaitZone(ctx context.Context, config Config) error {
	zones := Shared[newZones](m)
	zones.mu.Lock()
	waits := zones.waits
	zones.mu.Unlock()
	if len(waits) == 0 || !config.Given("zone") {
		return nil
	}
	// The create itself reports a zone that cannot be found.
	if id, _ := lookup.ID(ctx, m.Client, kinds.Zone, config.String("zone"), nil); waits[id] != nil {
		return waits[id](ctx, m, id, config)
	}
	return nil
}
