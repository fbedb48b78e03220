package capacity

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A gpuGroup is a number of instances that have the same GPUs.
type gpuGroup struct {
	gpus      GPUs
	instances int
}

// A claim is the GPUs of one resource, before or after the apply.
type claim struct {
	// zoneID is "", and owner is nil, while they are not known.
	zoneID  string
	owner   *tf.Owner
	stopped bool
	groups  []gpuGroup
	// unresolved holds the groups until they are needed, so that a plan that asks for no GPU sends no request.
	unresolved []Group
}

// An entry is one resource of the plan. before is nil for a creation, and after is nil unless a resource remains.
type entry struct {
	before, after *claim
	// deleted is set if the existing instances are destroyed, also for a replacement.
	deleted bool
}

// A ledger adds up the GPUs that one plan asks for and frees.
type ledger struct {
	mu sync.Mutex
	// entries are by the ID of the existing resource. A creation has a number.
	entries map[string]*entry
	// asked is set once a resource asks for a GPU.
	asked bool
	// waiting is set while one call waits to report for all.
	waiting  bool
	reported map[string]shortage

	// What the server has answered. Each question is asked once.
	offerings cache[string, GPUs]
	inventory cache[struct{}, *inventory]
	owners    cache[tf.Owner, []quota]
	domains   cache[string, []quota]
}

// A shortage is the text of a warning. The numbers are in the summary, because the CLI shows only the first of several
// warnings that have the same one.
type shortage struct{ summary, detail string }

type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, fetch func() V) V {
	if *c == nil {
		*c = cache[K, V]{}
	}
	value, found := (*c)[key]
	if !found {
		value = fetch()
		(*c)[key] = value
	}
	return value
}

func (l *ledger) entry(id string) *entry {
	if l.entries == nil {
		l.entries = map[string]*entry{}
	}
	if id == "" {
		id = fmt.Sprint(len(l.entries))
	}
	if l.entries[id] == nil {
		l.entries[id] = &entry{}
	}
	return l.entries[id]
}

// report warns of the shortages that the plan has not been told yet. It is called with the ledger locked.
//
// Resources are planned in any order, so a shortage may still grow or vanish. The first call that finds one therefore
// waits for the rest of the plan, while the others pass, and then gives the totals. A resource that can be planned only
// after that call corrects its warning with another.
func (l *ledger) report(ctx context.Context, m *tf.Meta) {
	// The CLI shows no warning of the second call for a replacement.
	if !l.asked || l.waiting || tf.Replaces(ctx) != "" || maps.Equal(l.shortages(ctx, m), l.reported) {
		return
	}
	l.waiting = true
	l.mu.Unlock()
	m.AwaitRestOfPlan(ctx)
	l.mu.Lock()
	l.waiting = false

	found := l.shortages(ctx, m)
	for _, subject := range slices.Sorted(maps.Keys(tf.Merge(l.reported, found))) {
		now, short := found[subject]
		switch earlier, told := l.reported[subject]; {
		case now == earlier:
		case !short:
			tf.Warn(ctx, "The plan fits "+subject+" after all",
				"Disregard the warning %q. Resources that were planned after it make enough room.", earlier.summary)
		case told:
			tf.Warn(ctx, now.summary, "%s\n\nThis includes more of the plan than the warning %q, and replaces it.",
				now.detail, earlier.summary)
		default:
			tf.Warn(ctx, now.summary, "%s", now.detail)
		}
	}
	l.reported = found
}

// shortages returns what the plan lacks so far, by a phrase that names what is short.
func (l *ledger) shortages(ctx context.Context, m *tf.Meta) map[string]shortage {
	changes := map[string]*entry{}
	for id, e := range l.entries {
		if e.before == e.after {
			continue
		}
		if changes[id] = e; e.before != nil && e.before.unresolved != nil {
			e.before.groups, e.before.unresolved = l.resolve(ctx, m, e.before.unresolved), nil
		}
	}
	return tf.Merge(l.deviceShortages(ctx, m, changes), l.quotaShortages(ctx, m, changes))
}

func countGPUs(count int) string {
	if count == 1 {
		return "1 GPU"
	}
	return fmt.Sprintf("%d GPUs", count)
}
