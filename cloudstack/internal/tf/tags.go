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
)

// ValidateTags accepts the tags that the server stores unchanged.
func ValidateTags(value any, path cty.Path) diag.Diagnostics {
	found := EachEntry(tagProblem)(value, path)
	entries, _ := value.(map[string]any)
	folded := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if twin, taken := folded[strings.ToLower(key)]; taken {
			found = append(found, invalid(path,
				fmt.Sprintf("has both %q and %q, which are one key to CloudStack. Remove one", twin, key))...)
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
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true,
			ValidateDiagFunc: ValidateTags,
			Description: "Tags of the object. If you leave this out, the existing tags stay as they are, and only " +
				"the provider's `default_tags` are written. Set it to `{}` to remove the object's own tags.",
		},
		"tags_all": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "All managed tags: the provider's `default_tags` together with `tags`. Where both have a " +
				"key, `tags` wins.",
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
