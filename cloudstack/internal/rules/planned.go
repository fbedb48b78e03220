package rules

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// IDsKey is the attribute with the IDs of a resource's own rules. A plan that is to write rules leaves it unknown.
const IDsKey = "rule_ids"

// The configuration that an apply gets has no ignore_changes applied, so it counts only as far as the plan says.

// Untouched reports whether this is an update whose plan writes no rule, such as one of timeouts.
func Untouched(d *schema.ResourceData) bool { return d.Id() != "" && tf.PlanOf(d).Known(IDsKey) }

// OnlyManaged reports whether this is an update whose plan changes managed, and keeps the blocks as they are.
func OnlyManaged(d *schema.ResourceData, block string) bool {
	return d.Id() != "" && d.HasChange("managed") && !d.HasChange(block)
}
