// Package guest holds what instances are deployed from and with: templates, key pairs, user data and affinity groups.
package guest

import (
	"cmp"
	"context"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const timeout = 15 * time.Minute

var (
	affinityGroups = api.ListerOf[cloudstack.AffinityGroup](kinds.AffinityGroup)
	affinityTypes  = []string{"host affinity", "host anti-affinity", "non-strict host affinity", "non-strict host anti-affinity", "ExplicitDedication"}
)

// AffinityGroup is the cloudstack_affinity_group resource.
func AffinityGroup() *schema.Resource {
	return tf.Resource{
		Description: "An affinity group, which keeps its instances on one host or on different ones. " +
			"CloudStack cannot change a group, and deleting one takes its instances out of it.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name, unique in the account or project.",
			},
			"type": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(affinityTypes...)), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`host affinity`, `host anti-affinity`, `non-strict host affinity`, `non-strict host anti-affinity` or " +
					"`ExplicitDedication`. Under a strict type, an instance fails to start if the rule cannot be kept.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description. Defaults to the name.",
			},
		}),
		Create:  createAffinityGroup,
		Read:    readAffinityGroup,
		Delete:  deleteAffinityGroup,
		Import:  tf.Import(kinds.AffinityGroup),
		Timeout: timeout,
	}.Build()
}

func createAffinityGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	projectID, err := m.ProjectID(ctx, d)
	if err != nil {
		return err
	}
	name := tf.Get[string](d, "name")
	p := api.SDK.AffinityGroup.NewCreateAffinityGroupParams(name, tf.Canonical(tf.Get[string](d, "type"), affinityTypes...))
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.AffinityGroup.CreateAffinityGroup, p).With(tf.InProject(projectID)), affinityGroups.Key)
	d.SetId(id)
	return err
}

func readAffinityGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := affinityGroups.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(
		tf.Values{"name": g.Name, "type": tf.Canonical(g.Type, tf.Get[string](d, "type")), "description": g.Description},
		tf.FlattenReference(d, "project", lookup.Ref{ID: g.Projectid, Name: g.Project})))
}

func deleteAffinityGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.AffinityGroup.NewDeleteAffinityGroupParams()
	p.SetId(d.Id())
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.AffinityGroup.DeleteAffinityGroup, p))
	return err
}
