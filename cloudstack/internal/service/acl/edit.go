package acl

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An edit turns a resource's rules into the wanted ones. The listing follows every write, so it stays true if one fails.
type edit struct {
	*listing
	client *api.Client
	wanted []*rule
	// ids has the ID of each wanted rule's counterpart, or "".
	ids []string
	// mine holds the IDs of all rules that the resource answers for, stale ones too.
	mine map[string]bool
	// touched marks the wanted rules that are new, edited or renumbered. Only their place in the list is looked at.
	touched []bool
}

// run creates, then rewrites, then deletes, so that what both the old and the new rules allow is never dropped.
func (e *edit) run(ctx context.Context, managed bool) error {
	match := matchRules(e.wanted, e.owned(e.mine, managed), len(e.cluster))
	e.ids, e.touched = match.IDs, make([]bool, len(e.wanted))
	for i, id := range e.ids {
		e.touched[i] = id == ""
	}
	if err := checkNew(e.wanted, e.ids); err != nil {
		return err
	}
	e.pairEdits(match.Stale)
	for _, id := range e.ids {
		if id != "" {
			e.mine[id] = true
		}
	}
	if err := e.placeNumbered(ctx, managed); err != nil {
		return err
	}
	if err := e.placeUnnumbered(ctx); err != nil {
		return err
	}
	kept := make(map[string]bool, len(e.ids))
	for i, w := range e.wanted {
		if kept[e.ids[i]] = true; !w.satisfiedBy(e.existing(i)) {
			if err := e.rewrite(ctx, e.existing(i), w); err != nil {
				return err
			}
		}
	}
	return e.removeAll(ctx, slices.DeleteFunc(e.owned(e.mine, managed), func(r *rule) bool { return kept[r.id] }))
}

// existing returns the counterpart of a wanted rule, or nil.
func (e *edit) existing(i int) *rule { return e.rules[e.ids[i]] }

// pairEdits finds the stale rule that a missing one is an edit of. Rewriting it is one step, and keeps its ID and place.
func (e *edit) pairEdits(stale []rules.Existing[*rule]) {
	stale = slices.DeleteFunc(stale, func(s rules.Existing[*rule]) bool { return s.Rule.doomed })
	pair := func(isEdit func(wanted, old *rule) bool) (missing int) {
		for i, w := range e.wanted {
			if e.ids[i] != "" {
				continue
			}
			if at := slices.IndexFunc(stale, func(s rules.Existing[*rule]) bool { return isEdit(w, s.Rule) }); at >= 0 {
				e.ids[i] = stale[at].ID
				stale = slices.Delete(stale, at, at+1)
			} else {
				missing++
			}
		}
		return missing
	}
	pair(func(w, old *rule) bool { return w.target == old.target })
	if missing := pair(func(w, old *rule) bool { return w.number == old.number }); missing == 1 && len(stale) == 1 {
		pair(func(*rule, *rule) bool { return true })
	}
}

// removeAll deletes rules, and makes sure of it: the server reports success for a rule that a router has not let go of.
func (e *edit) removeAll(ctx context.Context, stale []*rule) error {
	if len(stale) == 0 {
		return nil
	}
	// From the bottom up: a deny rule that goes first would expose the allow rules below it.
	for _, r := range slices.Backward(stale) {
		if err := e.remove(ctx, r); err != nil {
			return err
		}
	}
	if err := e.reload(ctx, e.client); err != nil {
		return err
	}
	for _, r := range stale {
		if e.rules[r.id] != nil {
			return fmt.Errorf("CloudStack reported the rule %q (%s) as deleted but still lists it. Check the VPC's router, and apply again", r, r.id)
		}
	}
	return nil
}

// contradictions lists the rules that stand before one that is written earlier and decides the same packets otherwise.
func (e *edit) contradictions() (pairs []string) {
	for i, earlier := range e.wanted {
		for j := i + 1; j < len(e.wanted); j++ {
			later := e.wanted[j]
			if (earlier.number == 0 || later.number == 0) && e.existing(j).number < e.existing(i).number && earlier.contradicts(later) {
				pairs = append(pairs, fmt.Sprintf("%q (number %d) comes before %q (number %d)", later, e.existing(j).number, earlier, e.existing(i).number))
			}
		}
	}
	return pairs
}

func (e *edit) warnOfContradictions(ctx context.Context) {
	if pairs := e.contradictions(); len(pairs) > 0 {
		tf.Warn(ctx, "The ACL's rules are not in the order written",
			"The first rule that matches a packet decides, and in the list %s: %s. Give both a rule_number to choose their order.", e.listID, tf.Enumerate(pairs))
	}
}
