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

// SortList returns a comma-separated list in order, without spaces, empty items and repeats.
func SortList(list string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(SplitList(list)))), ",")
}

// SameList reports whether two comma-separated lists hold the same items, in any order.
func SameList(a, b string) bool { return SortList(a) == SortList(b) }
