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
	// Follows lets another origin replace the copy, for as long as the old origin exists. It suits only a copy that
	// the old origin could give again. Any other copy is kept, since its data is nowhere else.
	Follows bool
}

// Schema returns the argument. description says what it is for.
func (a Argument) Schema(description string) tf.Schema {
	change := tf.KeptOnChange
	if a.Follows {
		change = fmt.Sprintf("Once that %s has been deleted, another ID here no longer replaces this resource.",
			a.Kind.Noun)
	}
	description += " If you remove this argument, nothing changes. " + change
	return tf.Schema{a.Key: {
		Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
		ValidateDiagFunc: tf.UUID("Use the id of a " + a.Kind.Resource), Description: description,
	}}
}

// Need makes the plan of a new object check that the origin exists. The object goes into the origin's project.
func (a Argument) Need() tf.Need {
	return tf.Need{Path: a.Key, Kind: a.Kind, Ownership: tf.SameProject}
}

// Plan keeps the object when the argument changes. The ID often changes without the user asking for it: the origin is
// lost or replaced and the new one has none of the old data, or a look-up finds a newer one. The decision never rests
// on whether the new ID is known, because the apply plans again once it is, and must come to the same result.
func (a Argument) Plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	old, fate := tf.StateOf(d).String(a.Key), ""
	if old == "" || d.Id() == "" || !tf.Changing(d, a.Key) || a.Follows && !m.Client.Configured() {
		return nil
	}
	if a.Follows {
		if gone, err := a.isGone(ctx, m.Client, old); !gone {
			return err
		}
		fate = ", which has been deleted"
	}
	tf.Warn(ctx, fmt.Sprintf("The new %s is not used", a.Key),
		"The object %[1]s was made from the %[2]s %[3]s%[5]s. It keeps its data. To make it again from the new "+
			"%[2]s, apply with -replace. To keep it and end this warning, remove %[4]s.",
		d.Id(), a.Kind.Noun, old, a.Key, fate)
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
