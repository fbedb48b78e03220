package autoscale

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func displaySchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, Computed: true,
		Description: "If false, CloudStack leaves the object out of its lists. Only a root admin can set it to false.",
	}
}

// planDisplay refuses to hide an object for a caller whose wish the server would ignore.
func planDisplay(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	hides := config.Has("display") && config.Known("display") && !config.Bool("display")
	if !hides || !m.Client.Configured() || d.Id() != "" && !tf.Changing(d, "display") {
		return nil
	}
	if own, _ := lookup.Caller(ctx, m.Client); own != nil && own.Accounttype != rootAdmin {
		return errors.New("display = false works only for a root admin, and CloudStack would ignore it. Remove display")
	}
	return nil
}

// expandDisplay passes display to a setter, if it is written and either new or changed.
func expandDisplay(d *schema.ResourceData, set func(bool)) {
	if config := tf.ConfigOf(d); config.Has("display") && (d.Id() == "" || d.HasChange("display")) {
		set(config.Bool("display"))
	}
}

// getShown reads the resource's object, and reports whether lists show it. A profile's row does not say so itself.
func getShown[T any](
	ctx context.Context, d *schema.ResourceData, c *api.Client, lister api.Lister[T],
) (row *T, shown bool, err error) {
	visible, projectID := lister, tf.Get[string](d, "project_id")
	visible.DisplayParam = ""
	if row, err = visible.GetIn(ctx, c, d.Id(), projectID); !api.IsNotFound(err, d.Id()) {
		return row, true, err
	}
	row, err = lister.GetIn(ctx, c, d.Id(), projectID)
	return row, false, err
}
