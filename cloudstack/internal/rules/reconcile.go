package rules

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// Reconciler changes a list of rules by creating, editing and deleting them.
type Reconciler[R any] struct {
	// Key and Tiers say which existing rule satisfies a wanted one, as in [Match].
	Key   func(R) string
	Tiers []func(wanted, existing R) bool
	// Conflicts, if set, reports whether the server refuses the wanted rule while the existing one is there.
	Conflicts func(wanted, existing R) bool
	// Edits, if set, reports whether Update can turn the existing rule into a wanted one that conflicts with it.
	Edits  func(wanted, existing R) bool
	Update func(ctx context.Context, id string, wanted R) error
	// Create returns the new rule's ID, also together with an error if the rule may exist.
	Create func(context.Context, R) (string, error)
	// Delete succeeds for a rule that is gone already.
	Delete func(context.Context, Existing[R]) error
}

// Apply creates the missing rules in their order and then deletes the stale ones, so that no traffic is dropped in
// between. Rules that conflict with stale ones take their place after the others. Apply stops at the first error, and
// the result always tells what exists.
func (r Reconciler[R]) Apply(ctx context.Context, wanted []R, existing []Existing[R]) (Result[R], error) {
	run := &reconciliation[R]{r, Match(wanted, existing, r.Key, r.Tiers...), wanted}
	var blocked []int
	for i := range wanted {
		switch {
		case run.IDs[i] != "":
		case slices.ContainsFunc(run.Stale, run.blocksAny([]int{i})):
			blocked = append(blocked, i)
		default:
			if err := run.create(ctx, i); err != nil {
				return run.Result, err
			}
		}
	}
	for len(blocked) > 0 {
		var group []int
		group, blocked = run.nextGroup(blocked)
		if err := run.exchange(ctx, group); err != nil {
			return run.Result, err
		}
	}
	_, err := run.deleteStale(ctx, func(Existing[R]) bool { return true })
	return run.Result, err
}

// A reconciliation is one run of [Reconciler.Apply]. Wanted rules are referred to by their index.
type reconciliation[R any] struct {
	Reconciler[R]
	Result[R]
	wanted []R
}

func (r *reconciliation[R]) create(ctx context.Context, i int) (err error) {
	r.IDs[i], err = r.Create(ctx, r.wanted[i])
	return err
}

// blocksAny returns a test for the existing rules that conflict with one of these wanted rules.
func (r *reconciliation[R]) blocksAny(group []int) func(Existing[R]) bool {
	return func(e Existing[R]) bool {
		return r.Conflicts != nil && slices.ContainsFunc(group, func(i int) bool {
			return r.Conflicts(r.wanted[i], e.Rule)
		})
	}
}

func (r *reconciliation[R]) inWayOf(group []int) []Existing[R] {
	blocks := r.blocksAny(group)
	return slices.DeleteFunc(slices.Clone(r.Stale), func(e Existing[R]) bool { return !blocks(e) })
}

// nextGroup returns the first blocked rule together with all that share a stale rule with the group. When a range is
// split in two, both halves are needed to let through what the old range did.
func (r *reconciliation[R]) nextGroup(blocked []int) (group, rest []int) {
	group, rest = []int{blocked[0]}, blocked[1:]
	for size := 0; size < len(group); {
		size = len(group)
		inWay := r.inWayOf(group)
		rest = slices.DeleteFunc(rest, func(i int) bool {
			joins := slices.ContainsFunc(inWay, r.blocksAny([]int{i}))
			if joins {
				group = append(group, i)
			}
			return joins
		})
	}
	return group, rest
}

// exchange puts a group of wanted rules in the place of the stale ones that conflict with them. Unless an edit can do
// that, ports are closed for a moment. So an interrupt does not cut it short, and a failure brings the old rules back.
func (r *reconciliation[R]) exchange(ctx context.Context, group []int) error {
	inWay, first := r.inWayOf(group), r.wanted[group[0]]
	if len(group) == 1 && len(inWay) == 1 && !inWay[0].Leaving && r.Edits != nil && r.Edits(first, inWay[0].Rule) {
		if err := r.Update(ctx, inWay[0].ID, first); err != nil {
			return err
		}
		r.IDs[group[0]], r.Stale = inWay[0].ID, slices.DeleteFunc(r.Stale, r.blocksAny(group))
		return nil
	}
	var deleted []Existing[R]
	return api.FinishOrUndo(ctx, func(ctx context.Context) (err error) {
		deleted, err = r.deleteStale(ctx, r.blocksAny(group))
		for _, i := range group {
			if err == nil {
				err = r.create(ctx, i)
			}
		}
		return err
	}, func(ctx context.Context) error { return r.undoExchange(ctx, group, deleted) })
}

func (r *reconciliation[R]) undoExchange(ctx context.Context, group []int, deleted []Existing[R]) (err error) {
	for _, i := range group {
		if r.IDs[i] == "" {
			continue
		}
		failure := r.Delete(ctx, Existing[R]{ID: r.IDs[i], Rule: r.wanted[i]})
		if err = errors.Join(err, failure); failure == nil {
			r.IDs[i] = ""
		}
	}
	for _, old := range Staying(deleted) {
		id, failure := r.Create(ctx, old.Rule)
		if err = errors.Join(err, failure); id != "" {
			r.Stale = append(r.Stale, Existing[R]{ID: id, Rule: old.Rule})
		}
	}
	return err
}

func (r *reconciliation[R]) deleteStale(
	ctx context.Context, chosen func(Existing[R]) bool,
) (deleted []Existing[R], err error) {
	r.Stale = slices.DeleteFunc(r.Stale, func(e Existing[R]) bool {
		if err != nil || !chosen(e) {
			return false
		}
		if err = r.Delete(ctx, e); err == nil {
			deleted = append(deleted, e)
		}
		return err == nil
	})
	return deleted, err
}
