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

// Group is the resource cloudstack_security_group.
func Group() *schema.Resource {
	return tf.Resource{
		Description: "A security group, which filters the traffic of its instances in a zone that has security groups. " +
			"Its rules are a `cloudstack_security_group_rule`.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name, unique in its account or project.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description, which CloudStack cannot change. Defaults to the name.",
			},
		}),
		Create: createGroup, Read: readGroup, Delete: deleteGroup, Import: tf.Import(kinds.SecurityGroup), Timeout: 15 * time.Minute,
	}.Build()
}

func createGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	projectID, err := m.ProjectID(ctx, d)
	if err != nil {
		return err
	}
	name, scope := tf.Get[string](d, "name"), tf.InProject(projectID)
	p := api.SDK.SecurityGroup.NewCreateSecurityGroupParams(name)
	p.SetDescription(cmp.Or(tf.Get[string](d, "description"), name))
	group, err := api.Creation[cloudstack.SecurityGroup]{
		Kind: groups, Name: name, Request: api.Build(api.SDK.SecurityGroup.CreateSecurityGroup, p).With(scope),
		Filters: scope.With(api.Params{"securitygroupname": name}),
		Matches: func(g *cloudstack.SecurityGroup) bool { return g.Name == name },
		ID:      func(g *cloudstack.SecurityGroup) string { return g.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(group.Id)
	return nil
}

func readGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	group, err := groups.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(tf.FlattenReference(d, "project", projectOf(group)), tf.Values{"name": group.Name, "description": group.Description}))
}

func deleteGroup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.SecurityGroup.NewDeleteSecurityGroupParams()
	p.SetId(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.SecurityGroup.DeleteSecurityGroup, p))
	switch {
	case api.Refused(err, 0, "in use by virtual machines"):
		return fmt.Errorf("%w. A destroyed instance counts until it is expunged: set expunge = true on the group's instances", err)
	case api.OutcomeUnknown(err):
		if _, missing := groups.Get(ctx, m.Client, d.Id()); api.IsNotFound(missing, d.Id()) {
			return nil
		}
	}
	return err
}

func projectOf(group *cloudstack.SecurityGroup) lookup.Ref {
	return lookup.Ref{ID: group.Projectid, Name: group.Project}
}
