package offering

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// displayTextSchema is the display text of an offering of either sort; [planDisplayText] goes with it.
func displayTextSchema(limit int) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(limit),
		DiffSuppressFunc: tf.SameJSON,
		Description:      "Description of the offering. By default it is the name. An empty string clears it.",
	}
}

// planDisplayText tells an empty display text from an omitted one, which the SDK does not.
func planDisplayText(d *schema.ResourceDiff) error {
	const key = "display_text"
	config, old := tf.ConfigOf(d), tf.Get[string](tf.Old(d), key)
	switch {
	case config.Given(key):
		return nil
	// Generated configuration leaves an empty text out, so one that is left out may stay empty.
	case d.Id() != "" && old == "":
		return d.Clear(key)
	case config.Has(key):
		return d.SetNew(key, "")
	case !config.Known("name"):
		return d.SetNewComputed(key)
	}
	return d.SetNew(key, config.String("name"))
}

func expandDisplayText(d *schema.ResourceData) string {
	if plan := tf.PlanOf(d); plan.Known("display_text") || tf.ConfigOf(d).Has("display_text") {
		return plan.String("display_text")
	}
	return tf.Get[string](d, "name")
}
