package securitygroup

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func planGroup(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" || !m.Client.Configured() {
		return nil
	}
	replacing := tf.Changing(d, "project")
	if !replacing && tf.Changing(d, "name") {
		allowed, err := mayRename(ctx, m.Client)
		if err != nil {
			return err
		}
		replacing = !allowed
	}
	if replacing {
		return planReplacement(ctx, d, m)
	}
	written, stored := tf.ConfigOf(d).String("description"), tf.StateOf(d).String("description")
	if written != "" && written != stored {
		tf.Warn(ctx, "The security group keeps its description",
			"CloudStack cannot change a description, so it stays %q until the group is replaced. "+
				"To end this warning, write that description again, or remove the argument.", stored)
	}
	return nil
}

// planReplacement refuses to replace a group that has instances. The CLI would delete the group's rules first, and
// then fail to delete the group, which leaves the instances cut off.
func planReplacement(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	group, err := groups.GetIn(ctx, m.Client, d.Id(), tf.StateOf(d).String("project_id"))
	if err != nil && !api.IsNotFound(err, d.Id()) {
		return err
	}
	if err == nil && len(group.Virtualmachineids) > 0 {
		return tf.UnlessDrifted(ctx, d, fmt.Errorf("this change replaces the security group %q, which CloudStack "+
			"cannot delete while it has instances. It has %d. Add a second group, move the instances to it, and then "+
			"remove this one. Only an admin can rename a group", group.Name, len(group.Virtualmachineids)), "name")
	}
	if tf.Changing(d, "name") {
		return d.ForceNew("name")
	}
	return nil
}

// mayRename reports whether the caller's role has the command. For a command that the role lacks, a server
// either refuses or lists all the others.
func mayRename(ctx context.Context, c *api.Client) (bool, error) {
	const command = "updateSecurityGroup"
	found, err := api.ListerOf[lookup.Row](kinds.Command).List(ctx, c, api.Params{"name": command})
	if api.Refused(err, 0) {
		return false, nil
	}
	return slices.ContainsFunc(found, func(row *lookup.Row) bool { return row.Name == command }), err
}
