// Package origin handles the argument that names what an object was copied from, such as the snapshot of a restored
// disk. The copy outlives its origin, and may be all that is left of it.
package origin

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An Argument holds the ID of an origin.
type Argument struct {
	Key  string
	Kind api.Kind
}

// Schema returns the argument. description says what it is for.
func (a Argument) Schema(description string) tf.Schema {
	return tf.Schema{a.Key: {
		Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
		ValidateDiagFunc: tf.UUID("Use the id of a " + a.Kind.Resource),
		Description: fmt.Sprintf("%s If you remove this argument, nothing changes. Once that %s has been deleted, "+
			"another ID here no longer replaces this resource.", description, a.Kind.Noun),
	}}
}

// Need makes the plan of a new object check that the origin exists. The object goes into the origin's project.
func (a Argument) Need() tf.Need {
	return tf.Need{Path: a.Key, Kind: a.Kind, Ownership: tf.SameProject}
}

// Plan keeps the object if the argument changes and the old origin is gone. That is what a plan shows when it makes a
// lost origin again, and the new one has none of the old data.
func (a Argument) Plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	old := tf.StateOf(d).String(a.Key)
	if old == "" || !tf.Changing(d, a.Key) || !m.Client.Configured() {
		return nil
	}
	if gone, err := a.isGone(ctx, m.Client, old); !gone {
		return err
	}
	tf.Warn(ctx, fmt.Sprintf("The new %s is not used", a.Key),
		"The object %[1]s was made from the %[2]s %[3]s, which has been deleted. It keeps its data. To make it again "+
			"from the new %[2]s, apply with -replace. To keep it and end this warning, remove %[4]s.",
		d.Id(), a.Kind.Noun, old, a.Key)
	return d.Clear(a.Key)
}

func (a Argument) isGone(ctx context.Context, c *api.Client, id string) (bool, error) {
	type row struct {
		State string `json:"state"`
	}
	found, err := api.ListerOf[row](a.Kind).Get(api.Refreshing(ctx), c, id)
	switch {
	case api.IsNotFound(err, id):
		return true, nil
	case err != nil:
		return false, fmt.Errorf("checking whether the %s in %s still exists: %w", a.Kind.Noun, a.Key, err)
	}
	return slices.Contains([]string{"Destroy", "Destroying", "Destroyed", "Expunging", "Expunged"}, found.State), nil
}
