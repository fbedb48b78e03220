package tf

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// writeTags makes the object's tags the planned ones. The server cannot overwrite a tag, so a changed one is deleted
// first. It also gets there if the state is behind the server, as after a lost reply or with -refresh=false.
func (r Resource) writeTags(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if r.TagType == "" {
		return nil
	}
	stored, wanted := storedTags(d, m.Tags), m.Tags.all(PlanOf(d).StringMap("tags"))
	stale, fresh := Merge(stored), Merge(wanted)
	maps.DeleteFunc(stale, func(key, value string) bool { return wanted[key] == value })
	maps.DeleteFunc(fresh, func(key, value string) bool { return stored[key] == value })
	target := tagTarget{m.Client, r.TagType, d.Id()}
	if err := target.delete(ctx, stale); err != nil {
		return err
	}
	err := target.create(ctx, fresh)
	if !api.Refused(err, api.CodeInternal, "already on") {
		return err
	}
	if err := target.delete(ctx, fresh); err != nil {
		return err
	}
	return target.create(ctx, fresh)
}

// keepOldTags takes the planned tags back out of a state that is saved although they were not written.
func (r Resource) keepOldTags(d *schema.ResourceData) error {
	if r.TagType == "" {
		return nil
	}
	return Set(d, Values{"tags": StringMap(Old(d), "tags"), "tags_all": StringMap(Old(d), "tags_all")})
}

type tagTarget struct {
	client           *api.Client
	resourceType, id string
}

func (t tagTarget) create(ctx context.Context, tags map[string]string) error {
	if len(tags) == 0 {
		return nil
	}
	p := api.SDK.Resourcetags.NewCreateTagsParams([]string{t.id}, t.resourceType, tags)
	return t.client.Exec(ctx, api.Build(api.SDK.Resourcetags.CreateTags, p))
}

// delete removes these keys, whatever their values are by now.
func (t tagTarget) delete(ctx context.Context, tags map[string]string) error {
	if len(tags) == 0 {
		return nil // Without tags, deleteTags would remove every one.
	}
	keys := make(map[string]string, len(tags))
	for key := range tags {
		keys[key] = ""
	}
	p := api.SDK.Resourcetags.NewDeleteTagsParams([]string{t.id}, t.resourceType)
	p.SetTags(keys)
	err := t.client.Exec(ctx, api.Build(api.SDK.Resourcetags.DeleteTags, p))
	if api.Refused(err, api.CodeInternal, "Failed to delete tags") {
		return nil // The server's words for "none of them was there".
	}
	return err
}
