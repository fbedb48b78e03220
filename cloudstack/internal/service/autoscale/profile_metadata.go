package autoscale

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const profileResourceType = "AutoScaleVmProfile"

func planMetadata(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if !tf.ConfigOf(d).Given("metadata") || !tf.Changing(d, "metadata") || !m.Client.Configured() {
		return nil
	}
	if own, _ := lookup.Caller(ctx, m.Client); own != nil && own.Accounttype != rootAdmin {
		return errors.New("metadata can be written only by a root admin. Remove it")
	}
	return nil
}

// readMetadata costs a request, and so asks only for a profile that has metadata in the state or was imported.
func readMetadata(ctx context.Context, d *schema.ResourceData, c *api.Client) (map[string]string, error) {
	metadata := map[string]string{}
	if len(tf.StringMap(d, "metadata")) == 0 && !tf.Imported(ctx) {
		return metadata, nil
	}
	type detail struct {
		Key   string `json:"key"`
		Value string `json:"value"`
	}
	p := api.SDK.Resourcemetadata.NewListResourceDetailsParams(profileResourceType)
	p.SetResourceid(d.Id())
	rows, err := api.List[detail](ctx, c, api.Build(api.SDK.Resourcemetadata.ListResourceDetails, p), "resourcedetail")
	if api.Refused(err, api.CodeForbidden) {
		return tf.StringMap(d, "metadata"), nil
	}
	for _, row := range rows {
		metadata[row.Key] = row.Value
	}
	return metadata, err
}

func writeMetadata(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	if !d.HasChange("metadata") {
		return nil
	}
	s, wanted := api.SDK.Resourcemetadata, tf.PlanOf(d).StringMap("metadata")
	if len(wanted) > 0 { // The server overwrites the keys that exist.
		p := s.NewAddResourceDetailParams(wanted, d.Id(), profileResourceType)
		if err := c.Exec(ctx, api.Build(s.AddResourceDetail, p)); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tf.StringMap(tf.Old(d), "metadata"))) {
		if _, stays := wanted[key]; stays {
			continue
		}
		p := s.NewRemoveResourceDetailParams(d.Id(), profileResourceType)
		p.SetKey(key)
		if err := c.Exec(ctx, api.Build(s.RemoveResourceDetail, p)); err != nil {
			return err
		}
	}
	return nil
}
