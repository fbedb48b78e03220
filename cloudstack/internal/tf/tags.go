package tf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// TagPolicy is the provider's default_tags and ignore_tags.
type TagPolicy struct {
	Defaults        map[string]string
	IgnoredKeys     []string
	IgnoredPrefixes []string
	// Unknown is set while the settings depend on values that are not known until apply.
	Unknown bool
}

// Ignores reports whether another system owns a key. Like the server, it disregards letter case.
func (p TagPolicy) Ignores(key string) bool {
	key = strings.ToLower(key)
	// A prefix that is not known yet reads as "", and must not hide every tag from a refresh.
	starts := func(prefix string) bool { return prefix != "" && strings.HasPrefix(key, strings.ToLower(prefix)) }
	return slices.ContainsFunc(p.IgnoredKeys, func(ignored string) bool { return strings.ToLower(ignored) == key }) ||
		slices.ContainsFunc(p.IgnoredPrefixes, starts)
}

// Check refuses defaults that could never be written.
func (p TagPolicy) Check() error { return p.checkNotIgnored("default_tags", p.Defaults) }

func (p TagPolicy) checkNotIgnored(argument string, tags map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		if p.Ignores(key) {
			return fmt.Errorf("%s has the key %q, which the provider's ignore_tags leaves to another system. Remove it from one of them", argument, key)
		}
	}
	return nil
}

// all returns a resource's own tags over the defaults.
func (p TagPolicy) all(own map[string]string) map[string]string {
	return p.managed(Merge(withoutKeysOf(p.Defaults, own), own))
}

// withoutKeysOf returns the tags whose keys are not in others, in any letter case.
func withoutKeysOf(tags, others map[string]string) map[string]string {
	taken := make(map[string]bool, len(others))
	for key := range others {
		taken[strings.ToLower(key)] = true
	}
	tags = Merge(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return taken[strings.ToLower(key)] })
	return tags
}

func (p TagPolicy) managed(tags map[string]string) map[string]string {
	tags = Merge(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return p.Ignores(key) })
	return tags
}

// ValidateTags accepts the tags that the server stores unchanged.
func ValidateTags(value any, path cty.Path) diag.Diagnostics {
	found := EachEntry(tagProblem)(value, path)
	entries, _ := value.(map[string]any)
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if twin, taken := folded[strings.ToLower(key)]; taken {
			found = append(found, invalid(path, fmt.Sprintf("has both %q and %q, which are one key to CloudStack. Remove one", twin, key))...)
		}
		folded[strings.ToLower(key)] = key
	}
	return found
}

func tagProblem(key, value string) string {
	if strings.TrimSpace(key) == "" || strings.TrimSpace(value) == "" {
		return "is empty, and CloudStack needs both a key and a value. Leave it out"
	}
	return cmp.Or(TextProblem(key, MaxText), TextProblem(value, MaxText))
}

func tagSchema() Schema {
	return Schema{
		"tags": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true, ValidateDiagFunc: ValidateTags,
			Description: "Tags. Left out, existing tags stay as they are, apart from the keys in the provider's `default_tags`; `{}` removes them.",
		},
		"tags_all": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "`tags` merged over the provider's `default_tags`.",
		},
	}
}

// TagMap returns the tags of a reply by key.
func TagMap(tags []cloudstack.Tags) map[string]string {
	byKey := make(map[string]string, len(tags))
	for _, tag := range tags {
		byKey[tag.Key] = tag.Value
	}
	return byKey
}

// FlattenTags returns tags and tags_all for a resource with a [Resource.TagType]. A key that came from the defaults
// stays out of tags, so that removing it from the defaults removes it from the object.
func FlattenTags(d *schema.ResourceData, m *Meta, tags []cloudstack.Tags) Values {
	all := m.Tags.managed(TagMap(tags))
	knownOwn, knownAll := StringMap(d, "tags"), StringMap(Old(d), "tags_all")
	own := Merge(all)
	maps.DeleteFunc(own, func(key, value string) bool {
		_, isOwn := knownOwn[key]
		_, isKnown := knownAll[key]
		return !isOwn && (isKnown || m.Tags.Defaults[key] == value)
	})
	return Values{"tags": own, "tags_all": all}
}

// adoptDefaultTags lets the configuration of an imported resource repeat a tag that the import took for a default.
func adoptDefaultTags(ctx context.Context, d *schema.ResourceData) {
	entries := map[string]string{}
	for key, value := range withoutKeysOf(StringMap(d, "tags_all"), StringMap(d, "tags")) {
		entries["tags."+key] = value
	}
	Adopt(ctx, entries)
}

// ownTags returns the configured tags. If those are left out, it returns what the object has, less the keys that the
// defaults set: only a configuration overrides a default.
func ownTags(d Getter, config Config, policy TagPolicy) map[string]string {
	if config.Has("tags") {
		return config.StringMap("tags")
	}
	return withoutKeysOf(StringMap(Old(d), "tags"), policy.Defaults)
}

// storedTags returns the managed tags that the object had. The official provider's state has no tags_all.
func storedTags(d Getter, policy TagPolicy) map[string]string {
	return policy.managed(Merge(StringMap(Old(d), "tags"), StringMap(Old(d), "tags_all")))
}

func planTags(d *schema.ResourceDiff, policy TagPolicy) error {
	config, had := ConfigOf(d), StringMap(Old(d), "tags")
	if policy.Unknown && !config.Has("tags") && len(had) > 0 {
		return errors.Join(d.SetNewComputed("tags"), d.SetNewComputed("tags_all"))
	}
	if policy.Unknown || !config.Known("tags") {
		return d.SetNewComputed("tags_all")
	}
	if err := policy.checkNotIgnored("tags", config.StringMap("tags")); err != nil {
		return err
	}
	own := ownTags(d, config, policy)
	if !config.Has("tags") && len(own) < len(had) {
		if err := d.SetNew("tags", own); err != nil {
			return err
		}
	}
	wanted := policy.all(own)
	if d.Id() != "" && maps.Equal(wanted, storedTags(d, policy)) {
		return d.Clear("tags_all")
	}
	return d.SetNew("tags_all", wanted)
}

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
	_, err := t.client.RunJob(ctx, api.Build(api.SDK.Resourcetags.CreateTags, p))
	return err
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
	_, err := t.client.RunJob(ctx, api.Build(api.SDK.Resourcetags.DeleteTags, p))
	if api.Refused(err, api.CodeInternal, "Failed to delete tags") {
		return nil // The server's words for "none of them was there".
	}
	return err
}
