package tenancy

import (
	"context"
	"errors"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// rulesToDelete holds the IDs of the roles whose cloudstack_role_permission the plan deletes.
type rulesToDelete struct{ sync.Map }

var errRenamedRules = errors.New("role_id: this plan also deletes another cloudstack_role_permission of this role. " +
	"Terraform does not order the two steps, so the role could be without its rules for a moment, and what they deny " +
	"would be allowed. Add a moved block from the old resource's address to this one")

func planRulesDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	tf.Shared[rulesToDelete](m).Store(state.String("role_id"), true)
	warnOfGainedRights(ctx, state, m)
}

// refuseRename refuses a new resource for a role whose old one is deleted under another address. During the apply,
// nothing would tell that delete that the rules are still wanted.
func refuseRename(ctx context.Context, m *tf.Meta, roleID string) error {
	if tf.Replaces(ctx) == roleID {
		return nil
	}
	if existing, err := (roleOnServer{m.Client, roleID}).list(ctx); err == nil && len(existing) == 0 {
		return nil
	}
	isDeleted := func() bool {
		_, found := tf.Shared[rulesToDelete](m).Load(roleID)
		return found
	}
	if !isDeleted() {
		m.AwaitDeletions(ctx)
	}
	if isDeleted() {
		return errRenamedRules
	}
	return nil
}
