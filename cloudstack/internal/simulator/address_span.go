package simulator

import (
	"net"
	"net/netip"
)

// addressOf returns the zero address for text that is none.
func addressOf(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	return address
}

// prefixOf returns the subnet of an IPv4 gateway. It is invalid if the gateway or the netmask is.
func prefixOf(gateway, netmask string) netip.Prefix {
	bits, size := net.IPMask(net.ParseIP(netmask).To4()).Size()
	if size == 0 || !addressOf(gateway).Is4() {
		return netip.Prefix{}
	}
	return netip.PrefixFrom(addressOf(gateway), bits).Masked()
}

// An addressSpan is a range of addresses, with both ends.
type addressSpan struct{ first, last netip.Addr }

func spanOf(first, last string) addressSpan { return addressSpan{addressOf(first), addressOf(last)} }

func (a addressSpan) overlaps(b addressSpan) bool {
	return a.first.IsValid() && b.first.IsValid() && !a.last.Less(b.first) && !b.last.Less(a.first)
}

func (a addressSpan) holds(address netip.Addr) bool { return a.overlaps(addressSpan{address, address}) }

func (a addressSpan) checkIn(prefix netip.Prefix) error {
	switch {
	case !prefix.Contains(a.first):
		return invalid("The start address of the IP range is not in the CIDR subnet.")
	case !prefix.Contains(a.last):
		return invalid("The end address of the IP range is not in the CIDR subnet.")
	case a.last.Less(a.first):
		return invalid("The start IP address must have a lower value than the end IP address.")
	}
	return nil
}
