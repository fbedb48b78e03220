package tenancy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A ruleHistory is what this run of the provider has done to the rules of one role. Deleting a rule that denies gives
// rights, so the operations of an apply have to know of each other.
type ruleHistory struct {
	// offered is the share of a deleted resource whose rules stayed for its replacement.
	offered roleShare
	// created are the rules of a new resource.
	created roleRules
	// beforeDelete are all the rules that the role had before a resource was deleted.
	beforeDelete roleRules
}

// ruleHistories maps the ID of a role to its *ruleHistory.
type ruleHistories struct{ sync.Map }

// lockRules waits for other changes to the rules of a role. The history may be used until unlock is called.
func lockRules(ctx context.Context, m *tf.Meta, roleID string) (history *ruleHistory, unlock func(), err error) {
	entry, _ := tf.Shared[ruleHistories](m).LoadOrStore(roleID, &ruleHistory{})
	history, _ = entry.(*ruleHistory)
	unlock, err = m.Client.Lock(ctx, "the rules of "+roleID)
	return history, unlock, err
}

func deleteRoleRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	role := roleOnServer{m.Client, tf.Get[string](d, "role_id")}
	history, unlock, err := lockRules(ctx, m, role.id)
	if err != nil {
		return err
	}
	defer unlock()
	share, successor := expandRoleShare(tf.StateOf(d)), tf.Successor(ctx)
	switch {
	case history.created != nil: // The replacement came first, and has taken over the patterns that both have.
		warnOfLostOriginals(ctx, tf.StateOf(d), history.created)
		share.own = share.own.without(history.created)
		share.replaced = slices.DeleteFunc(share.replaced,
			func(r replacedRule) bool { return history.created.has(r.Pattern) })
	case tf.Recreating(ctx) || successor.String("role_id") == role.id && successor.Known("permission"):
		history.offered = share
		return nil
	}
	existing, err := role.list(ctx)
	if err != nil {
		return goneWithRole(d, err)
	}
	history.beforeDelete = existing
	return goneWithRole(d, changeRoleRules(ctx, d, role, existing, share, nil, false))
}

// warnOfLostOriginals is for a resource whose replacement was created first, and so took its rules for the role's own.
// The plan refuses that where it can, but it cannot see it for a tainted resource.
func warnOfLostOriginals(ctx context.Context, state tf.Config, created roleRules) {
	share := expandRoleShare(state)
	var had []string
	for _, rule := range share.own.without(share.own.without(created)) {
		original := "no rule for " + rule.Pattern
		for _, r := range share.replaced {
			if strings.EqualFold(r.Pattern, rule.Pattern) {
				original = r.Permission + " " + r.Pattern
			}
		}
		had = append(had, original)
	}
	if len(had) > 0 && !state.Bool("authoritative") {
		tf.Warn(ctx, "A destroy will not restore the role", "The new resource was created first, so it took the old "+
			"one's rules for the role's own, and a destroy leaves them. Before Terraform, the role had: %s.",
			strings.Join(had, ", "))
	}
}

// restoreRules is for a role that could not be deleted. Its rules were deleted first, and its accounts would keep the
// rights that those denied. It returns the refusal, with what it has done.
func restoreRules(ctx context.Context, m *tf.Meta, roleID string, refusal error) error {
	history, unlock, err := lockRules(ctx, m, roleID)
	if err != nil {
		return refusal
	}
	defer unlock()
	if len(history.beforeDelete) == 0 {
		return refusal
	}
	role := roleOnServer{m.Client, roleID}
	editor := ruleEditor{server: role}
	if editor.rules, err = role.list(ctx); err == nil {
		err = editor.change(ctx, history.beforeDelete)
	}
	if err != nil {
		return fmt.Errorf("%w\n\nThis apply has deleted rules of the role, and could not put them back, so its "+
			"accounts may have more rights now: %w", refusal, err)
	}
	return fmt.Errorf("%w\n\nThe rules that this apply had deleted were put back, so that the accounts gain no "+
		"rights. They are no longer in the state. To keep the role, import its cloudstack_role_permission", refusal)
}

// warnOfGainedRights names the accounts that a deletion of the rules may give more rights.
func warnOfGainedRights(ctx context.Context, state tf.Config, m *tf.Meta) {
	var denied []string
	for _, rule := range expandRoleRules(state, "permission") {
		if rule.Permission == deny {
			denied = append(denied, rule.Pattern)
		}
	}
	if len(denied) == 0 {
		return
	}
	if names, _ := accountsWithRole(ctx, m.Client, state.String("role_id")); len(names) > 0 {
		tf.Warn(ctx, "Accounts may gain rights", "The rules that deny %s will be deleted, and these accounts have "+
			"the role now: %s. If you are only renaming the resource, use a moved block.",
			tf.Enumerate(denied), tf.Enumerate(names))
	}
}
