package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Distance measures how unlike an existing name is to the one that the user wrote. Users often write only a part of a
// long name, which counts as two mistyped letters at most.
func Distance(written, existing string) int {
	const partOfName = 2
	written, existing = strings.ToLower(written), strings.ToLower(existing)
	distance := levenshtein.Distance(written, existing, nil)
	if strings.Contains(existing, written) {
		return min(distance, partOfName)
	}
	return distance
}

// Nearest returns the few items with the least distance, to suggest after a search that found nothing.
func Nearest[T any](items []T, distance func(T) int) []T {
	const suggestions = 5
	order, distances := make([]int, len(items)), make([]int, len(items))
	for i, item := range items {
		order[i], distances[i] = i, distance(item)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	var nearest []T
	for _, i := range order[:min(len(order), suggestions)] {
		nearest = append(nearest, items[i])
	}
	return nearest
}
