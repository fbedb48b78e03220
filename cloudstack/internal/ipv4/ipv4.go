// Package ipv4 reads and checks the arguments that take only IPv4 addresses and ranges.
package ipv4

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Address returns the zero address for text that is not an IPv4 address.
func Address(text string) netip.Addr {
	if address, _ := netip.ParseAddr(strings.TrimSpace(text)); address.Is4() {
		return address
	}
	return netip.Addr{}
}

// Prefix clears the host bits, and returns the zero prefix for text that is not an IPv4 CIDR.
func Prefix(text string) netip.Prefix {
	if prefix, _ := netip.ParsePrefix(strings.TrimSpace(text)); prefix.Addr().Is4() {
		return prefix.Masked()
	}
	return netip.Prefix{}
}

// AddressProblem returns what keeps text from being an address, worded to follow an attribute's name, or "".
func AddressProblem(text string) string {
	if Address(text).IsValid() {
		return ""
	}
	return fmt.Sprintf(`must be an IPv4 address, such as "10.0.0.1", not %q`, text)
}

// PrefixProblem is [AddressProblem] for a range.
func PrefixProblem(text string) string {
	switch {
	case Prefix(text).IsValid():
		return ""
	case Address(text).IsValid():
		return fmt.Sprintf(`needs a prefix length: write "%s/32", not %q`, Address(text), text)
	}
	return fmt.Sprintf(`must be an IPv4 range in CIDR notation, such as "10.0.0.0/24", not %q`, text)
}

// SameAddress suppresses a diff between two spellings of an address.
func SameAddress(_, old, planned string, _ *schema.ResourceData) bool {
	return Address(old).IsValid() && Address(old) == Address(planned)
}

// SamePrefix suppresses a diff between two spellings of a range.
func SamePrefix(_, old, planned string, _ *schema.ResourceData) bool {
	return Prefix(old).IsValid() && Prefix(old) == Prefix(planned)
}
