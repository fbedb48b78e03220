package datasource

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// TagsOption is the schema of the tags argument that [HasWantedTags] tests.
func TagsOption(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true,
		Description: description,
	}
}

// HasWantedTags reports whether a row has every tag of a data source's tags argument, for [Source.Keep].
func HasWantedTags(d *schema.ResourceData, tags map[string]string) bool {
	for key, value := range tf.ConfigOf(d).StringMap("tags") {
		if tags[key] != value {
			return false
		}
	}
	return true
}

// ZoneScope is the [Source.Scope] for an option named zone, which holds a name or an ID.
func ZoneScope(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
	zone := tf.Get[string](d, "zone")
	if zone == "" {
		return nil, nil
	}
	id, err := lookup.ID(ctx, m.Client, kinds.Zone, zone, nil)
	return api.Params{"zoneid": id}, err
}
