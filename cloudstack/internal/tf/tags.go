package tf

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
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
	return slices.ContainsFunc(p.IgnoredKeys, func(ignored string) bool { return strings.ToLower(ignored) == key }) ||
		slices.ContainsFunc(p.IgnoredPrefixes, func(prefix string) bool { return strings.HasPrefix(key, strings.ToLower(prefix)) })
}

// all returns a resource's own tags over the defaults.
func (p TagPolicy) all(own map[string]string) map[string]string {
	overridden := map[string]bool{}
	for key := range own {
		overridden[strings.ToLower(key)] = true
	}
	defaults := Merge(p.Defaults)
	maps.DeleteFunc(defaults, func(key, _ string) bool { return overridden[strings.ToLower(key)] })
	return p.managed(Merge(defaults, own))
}

func (p TagPolicy) managed(tags map[string]string) map[string]string {
	tags = Merge(tags)
	maps.DeleteFunc(tags, func(key, _ string) bool { return p.Ignores(key) })
	return tags
}

// ValidateTags accepts the tags that the server stores unchanged.
var ValidateTags = EachEntry(func(key, value string) string {
	if strings.TrimSpace(key) == "" || strings.TrimSpace(value) == "" {
		return "is empty, and CloudStack needs both a key and a value. Leave it out"
	}
	if problem := TextProblem(key, MaxText); problem != "" {
		return problem
	}
	return TextProblem(value, MaxText)
})

func tagSchema() Schema {
	return Schema{
		"tags": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true, ValidateDiagFunc: ValidateTags,
			Description: "Tags. Left out, existing tags stay as they are; `{}` removes them.",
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
	knownOwn, knownAll := ownTags(d, ConfigOf(d)), StringMap(Old(d), "tags_all")
	own := Merge(all)
	maps.DeleteFunc(own, func(key, value string) bool {
		_, isOwn := knownOwn[key]
		_, isKnown := knownAll[key]
		return !isOwn && (isKnown || m.Tags.Defaults[key] == value)
	})
	return Values{"tags": own, "tags_all": all}
}

func ownTags(d Getter, config Config) map[string]string {
	if config.Has("tags") {
		return config.StringMap("tags")
	}
	return StringMap(Old(d), "tags")
}

// storedTags returns the managed tags that the object had. The official provider's state has no tags_all.
func storedTags(d Getter, policy TagPolicy) map[string]string {
	return policy.managed(Merge(StringMap(Old(d), "tags"), StringMap(Old(d), "tags_all")))
}

func planTags(d *schema.ResourceDiff, policy TagPolicy) error {
	config := ConfigOf(d)
	if !config.Known("tags") || policy.Unknown {
		return d.SetNewComputed("tags_all")
	}
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(config.StringMap("tags"))) {
		if policy.Ignores(key) {
			return fmt.Errorf("tags has the key %q, which the provider's ignore_tags leaves to another system. Remove it from one of them", key)
		}
		if twin, taken := folded[strings.ToLower(key)]; taken {
			return fmt.Errorf("tags has both %q and %q, which are one key to CloudStack. Remove one", twin, key)
		}
		folded[strings.ToLower(key)] = key
	}
	wanted := policy.all(ownTags(d, config))
	if d.Id() != "" && maps.Equal(wanted, storedTags(d, policy)) {
		return d.Clear("tags_all")
	}
	return d.SetNew("tags_all", wanted)
}

// writeTags makes the object's tags the planned ones. The server cannot overwrite a tag, so a changed one is deleted
// first.
func (r Resource) writeTags(ctx context.Context, d *schema.ResourceData, m *Meta) error {
	if r.TagType == "" {
		return nil
	}
	stored, wanted := storedTags(d, m.Tags), m.Tags.all(ownTags(d, ConfigOf(d)))
	stale, fresh := Merge(stored), Merge(wanted)
	maps.DeleteFunc(stale, func(key, value string) bool { return wanted[key] == value })
	maps.DeleteFunc(fresh, func(key, value string) bool { return stored[key] == value })
	// Without tags, deleteTags would remove every one.
	if len(stale) > 0 {
		p := api.SDK.Resourcetags.NewDeleteTagsParams([]string{d.Id()}, r.TagType)
		p.SetTags(stale)
		if _, err := m.Client.RunJob(ctx, api.Build(api.SDK.Resourcetags.DeleteTags, p)); err != nil {
			return err
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	p := api.SDK.Resourcetags.NewCreateTagsParams([]string{d.Id()}, r.TagType, fresh)
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.Resourcetags.CreateTags, p))
	return err
}
