package rulelist

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// parentRules is a parent with its rules, split into the resource's own and the rest.
type parentRules[R any] struct {
	Remote[R]
	id          string
	own, others []rules.Existing[R]
	// spared holds the IDs that Spare picked. It is empty unless the list is managed or is being imported.
	spared map[string]bool
	// unlisted is set if the rules were not read, because none of them can concern the operation.
	unlisted bool
}

// readRules reads a parent's rules. owned holds the IDs of the resource's own, and is nil for an import.
func (l List[R]) readRules(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, parentID string, owned map[string]bool,
) (parentRules[R], error) {
	remote, err := l.Open(ctx, d, m, parentID)
	if err != nil {
		return parentRules[R]{}, err
	}
	if d.IsNewResource() && len(owned) == 0 && !tf.Get[bool](d, "managed") {
		return parentRules[R]{Remote: remote, id: parentID, unlisted: true}, tf.Set(d, remote.Values)
	}
	live, err := remote.List(ctx, slices.Collect(maps.Keys(owned))...)
	if err == nil {
		err = tf.Set(d, remote.Values)
	}
	if err != nil {
		return parentRules[R]{}, err
	}
	s := parentRules[R]{Remote: remote, id: parentID}
	s.own, s.others = split(live, owned)
	// A rule that was deleted and made again just as it was is still ours. Making it once more would conflict.
	var lost []R
	stored := l.expand(d, slices.DeleteFunc(tf.StateOf(d).Items(l.Block), func(block tf.Config) bool {
		return slices.ContainsFunc(recordedIDs(block), func(id string) bool { return !owned[id] })
	}))
	for i, id := range l.match(stored, s.own).IDs {
		if id == "" {
			lost = append(lost, stored[i])
		}
	}
	remade, others := split(s.others, IDSet(l.match(lost, s.others).IDs))
	s.own, s.others = append(s.own, remade...), others
	if importing := owned == nil; s.Spare != nil && (importing || tf.Get[bool](d, "managed")) {
		spared, err := s.Spare(ctx, s.others)
		s.spared = IDSet(idsOf(spared))
		return s, err
	}
	return s, nil
}

// rivals returns the rules of others, to explain why the rule with this ID could not be made.
func (s parentRules[R]) rivals(ctx context.Context, failedID string) []rules.Existing[R] {
	if !s.unlisted {
		return s.others
	}
	live, _ := s.List(ctx) // Without the list, the server's own error has to do.
	_, others := split(live, IDSet([]string{failedID}))
	return others
}

// unspared returns the rules of others that the list may take.
func (s parentRules[R]) unspared() []rules.Existing[R] {
	_, rest := split(s.others, s.spared)
	return rest
}

// inScope returns the rules that the resource may change: its own, and all that are not spared if it is managed.
func (s parentRules[R]) inScope(d tf.Getter) []rules.Existing[R] {
	if tf.Get[bool](d, "managed") {
		return slices.Concat(s.own, s.unspared())
	}
	return s.own
}

// owned returns the IDs of the resource's rules before this operation. The official provider's state has them in the
// blocks alone.
func (l List[R]) owned(d *schema.ResourceData) map[string]bool {
	state := tf.StateOf(d)
	ids := state.Strings(rules.IDsKey)
	if !state.Has(rules.IDsKey) {
		for _, block := range state.Items(l.Block) {
			ids = append(ids, recordedIDs(block)...)
		}
	}
	return IDSet(ids)
}
