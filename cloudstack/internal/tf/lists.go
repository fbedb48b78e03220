package tf

import (
	"slices"
	"strings"
)

// SplitList splits one of the server's comma-separated lists, dropping spaces and empty items.
func SplitList(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// SameList reports whether two comma-separated lists hold the same items, in any order.
func SameList(a, b string) bool {
	items := func(list string) []string { return slices.Compact(slices.Sorted(slices.Values(SplitList(list)))) }
	return slices.Equal(items(a), items(b))
}

// Without returns the IDs that are not among the sorted others.
func Without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		_, found := slices.BinarySearch(others, id)
		return found
	})
}
