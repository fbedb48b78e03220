// Package inuse protects the instances that use a key pair or an affinity group. CloudStack deletes both while they are
// in use, and an instance that names one would show no change when another object takes that name.
package inuse

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Guard checks the plans of a resource that has the arguments name and project. Its rows decode into T.
type Guard[T any] struct {
	Lister api.Lister[T]
	Name   func(*T) string
	// Affects reports whether the instance loses something if the configured object takes the place of the old one.
	Affects func(config tf.Config, old *T, instance *cloudstack.VirtualMachine) bool
	// Loss says what happens to those instances, as in "would leave the group".
	Loss string
}

// Plan refuses a new object that takes the name of one in use, and warns when one in use is replaced under a new name.
func (g Guard[T]) Plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if !m.Client.Configured() {
		return nil
	}
	if d.Id() != "" {
		g.warnOfNewName(ctx, d, m.Client)
		return nil
	}
	name := tf.ConfigOf(d).String("name")
	owner, err := m.Owner(ctx, d)
	if err != nil || name == "" {
		return nil //nolint:nilerr // The owner does not exist yet, or its argument is reported elsewhere.
	}
	affected, err := g.affected(ctx, d, m.Client, owner, name)
	if err != nil || len(affected) == 0 {
		return err
	}
	return fmt.Errorf("name: the %[1]s %[2]q exists and is in use. If a new %[1]s took the same name, these instances "+
		"%[3]s, and their plans would not show it: %[4]s. Give the new %[1]s another name, so that the instances that "+
		"refer to it are updated. To keep the existing %[1]s, undo the change, or use a moved or import block",
		g.Lister.Noun, name, g.Loss, tf.Enumerate(affected))
}

func (g Guard[T]) warnOfNewName(ctx context.Context, d *schema.ResourceDiff, c *api.Client) {
	if !tf.Changing(d, "name", "project") {
		return
	}
	name, owner := tf.StateOf(d).String("name"), tf.Owner{ProjectID: tf.StateOf(d).String("project_id")}
	if affected, _ := g.affected(ctx, d, c, owner, name); len(affected) > 0 { // A warning is not worth a failed plan.
		tf.Warn(ctx, "The replaced "+g.Lister.Noun+" is in use",
			"The %s %q is deleted. Unless this plan also changes them, these instances %s: %s.",
			g.Lister.Noun, name, g.Loss, tf.Enumerate(affected))
	}
}

// affected names the instances that depend on the owner's object of that name, if there is one.
func (g Guard[T]) affected(
	ctx context.Context, d *schema.ResourceDiff, c *api.Client, owner tf.Owner, name string,
) ([]string, error) {
	objects, err := g.Lister.List(ctx, c, owner.Params().With(api.Params{"name": name}))
	var names []string
	for _, old := range objects {
		if !(lookup.Ref{Name: g.Name(old)}).Is(name) {
			continue
		}
		var instances []*cloudstack.VirtualMachine
		instances, err = api.ListerOf[cloudstack.VirtualMachine](kinds.Instance).List(ctx, c, owner.Params())
		for _, instance := range instances {
			if instance.State != "Destroyed" && instance.State != "Expunging" &&
				g.Affects(tf.ConfigOf(d), old, instance) {
				names = append(names, fmt.Sprintf("%q", instance.Name))
			}
		}
	}
	if err != nil && !api.Refused(err, api.CodeForbidden) {
		return nil, fmt.Errorf("checking which instances use the %s %q: %w", g.Lister.Noun, name, err)
	}
	return names, nil
}
