package rules

import (
	"context"
	"slices"
)

// Reconciler changes a list of rules by creating and deleting them.
type Reconciler[R any] struct {
	// Key and Tiers say which existing rule satisfies a wanted one, as in [Match].
	Key   func(R) string
	Tiers []func(wanted, existing R) bool
	// Conflicts, if set, reports whether the server refuses the wanted rule while the existing one is there.
	Conflicts func(wanted, existing R) bool
	// Create returns the new rule's ID, also together with an error if the rule may exist.
	Create func(context.Context, R) (string, error)
	// Delete succeeds for a rule that is gone already.
	Delete func(context.Context, Existing[R]) error
}

// Apply creates the missing rules in their order and then deletes the stale ones, so that no traffic is dropped in
// between. A rule that conflicts with stale ones is created after the others, as soon as those are deleted. Apply
// stops at the first error, and the result always tells what exists.
func (r Reconciler[R]) Apply(ctx context.Context, wanted []R, existing []Existing[R]) (Result[R], error) {
	result := Match(wanted, existing, r.Key, r.Tiers...)
	var free, blocked []int
	for i, rule := range wanted {
		switch {
		case result.IDs[i] != "":
		case slices.ContainsFunc(result.Stale, r.blocks(rule)):
			blocked = append(blocked, i)
		default:
			free = append(free, i)
		}
	}
	for _, i := range append(free, blocked...) {
		err := r.deleteStale(ctx, &result, r.blocks(wanted[i]))
		if err == nil {
			result.IDs[i], err = r.Create(ctx, wanted[i])
		}
		if err != nil {
			return result, err
		}
	}
	err := r.deleteStale(ctx, &result, func(Existing[R]) bool { return true })
	return result, err
}

func (r Reconciler[R]) blocks(wanted R) func(Existing[R]) bool {
	return func(e Existing[R]) bool { return r.Conflicts != nil && r.Conflicts(wanted, e.Rule) }
}

func (r Reconciler[R]) deleteStale(ctx context.Context, result *Result[R], chosen func(Existing[R]) bool) (err error) {
	result.Stale = slices.DeleteFunc(result.Stale, func(e Existing[R]) bool {
		if err != nil || !chosen(e) {
			return false
		}
		err = r.Delete(ctx, e)
		return err == nil
	})
	return err
}
