package network

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// parseAddress returns the zero address for text that is not an address.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(strings.TrimSpace(text))
	return address
}

// parsePrefix clears the host bits, and returns the zero prefix for text that is not a CIDR.
func parsePrefix(text string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(strings.TrimSpace(text))
	return prefix.Masked()
}

func sameAddress(_, old, planned string, _ *schema.ResourceData) bool {
	return parseAddress(old).IsValid() && parseAddress(old) == parseAddress(planned)
}

func samePrefix(_, old, planned string, _ *schema.ResourceData) bool {
	return parsePrefix(old).IsValid() && parsePrefix(old) == parsePrefix(planned)
}

// An ipVersion names the arguments that describe a network's addresses of one version.
type ipVersion struct {
	name, example             string
	bits                      int
	cidr, gateway, start, end string
}

var (
	ipv4 = ipVersion{"IPv4", "10.0.1.0/24", 32, "cidr", "gateway", "startip", "endip"}
	ipv6 = ipVersion{"IPv6", "2001:db8:1::/64", 128, "ip6cidr", "ip6gateway", "startipv6", "endipv6"}
)

func (v ipVersion) validateAddress() schema.SchemaValidateDiagFunc {
	return tf.Check(func(text string) string {
		if parseAddress(text).BitLen() != v.bits {
			return fmt.Sprintf("must be an %s address, such as %q, not %q", v.name,
				parsePrefix(v.example).Addr().Next(), text)
		}
		return ""
	})
}

func (v ipVersion) validateCIDR() schema.SchemaValidateDiagFunc {
	return tf.Check(func(text string) string {
		switch prefix := parsePrefix(text); {
		case prefix.Addr().BitLen() != v.bits:
			return fmt.Sprintf("must be an %s range in CIDR notation, such as %q, not %q", v.name, v.example, text)
		case prefix.Bits() > v.bits-2:
			return fmt.Sprintf("has no room for a gateway and an instance. Use a /%d or larger, not %q", v.bits-2, text)
		}
		return ""
	})
}

// A subnet is what the arguments of one IP version say. What they leave out is zero.
type subnet struct {
	prefix              netip.Prefix
	gateway, start, end netip.Addr
}

func (v ipVersion) expand(config tf.Config) subnet {
	return subnet{
		prefix: parsePrefix(config.String(v.cidr)), gateway: parseAddress(config.String(v.gateway)),
		start: parseAddress(config.String(v.start)), end: parseAddress(config.String(v.end)),
	}
}

// check refuses addresses that do not fit together. It passes what is not known yet.
func (v ipVersion) check(config tf.Config) error {
	s := v.expand(config)
	for _, key := range []string{v.gateway, v.start, v.end} {
		switch address := parseAddress(config.String(key)); {
		case config.Given(key) && !config.Given(v.cidr):
			return fmt.Errorf("%s needs %s. Set both, or neither", key, v.cidr)
		case !address.IsValid() || !s.prefix.IsValid():
		case address.Less(s.firstHost()) || s.lastHost().Less(address):
			return fmt.Errorf("%s is %s, which is not a host address of %s. Use one from %s to %s", key, address,
				s.prefix, s.firstHost(), s.lastHost())
		}
	}
	if s.end.IsValid() && s.end.Less(s.start) {
		return fmt.Errorf("%s (%s) is after %s (%s). Swap them", v.start, s.start, v.end, s.end)
	}
	return nil
}

func (s subnet) firstHost() netip.Addr { return s.prefix.Addr().Next() }

func (s subnet) lastHost() netip.Addr {
	bytes := s.prefix.Addr().AsSlice()
	for i, mask := range s.mask() {
		bytes[i] |= ^mask
	}
	last, _ := netip.AddrFromSlice(bytes)
	if last.Is4() {
		return last.Prev() // The last one is for broadcasts.
	}
	return last
}

func (s subnet) mask() net.IPMask { return net.CIDRMask(s.prefix.Bits(), s.prefix.Addr().BitLen()) }

// withGateway defaults the gateway to the first host.
func (s subnet) withGateway() subnet {
	if !s.gateway.IsValid() {
		s.gateway = s.firstHost()
	}
	return s
}

// withRange fills in the ends of the range that are not given. The gateway must not lie inside the range, so a missing
// end is either next to the gateway or at the edge of the subnet. If both ends are missing, the range takes the larger
// side of the gateway.
func (s subnet) withRange() subnet {
	s = s.withGateway()
	below := !netip.PrefixFrom(s.prefix.Addr(), s.prefix.Bits()+1).Contains(s.gateway)
	if s.start.IsValid() {
		below = s.start.Less(s.gateway)
	} else if s.end.IsValid() {
		below = s.end.Less(s.gateway)
	}
	start, end := s.gateway.Next(), s.lastHost()
	if below {
		start, end = s.firstHost(), s.gateway.Prev()
	}
	if !s.start.IsValid() {
		s.start = start
	}
	if !s.end.IsValid() {
		s.end = end
	}
	return s
}
