package rulelist

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Handover passes the rules of a tainted resource on to its replacement. The CLI taints a resource whose creation
// failed halfway, and the next apply deletes it and creates it again. With a handover, that apply adds only the missing
// rules. The resource has to set [tf.Resource.Resumes].
type Handover struct {
	// Parent and Block name the argument with the parent's ID, and the repeated block.
	Parent, Block string
	// Describe returns a text for the rules of a configuration. It tells the resources of one parent apart.
	Describe func(tf.Config) string
}

// handedOver holds the IDs of the rules that are between a Delete and the Create that follows it.
type handedOver struct {
	mu  sync.Mutex
	ids map[string][]map[string]bool
}

func (h Handover) key(config tf.Config) string {
	return config.String(h.Parent) + " " + h.Describe(config)
}

// Offer is for Delete. It reports whether the same apply creates the resource again, so that its rules can stay.
func (h Handover) Offer(ctx context.Context, d *schema.ResourceData, m *tf.Meta, ids map[string]bool) bool {
	successor := tf.Successor(ctx)
	// With a value that is not known yet, the creation waits for other resources, and may never come.
	if successor.String(h.Parent) != d.Id() || !successor.Known(h.Block) {
		return false
	}
	waiting, key := tf.Shared[handedOver](m), h.key(successor)
	waiting.mu.Lock()
	defer waiting.mu.Unlock()
	waiting.ids = tf.Merge(waiting.ids, map[string][]map[string]bool{key: append(waiting.ids[key], ids)})
	return true
}

// Accept is for Create. It adds the IDs that were offered to owned, and saves them at once, in case the rest fails.
func (h Handover) Accept(d *schema.ResourceData, m *tf.Meta, owned map[string]bool) error {
	if !d.IsNewResource() {
		return nil
	}
	waiting, key := tf.Shared[handedOver](m), h.key(tf.ConfigOf(d))
	waiting.mu.Lock()
	defer waiting.mu.Unlock()
	offers := waiting.ids[key]
	if len(offers) == 0 {
		return nil
	}
	waiting.ids[key] = offers[1:]
	maps.Copy(owned, offers[0])
	d.SetId(tf.Get[string](d, h.Parent))
	return d.Set(rules.IDsKey, slices.Sorted(maps.Keys(owned)))
}
