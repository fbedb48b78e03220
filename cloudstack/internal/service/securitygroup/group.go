// Package securitygroup holds security groups and their rules.
package securitygroup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var groups = api.ListerOf[cloudstack.SecurityGroup](kinds.SecurityGroup)

// Group is the cloudstack_security_group resource.
func Group() *schema.Resource {
	return tf.Resource{
		Description: "A security group filters the traffic of its instances, in a zone that has security groups. " +
			"A `cloudstack_security_group_rule` holds its rules.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "The name of the group, which must be unique in its account or project. Only an " +
					"admin can rename a group. For other users, a new name replaces the group, and that is refused " +
					"while the group has instances.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.AfterCreation,
				Description: "A description of the group. If you leave it out, the name is used. CloudStack cannot " +
					"change it, so an existing group keeps its description and the plan shows a warning.",
			},
		}),
		Kind: kinds.SecurityGroup, Needs: []tf.Need{tf.ProjectNeed},
		Create: createGroup, Read: readGroup, Update: renameGroup, Delete: deleteGroup,
		Import: tf.Import(kinds.SecurityGroup), Plan: planGroup, Timeout: 15 * time.Minute,
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("name", "default")},
			Note: "The `default` group of each account is left out, because CloudStack makes it.",
		},
	}.Build()
}

func createGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.SecurityGroup.NewCreateSecurityGroupParams(name)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.SecurityGroup]{
		Kind: groups, Request: api.Build(api.SDK.SecurityGroup.CreateSecurityGroup, p).With(owner.Params()),
	})
	return err
}

func readGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	group, err := tf.Fetch(ctx, d, m, groups)
	if err != nil {
		return err
	}
	values := tf.Values{"name": group.Name, "description": group.Description}
	return tf.Set(d, tf.Merge(values, tf.FlattenReference(d, "project", projectOf(group))))
}

func renameGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChange("name") {
		return nil
	}
	p := api.SDK.SecurityGroup.NewUpdateSecurityGroupParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	return m.Client.Exec(ctx, api.Build(api.SDK.SecurityGroup.UpdateSecurityGroup, p).Repeatable())
}

func deleteGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.SecurityGroup.NewDeleteSecurityGroupParams()
	p.SetId(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.SecurityGroup.DeleteSecurityGroup, p).Repeatable())
	if api.Refused(err, 0, "in use by virtual machines") {
		return fmt.Errorf("%w. A destroyed instance counts until it is expunged: "+
			"set expunge = true on the group's instances", err)
	}
	return err
}

func projectOf(group *cloudstack.SecurityGroup) lookup.Ref {
	return lookup.Ref{ID: group.Projectid, Name: group.Project}
}
