package offering

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// audienceSchema says where and to whom an offering of either sort is offered.
func audienceSchema() tf.Schema {
	ids := func(source, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeSet, Optional: true, Description: description,
			Elem: &schema.Schema{
				Type:             schema.TypeString,
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of the " + source + " data source")),
			},
		}
	}
	return tf.Schema{
		"zone_ids": ids("cloudstack_zone",
			"IDs of the zones that have the offering. If it is empty, all zones have it."),
		"domain_ids": ids("cloudstack_domain", "IDs of the domains that may use the offering, together with their "+
			"subdomains. If it is empty, every domain may use it."),
	}
}

// sharedNeeds lists the references that service offerings and disk offerings both have.
func sharedNeeds() []tf.Need {
	return []tf.Need{{Path: "zone_ids", Kind: kinds.Zone}, {Path: "domain_ids", Kind: kinds.Domain}, policyNeed}
}

// changesAfterCreate returns the update that a new offering still needs, or nil. The server makes every offering
// active, and fills an empty display text with the name.
func changesAfterCreate(d *schema.ResourceData, displayText string) api.Params {
	if text := expandDisplayText(d); text != displayText || expandState(d) != stateActive {
		return api.Params{"displaytext": text, "state": expandState(d)}
	}
	return nil
}

// expandAudience returns the create parameters for zones and domains.
func expandAudience(d tf.Getter) api.Params {
	params := api.Params{}
	for name, param := range map[string]string{"zone_ids": "zoneid", "domain_ids": "domainid"} {
		if ids := tf.Strings(d, name); len(ids) > 0 {
			params[param] = strings.Join(ids, ",")
		}
	}
	return params
}

// expandSharedChanges returns the update parameters for the changed arguments that both sorts of offering have.
func expandSharedChanges(d *schema.ResourceData) api.Params {
	params := api.Params{}
	if text := expandDisplayText(d); text != tf.Get[string](tf.Old(d), "display_text") {
		params["displaytext"] = text
	}
	if d.HasChange("state") {
		params["state"] = expandState(d)
	}
	// An empty list of zones or domains would mean "keep".
	if d.HasChange("zone_ids") {
		params["zoneid"] = cmp.Or(strings.Join(tf.Strings(d, "zone_ids"), ","), "all")
	}
	if d.HasChange("domain_ids") {
		params["domainid"] = cmp.Or(strings.Join(tf.Strings(d, "domain_ids"), ","), "public")
	}
	return params
}

// zoneOption is the zone_id argument of the data sources; [zoneScope] goes with it.
func zoneOption() tf.Schema {
	return tf.Schema{"zone_id": {
		Type: schema.TypeString, Optional: true,
		ValidateDiagFunc: tf.UUID("Use the id of the cloudstack_zone data source"),
		Description:      "ID of a zone. Only offerings that can be used in this zone are searched.",
	}}
}

func zoneScope(_ context.Context, d *schema.ResourceData, _ *tf.Meta) (api.Params, error) {
	if id := tf.Get[string](d, "zone_id"); id != "" {
		return api.Params{"zoneid": id}, nil
	}
	return api.Params{}, nil
}

// stateSchema is the state argument of an offering of either sort; [planState] goes with it.
func stateSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true,
		ValidateDiagFunc: tf.OneOf(stateActive, stateInactive), DiffSuppressFunc: tf.IgnoreCase,
		Description: "Whether the offering can be chosen: `Active` (the default) or `Inactive`. CloudStack deletes " +
			"an offering by making it inactive. If that happens outside Terraform, the next apply makes it active " +
			"again.",
	}
}

func planState(d *schema.ResourceDiff) error {
	if !tf.ConfigOf(d).Given("state") && tf.Get[string](tf.Old(d), "state") == stateInactive {
		return d.SetNew("state", stateActive)
	}
	return nil
}

// flattenState covers releases before 4.19.1, which list active offerings only, and report no state.
func flattenState(state string) string { return cmp.Or(state, stateActive) }

func expandState(d tf.Getter) string {
	return cmp.Or(tf.Chosen(d, "state", stateActive, stateInactive), stateActive)
}

// tagListSchema is a comma-separated list of host or storage tags.
func tagListSchema(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, ValidateDiagFunc: narrowText(tf.MaxText), Description: description,
		DiffSuppressFunc: func(path, old, _ string, d *schema.ResourceData) bool {
			config := tf.ConfigOf(d)
			return d.Id() != "" && config.Known(path) && tf.SameList(old, config.String(path))
		},
	}
}

// expandTagList spells a list of tags as the server does, which it does not do itself for a new offering's host tags.
func expandTagList(list string) string { return strings.Join(tf.SplitList(list), ",") }
