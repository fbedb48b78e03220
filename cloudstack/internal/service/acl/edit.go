package acl

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An edit turns a resource's rules into the wanted ones. It updates its listing after every write, so the listing is
// still true if a write fails.
type edit struct {
	*listing
	client *api.Client
	wanted []*rule
	// ids has the ID of each wanted rule's counterpart, or "".
	ids []string
	// mine holds the IDs of all rules that the resource answers for, stale ones too.
	mine map[string]bool
	// keepOrder leaves the existing rules at their numbers.
	keepOrder bool
}

const maxAttempts = 4

// runAndRetry starts afresh when the router was not ready, or when another writer, such as the Kubernetes service, has
// taken a number in the meantime.
func (e *edit) runAndRetry(ctx context.Context, managed bool) error {
	router, started := &rulelist.Router{Client: e.client, VPCID: e.vpc.Id, ProjectID: e.vpc.Projectid}, false
	run := func() error {
		if started {
			fresh, err := readListing(ctx, e.client, e.listID, e.vpc.Projectid)
			if err != nil {
				return err
			}
			e.listing = fresh
		}
		started = true
		return e.run(ctx, managed)
	}
	e.ids = matchRules(e.wanted, e.owned(e.mine, managed), len(e.cluster)).IDs
	for attempt := 1; ; attempt++ {
		err := router.Write(ctx, run)
		if attempt == maxAttempts || !api.Refused(err, 0, "already exists", "inconsistencies with the data") {
			return err
		}
	}
}

// run creates, then rewrites, then deletes, so that what both the old and the new rules allow is never dropped.
func (e *edit) run(ctx context.Context, managed bool) error {
	// A rule that a failed write left half deleted still holds its number.
	halfDeleted := slices.DeleteFunc(e.owned(e.mine, managed), func(r *rule) bool { return !r.deleting })
	if err := e.removeAll(ctx, halfDeleted); err != nil {
		return err
	}
	match := matchRules(e.wanted, e.owned(e.mine, managed), len(e.cluster))
	e.ids = match.IDs
	e.pairEdits(match.Stale)
	for _, id := range e.ids {
		if id != "" {
			e.mine[id] = true
		}
	}
	if err := e.arrangeWhole(ctx, managed); err != nil {
		return err
	}
	kept := rulelist.IDSet(e.ids)
	return e.removeAll(ctx, slices.DeleteFunc(e.owned(e.mine, managed), func(r *rule) bool { return kept[r.id] }))
}

// arrangeWhole keeps an interrupt from cutting the changes to existing rules short. Halfway through moves and rewrites,
// the list can treat traffic like neither the old nor the new one.
func (e *edit) arrangeWhole(ctx context.Context, managed bool) error {
	if !slices.ContainsFunc(e.ids, func(id string) bool { return id != "" }) {
		return e.arrange(ctx, managed)
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error { return e.arrange(ctx, managed) }, nil)
}

// arrange creates, moves and rewrites rules.
func (e *edit) arrange(ctx context.Context, managed bool) error {
	if e.keepOrder {
		for _, w := range e.wanted {
			w.number = 0
		}
	}
	if err := e.placeNumbered(ctx, managed); err != nil {
		return err
	}
	if err := e.placeUnnumbered(ctx); err != nil {
		return err
	}
	for i, w := range e.wanted {
		if !w.satisfiedBy(e.existing(i)) {
			if err := e.rewrite(ctx, e.existing(i), w); err != nil {
				return err
			}
		}
	}
	if e.keepOrder {
		return nil
	}
	return e.checkOrder()
}

// existing returns the counterpart of a wanted rule, or nil.
func (e *edit) existing(i int) *rule { return e.rules[e.ids[i]] }

// pairEdits pairs missing rules with stale ones that can be rewritten into them. That keeps their IDs and places.
func (e *edit) pairEdits(stale []rules.Existing[*rule]) {
	pair := func(isEdit func(wanted, old *rule) bool) (missing int) {
		for i, w := range e.wanted {
			if e.ids[i] != "" {
				continue
			}
			at := slices.IndexFunc(stale, func(s rules.Existing[*rule]) bool { return isEdit(w, s.Rule) })
			if at >= 0 {
				e.ids[i] = stale[at].ID
				stale = slices.Delete(stale, at, at+1)
			} else {
				missing++
			}
		}
		return missing
	}
	pair(func(w, old *rule) bool {
		repaired := *old
		repaired.ports = w.ports
		return old.lostPorts && w.satisfiedBy(&repaired)
	})
	pair(func(w, old *rule) bool { return w.target == old.target })
	if missing := pair(func(w, old *rule) bool { return w.number == old.number }); missing == 1 && len(stale) == 1 {
		pair(func(*rule, *rule) bool { return true })
	}
}

// removeAll deletes rules and then looks again, because the server reports success even if a router keeps a rule.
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
			return fmt.Errorf("CloudStack reported the rule %q (%s) as deleted but still lists it. "+
				"Check the VPC's router, and apply again", r, r.id)
		}
	}
	return nil
}

// checkOrder fails if a rule found no place before a numbered one that is written later.
func (e *edit) checkOrder() error {
	pairs := misordered(e.wanted, func(i int) int { return e.existing(i).number })
	if len(pairs) == 0 {
		return nil
	}
	return fmt.Errorf("no free number puts %s, as the order of the blocks asks. Give each of these rules a rule_number",
		tf.Enumerate(pairs))
}
