package infrastructure

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// normalVLANs returns ranges of VLANs as the server stores them: in order, merged, and each with both ends. It
// returns "" for text that is not such a list.
func normalVLANs(text string) string {
	var ranges [][2]uint64
	for _, item := range tf.SplitList(text) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.ParseUint(strings.TrimSpace(from), 10, 32)
		last, badLast := strconv.ParseUint(strings.TrimSpace(to), 10, 32)
		if badFirst != nil || badLast != nil || last < first {
			return ""
		}
		ranges = append(ranges, [2]uint64{first, last})
	}
	slices.SortFunc(ranges, func(a, b [2]uint64) int { return cmp.Compare(a[0], b[0]) })
	var parts []string
	for i := 0; i < len(ranges); {
		first, last := ranges[i][0], ranges[i][1]
		for i++; i < len(ranges) && ranges[i][0] <= last+1; i++ {
			last = max(last, ranges[i][1])
		}
		parts = append(parts, fmt.Sprintf("%d-%d", first, last))
	}
	return strings.Join(parts, ",")
}

// bareVLAN returns the VLAN of an address range without the scheme that the server adds.
func bareVLAN(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "vlan://")
}
