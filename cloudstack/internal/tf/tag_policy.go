package tf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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
			return fmt.Errorf("%s has the key %q, which the provider's ignore_tags leaves to another system. Remove "+
				"it from one of them", argument, key)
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
