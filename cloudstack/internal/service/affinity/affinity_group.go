// Package affinity manages affinity groups.
package affinity

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/inuse"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const timeout = 15 * time.Minute

var (
	groups     = api.ListerOf[cloudstack.AffinityGroup](kinds.AffinityGroup)
	groupTypes = []string{
		"host affinity", "host anti-affinity", "non-strict host affinity", "non-strict host anti-affinity",
		"ExplicitDedication",
	}

	members = inuse.Guard[cloudstack.AffinityGroup]{
		Lister: groups, Loss: "would no longer be in the group",
		Name: func(g *cloudstack.AffinityGroup) string { return g.Name },
		Affects: func(_ tf.Config, g *cloudstack.AffinityGroup, instance *cloudstack.VirtualMachine) bool {
			return slices.Contains(g.VirtualmachineIds, instance.Id)
		},
	}
)

// Group is the cloudstack_affinity_group resource.
func Group() *schema.Resource {
	return tf.Resource{
		Description: "An affinity group keeps its instances on one host, or on different hosts.\n\n" +
			"CloudStack cannot change a group, and deleting a group takes its instances out of it. To replace a " +
			"group that has instances, also give it a new `name`. The instances that refer to the group then join " +
			"the new one. A plan that replaces such a group under the same name is refused.",
		Kind: kinds.AffinityGroup, Needs: []tf.Need{tf.ProjectNeed},
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description:      "Name of the group. It must be unique in the account or project.",
			},
			"type": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(groupTypes...)), DiffSuppressFunc: tf.IgnoreCase,
				Description: "One of `host affinity`, `host anti-affinity`, `non-strict host affinity`, " +
					"`non-strict host anti-affinity` and `ExplicitDedication`. With a strict type, an instance " +
					"fails to start if no host satisfies the rule.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.AfterCreation,
				Description: "Description of the group. If you leave it out, the name is used. CloudStack cannot " +
					"change it, so an existing group keeps its description and the plan shows a warning.",
			},
		}),
		Create: createGroup, Read: readGroup, Delete: deleteGroup, Import: tf.Import(kinds.AffinityGroup),
		Plan: planGroup, Timeout: timeout,
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("type", "ExplicitDedication")},
			Note: "The groups that CloudStack makes for a dedicated zone, pod, cluster or host are left out.",
		},
	}.Build()
}

func planGroup(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	written, stored := tf.ConfigOf(d).String("description"), tf.StateOf(d).String("description")
	if d.Id() != "" && written != "" && written != stored && !tf.Changing(d, "name", "type", "project") {
		tf.Warn(ctx, "The affinity group keeps its description",
			"CloudStack cannot change a description, so it stays %q until the group is replaced. "+
				"To end this warning, write that description again, or remove the argument.", stored)
	}
	return members.Plan(ctx, d, m)
}

func createGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	name, groupType := tf.Get[string](d, "name"), tf.Chosen(d, "type", groupTypes...)
	p := api.SDK.AffinityGroup.NewCreateAffinityGroupParams(name, groupType)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.AffinityGroup]{
		Kind: groups, Request: api.Build(api.SDK.AffinityGroup.CreateAffinityGroup, p).With(owner.Params()),
		Async: true,
	})
	return err
}

func readGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := tf.Fetch(ctx, d, m, groups)
	if err != nil {
		return err
	}
	groupType := tf.Canonical(g.Type, tf.Get[string](d, "type"))
	return tf.Set(d, tf.Merge(
		tf.Values{"name": g.Name, "type": groupType, "description": g.Description},
		tf.FlattenProject(d, g.Projectid, g.Project)))
}

func deleteGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AffinityGroup.NewDeleteAffinityGroupParams()
	p.SetId(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.AffinityGroup.DeleteAffinityGroup, p))
}
