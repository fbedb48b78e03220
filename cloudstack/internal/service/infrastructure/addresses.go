package infrastructure

import (
	"fmt"
	"net"
	"net/netip"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// checked is the schema of an optional text that must pass a test. form completes "must be".
func checked(description, form string, valid func(string) bool) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Description: description,
		ValidateDiagFunc: tf.Check(func(text string) string {
			if valid(text) {
				return ""
			}
			return fmt.Sprintf("must be %s, not %q", form, text)
		}),
	}
}

// address returns the zero address for text that is none.
func address(text string) netip.Addr {
	parsed, _ := netip.ParseAddr(text)
	return parsed
}

func ipv4(description string) *schema.Schema {
	return checked(description, "an IPv4 address without spaces, such as 192.0.2.1",
		func(text string) bool { return address(text).Is4() })
}

func ipv6(description string) *schema.Schema {
	argument := checked(description, "an IPv6 address without spaces, such as 2001:db8::1",
		func(text string) bool { return address(text).Is6() })
	argument.DiffSuppressFunc = func(_, old, planned string, _ *schema.ResourceData) bool {
		return address(old).IsValid() && address(old) == address(planned)
	}
	return argument
}

func netmask(description string) *schema.Schema {
	return checked(description, "a netmask such as 255.255.255.0", func(text string) bool { return maskBits(text) > 0 })
}

// maskBits returns the length of a netmask's prefix, or 0 if the text is no netmask.
func maskBits(text string) int {
	bits, _ := net.IPMask(net.ParseIP(text).To4()).Size()
	return bits
}

// A span is a range of IPv4 addresses with the gateway and the subnet that it lies in.
type span struct {
	gateway, first, last netip.Addr
	subnet               netip.Prefix
}

// spanOf reads the arguments gateway, netmask, start_ip and end_ip. What is not given stays zero.
func spanOf(get func(key string) string) span {
	s := span{gateway: address(get("gateway")), first: address(get("start_ip")), last: address(get("end_ip"))}
	if bits := maskBits(get("netmask")); bits > 0 && s.gateway.Is4() {
		s.subnet = netip.PrefixFrom(s.gateway, bits).Masked()
	}
	return s
}

func textsOf(d tf.Getter) func(string) string {
	return func(key string) string { return tf.Get[string](d, key) }
}

func (s span) holds(ip netip.Addr) bool {
	return s.first.IsValid() && s.last.IsValid() && ip.IsValid() && !ip.Less(s.first) && !s.last.Less(ip)
}

// check refuses a range that does not fit its subnet. It skips the parts that are not known.
func (s span) check() error {
	const outside = "%s %s lies outside the subnet %s, which gateway and netmask give. Correct one of them"
	switch {
	case s.subnet.IsValid() && s.first.IsValid() && !s.subnet.Contains(s.first):
		return fmt.Errorf(outside, "start_ip", s.first, s.subnet)
	case s.subnet.IsValid() && s.last.IsValid() && !s.subnet.Contains(s.last):
		return fmt.Errorf(outside, "end_ip", s.last, s.subnet)
	case s.last.IsValid() && s.last.Less(s.first):
		return fmt.Errorf("end_ip %s comes before start_ip %s. Swap them", s.last, s.first)
	case s.subnet.Bits() < 31 && s.gateway.IsValid() && (s.holds(s.gateway) || s.gateway == s.first):
		return fmt.Errorf("gateway %s lies within the range from start_ip to end_ip. Leave it out of the range",
			s.gateway)
	}
	return nil
}

// in returns the same range in the subnet of another.
func (s span) in(other span) span {
	s.gateway, s.subnet = other.gateway, other.subnet
	return s
}

// widest returns the last address that a range with this start can have: the one before the gateway, or else the one
// before the broadcast address.
func (s span) widest() netip.Addr {
	if s.first.Less(s.gateway) {
		return s.gateway.Prev()
	}
	broadcast, mask := s.subnet.Addr().As4(), net.CIDRMask(s.subnet.Bits(), 32)
	for i := range broadcast {
		broadcast[i] |= ^mask[i]
	}
	return netip.AddrFrom4(broadcast).Prev()
}

var spanParameters = parameters{"gateway": "gateway", "netmask": "netmask", "start_ip": "startip", "end_ip": "endip"}
