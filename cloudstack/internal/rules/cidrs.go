package rules

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// CIDRs returns a list in the form to send and to compare: without spaces, empty items and repeats, in the standard
// spelling, sorted and joined by commas. Host bits stay, as they do on the server.
func CIDRs(list []string) string {
	clean := make([]string, 0, len(list))
	for _, item := range list {
		item = strings.TrimSpace(item)
		if prefix, err := netip.ParsePrefix(item); err == nil {
			item = prefix.String()
		}
		if item != "" {
			clean = append(clean, item)
		}
	}
	slices.Sort(clean)
	return strings.Join(slices.Compact(clean), ",")
}

// CIDRProblem returns what keeps text from being one CIDR, worded to follow an attribute's name, or "".
func CIDRProblem(text string) string {
	clean := strings.TrimSpace(text)
	if _, err := netip.ParsePrefix(clean); err == nil {
		return ""
	}
	if address, err := netip.ParseAddr(clean); err == nil {
		return fmt.Sprintf("needs a prefix length: write %q, not %q", netip.PrefixFrom(address, address.BitLen()), text)
	}
	return fmt.Sprintf(`must be in CIDR notation, such as "10.0.0.0/24", not %q`, text)
}
