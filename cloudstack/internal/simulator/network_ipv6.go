package simulator

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// A guestPrefix is the block from which a zone's dual-stack networks each get a /64.
type guestPrefix struct {
	record
	zone   *zone
	prefix netip.Prefix
	// holders has the network of each subnet, or nil for one that is free again.
	holders []*network
}

const (
	guestSubnetBits = 64
	dualStack       = "DualStack"
)

func (p *guestPrefix) size() uint64 { return 1 << (guestSubnetBits - p.prefix.Bits()) }

func createGuestNetworkIPv6Prefix(c *call, p struct {
	Zone   *zone  `param:"zoneid,required"`
	Prefix string `param:",required"`
}) (reply, error) {
	prefix, _ := netip.ParsePrefix(p.Prefix)
	switch {
	case !prefix.Addr().Is6() || prefix.Bits() < 1 || prefix.Bits() > guestSubnetBits:
		return reply{}, invalid("IPv6 prefix must be /%d or less", guestSubnetBits)
	case first(c, func(old *guestPrefix) bool { return old.zone == p.Zone && old.prefix.Overlaps(prefix) }) != nil:
		return reply{}, invalid("IPv6 prefix %s overlaps with an existing IPv6 prefix", p.Prefix)
	}
	added := insert(c, &guestPrefix{zone: p.Zone, prefix: prefix.Masked()})
	// The server gives this object no name.
	return one("null", struct {
		ID        string `json:"id"`
		Prefix    string `json:"prefix"`
		ZoneID    string `json:"zoneid"`
		Used      int    `json:"usedsubnets"`
		Available uint64 `json:"availablesubnets"`
		Total     uint64 `json:"totalsubnets"`
		Created   string `json:"created"`
	}{added.ID, p.Prefix, p.Zone.ID, 0, added.size(), added.size(), date(added.Created)}), nil
}

func deleteGuestNetworkIPv6Prefix(c *call, p struct {
	Prefix *guestPrefix `param:"id,required"`
}) (reply, error) {
	if slices.ContainsFunc(p.Prefix.holders, func(n *network) bool { return n != nil }) {
		return reply{},
			internal("Unable to delete guest network IPv6 prefix ID: %s. Prefix subnets are in use.", p.Prefix.ID)
	}
	erase(c, p.Prefix)
	return success, nil
}

// assignIPv6Subnet gives a network the first free subnet of its zone.
func (s *Server) assignIPv6Subnet(n *network) error {
	for _, p := range where(s, func(p *guestPrefix) bool { return p.zone == n.zone }) {
		if !slices.Contains(p.holders, nil) && uint64(len(p.holders)) < p.size() {
			p.holders = append(p.holders, nil)
		}
		if free := slices.Index(p.holders, nil); free >= 0 {
			start := p.prefix.Addr().As16()
			binary.BigEndian.PutUint64(start[:], binary.BigEndian.Uint64(start[:])+uint64(free))
			prefix := netip.PrefixFrom(netip.AddrFrom16(start), guestSubnetBits)
			p.holders[free], n.ip6 = n, wholeSubnet(prefix, prefix.Addr().Next())
			return nil
		}
	}
	return &engine.Error{Code: codeLimitExceeded, Cause: engine.CauseAllocation,
		Text: "Unable to allocate IPv6 network"}
}

// releaseIPv6Subnet frees one subnet only. A network that lost IPv6 and got it back holds two, and the second is lost
// for good.
func (s *Server) releaseIPv6Subnet(n *network) {
	if p := first(s, func(p *guestPrefix) bool { return slices.Contains(p.holders, n) }); p != nil {
		p.holders[slices.Index(p.holders, n)] = nil
	}
}
