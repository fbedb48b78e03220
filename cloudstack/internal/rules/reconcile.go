package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
// between. A rule that conflicts with stale ones takes their place after the others. Apply stops at the first error,
// and the result always tells what exists.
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
		var err error
		if result.IDs[i], err = r.put(ctx, &result, wanted[i]); err != nil {
			return result, err
		}
	}
	err := r.deleteStale(ctx, &result, func(Existing[R]) bool { return true })
	return result, err
}

// put makes a missing rule. A stale one that is in its way is edited into it, if it can be. Otherwise those in its way
// are deleted first, and made again if the new rule fails.
func (r Reconciler[R]) put(ctx context.Context, result *Result[R], wanted R) (string, error) {
	inWay := slices.DeleteFunc(slices.Clone(result.Stale), func(e Existing[R]) bool { return !r.blocks(wanted)(e) })
	if len(inWay) == 1 && !inWay[0].Leaving && r.Edits != nil && r.Edits(wanted, inWay[0].Rule) {
		if err := r.Update(ctx, inWay[0].ID, wanted); err != nil {
			return "", err
		}
		result.Stale = slices.DeleteFunc(result.Stale, r.blocks(wanted))
		return inWay[0].ID, nil
	}
	if err := r.deleteStale(ctx, result, r.blocks(wanted)); err != nil {
		return "", err
	}
	id, err := r.Create(ctx, wanted)
	if err == nil {
		return id, nil
	}
	for _, old := range Staying(inWay) {
		restored, lost := r.Create(ctx, old.Rule)
		if restored != "" {
			result.Stale = append(result.Stale, Existing[R]{ID: restored, Rule: old.Rule})
		}
		if lost != nil {
			err = errors.Join(err, fmt.Errorf("a rule that had to make way for it could not be put back: %w", lost))
		}
	}
	return id, err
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
