package simulator

import (
	"cmp"
	"net/netip"
	"slices"
)

var networkFamily = family{
	seed: seedNetworkOfferings,
	commands: []command{
		syncCommand("listNetworkOfferings", anyone, listNetworkOfferings),
		syncCommand("createNetworkOffering", rootAdmin, createNetworkOffering),
		syncCommand("updateNetworkOffering", rootAdmin, updateNetworkOffering),
		syncCommand("deleteNetworkOffering", rootAdmin, deleteNetworkOffering),
		jobCommand("createGuestNetworkIpv6Prefix", rootAdmin, createGuestNetworkIPv6Prefix),
		jobCommand("deleteGuestNetworkIpv6Prefix", rootAdmin, deleteGuestNetworkIPv6Prefix),
		syncCommand("createNetwork", anyone, createNetwork),
		syncCommand("listNetworks", anyone, listNetworks),
		jobCommand("updateNetwork", anyone, updateNetwork),
		asyncCommand("deleteNetwork", anyone, deleteNetwork),
	},
	settings: []setting{
		{name: "network.guest.cidr.limit", value: "22"}, {name: "ipv6.offering.enabled", value: "false"},
	},
	usage: func(s *Server, a *account, total *amounts) {
		total[resourceNetwork] += int64(len(s.networksOf(a)))
	},
	owned: func(s *Server, a *account) []string {
		if len(s.networksOf(a)) > 0 {
			return []string{"networks"}
		}
		return nil
	},
	cleanUp: func(s *Server, a *account) {
		for _, n := range s.networksOf(a) {
			s.removeNetwork(n)
		}
	},
	domainDeleted: func(s *Server, d *domain) {
		for _, n := range where(s, func(n *network) bool { return n.sharedWith != nil && d.contains(n.sharedWith) }) {
			s.removeNetwork(n)
		}
	},
	taggable: []tagKind{taggable[*network]("Network")},
}

func (s *Server) networksOf(a *account) []*network {
	return where(s, func(n *network) bool { return n.account == a && n.sharedWith == nil })
}

// seenNetworks returns the test for which networks a list shows. Unlike other lists, it gives an ID no wider scope.
func (c *call) seenNetworks(p scopeParams) (func(*network) bool, error) {
	viewer := c.caller
	if p.Project != nil && !p.Project.Removed {
		viewer = p.Project.account
	}
	// A plain user's own networks come with those of all their projects, and an admin sees every account.
	p.ListAll = p.ListAll || c.isAdmin() == (p.Project == nil)
	visible, err := c.scope(p, false)
	return func(n *network) bool {
		if n.sharedWith != nil {
			return n.sharedWith.contains(viewer.domain) || c.isAdmin() && p.ListAll &&
				c.caller.domain.contains(n.sharedWith)
		}
		return visible(n.account)
	}, err
}

func listNetworks(c *call, p struct {
	scopeParams
	ID                         *network
	Zone                       *zone            `param:"zoneid"`
	VPC                        *vpc             `param:"vpcid"`
	Offering                   *networkOffering `param:"networkofferingid"`
	Name                       *string          `param:",added=4.22"`
	VLAN                       *string          `param:",admin"`
	Type, TrafficType, ACLType *string
	Keyword                    string
	ForVPC, SpecifyIPRanges    *bool
	SupportedServices          []string
	Tags                       paramMap
}) (reply, error) {
	seen, err := c.seenNetworks(p.scopeParams)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(n *network) bool {
		return seen(n) && is(p.Zone, n.zone) && is(p.VPC, n.vpc) && is(p.Offering, n.offering) &&
			nameIs(p.Name, n.name) &&
			keyword(n.name) && nameIs(p.VLAN, n.vlan) && nameIs(p.Type, n.offering.guestType) &&
			nameIs(p.TrafficType, "Guest") &&
			nameIs(p.ACLType, n.aclType()) && equals(p.ForVPC, n.vpc != nil) &&
			equals(p.SpecifyIPRanges, n.offering.specifyIPRanges) &&
			offersAll(n.offering.services, p.SupportedServices) && n.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	return page(c, "network", rows, c.networkReply), nil
}

func updateNetwork(c *call, p struct {
	Network                          *network         `param:"id,required"`
	Offering                         *networkOffering `param:"networkofferingid"`
	Name, DisplayText, NetworkDomain *string
	GuestVMCIDR                      string
	Forced                           bool
	resolverParams
}) (reply, error) {
	n := p.Network
	if n.Removed {
		return reply{}, invalid("Couldn't find network by ID")
	}
	offering := cmp.Or(p.Offering, n.offering)
	resolvers, err := n.resolvers.with(p.resolverParams, n, offering)
	if err := cmp.Or(c.checkAccess(n.account), n.checkOfferingChange(offering, p.Forced),
		checkNetworkDomain(p.NetworkDomain), err); err != nil {
		return reply{}, err
	}
	if p.NetworkDomain != nil && !offering.offers("Dns") {
		return reply{}, invalid("Domain name change is not supported by the network offering %s", offering.ID)
	}
	if err := n.reserveAllBut(p.GuestVMCIDR); err != nil {
		return reply{}, err
	}
	if n.offering.dualStack && !offering.dualStack {
		n.ip6 = subnet{}
	} else if !n.offering.dualStack && offering.dualStack && c.assignIPv6Subnet(n) != nil {
		return reply{}, internal("Failed to upgrade network offering to '%s' as unable to allocate IPv6 network",
			offering.displayText)
	}
	assign(&n.name, p.Name)
	assign(&n.displayText, p.DisplayText)
	assign(&n.networkDomain, p.NetworkDomain)
	n.offering, n.resolvers = offering, resolvers
	return one("network", c.networkReply(n)), nil
}

// reserveAllBut keeps instances to a part of the subnet. The whole subnet ends a reservation, and "" changes nothing.
func (n *network) reserveAllBut(cidr string) error {
	part, _ := netip.ParsePrefix(cidr)
	whole := cmp.Or(n.whole, n.ip4.prefix)
	switch {
	case cidr == "":
		return nil
	case n.offering.guestType != guestIsolated:
		return invalid("Can only allow IP Reservation in networks with guest type Isolated")
	case !within(part, whole):
		return invalid("Invalid value of Guest VM CIDR. For IP Reservation, Guest VM CIDR  should be a subset of "+
			"network CIDR : %s", whole)
	}
	for ip := range n.leases {
		if ip.Is4() && !part.Contains(ip) {
			return invalid("Active IPs like %s exist outside the Guest VM CIDR. Cannot apply reservation ", ip)
		}
	}
	if n.ip4, n.whole = wholeSubnet(part.Masked(), n.ip4.gateway), whole; part == whole {
		n.whole = netip.Prefix{}
	}
	return nil
}

func (n *network) checkOfferingChange(to *networkOffering, forced bool) error {
	switch from := n.offering; {
	case to.Removed:
		return invalid("Unable to find network offering with specified id")
	case to.forVPC && n.vpc == nil:
		return invalid("Can't update as the new offering is a vpc offering ")
	case !to.forVPC && n.vpc != nil:
		return invalid("Provider of type VirtualRouter is not supported for network offerings that can be used in VPC")
	case to.guestType != from.guestType || to.specifyVLAN != from.specifyVLAN:
		return invalid("Can't upgrade from network offering %s to %s; check logs for more information", from.ID, to.ID)
	case !forced && !offersAll(to.services, from.services):
		return internal("The new offering:%s will remove services along with all the related configuration currently "+
			"in use. will not proceed with the network update.set forced parameter to true for forcing an "+
			"update.", to.name)
	}
	return nil
}

func deleteNetwork(c *call, p struct {
	Network *network `param:"id,required"`
}) (work, error) {
	n := p.Network
	if n.Removed {
		return work{}, invalid("Network ID=%d doesn't exist", n.Num)
	}
	return work{InstanceType: "Network", InstanceID: n.ID, Run: func() (reply, error) {
		if err := c.checkAccess(n.account); err != nil {
			return reply{}, err
		}
		if g := first(c, func(g *privateGateway) bool { return g.associated == n }); g != nil {
			return reply{}, invalid("Cannot delete network %s which is associated to another network %s", n.ID, g.ID)
		}
		if n.Removed || c.networkInUse(n) {
			return reply{}, failure(codeInternal, "Failed to delete network")
		}
		c.removeNetwork(n)
		return success, nil
	}}, nil
}

// An ipRange is the row behind the addresses of a network that was given its range.
type ipRange struct {
	record
	// added is set for a range that createVlanIpRange made. A public one has no network.
	added   *publicVLAN
	network *network
	// hasIPv6Range is false where instances make their own IPv6 addresses.
	hasIPv6Range bool
}

func updateVlanIPRange(c *call, p struct {
	rangeParams
	rangeAddressParams
}) (reply, error) {
	r, n := p.Range, p.Range.network
	if r.added != nil {
		err := c.updateAddedRange(r.added, p.rangeAddressParams)
		return one("vlan", r.reply()), err
	}
	ends6 := p.StartIPv6 != "" || p.EndIPv6 != ""
	switch {
	case ends6 && !n.ip6.prefix.IsValid():
		return reply{}, invalid("IPv6 is not support in this IP range.")
	case ends6 && !r.hasIPv6Range && (p.StartIPv6 == "" || p.EndIPv6 == ""):
		return reply{}, invalid("Invalid IPv6 range %s-%s", cmp.Or(p.StartIPv6, "null"), cmp.Or(p.EndIPv6, "null"))
	}
	if err := n.moveRange(&n.ip4, p.StartIP, p.EndIP); err != nil {
		return reply{}, err
	}
	if err := n.moveRange(&n.ip6, p.StartIPv6, p.EndIPv6); err != nil {
		return reply{}, err
	}
	r.hasIPv6Range = r.hasIPv6Range || ends6
	return one("vlan", r.reply()), nil
}

// moveRange changes the addresses that instances may get. An end that is "" stays.
func (n *network) moveRange(b *subnet, start, end string) error {
	if start == "" && end == "" {
		return nil
	}
	moved := *b
	moved.first, _ = netip.ParseAddr(cmp.Or(start, b.first.String()))
	moved.last, _ = netip.ParseAddr(cmp.Or(end, b.last.String()))
	switch {
	case !b.prefix.Contains(moved.first):
		return invalid("The start address of the IP range is not in the CIDR subnet.")
	case !b.prefix.Contains(moved.last):
		return invalid("The end address of the IP range is not in the CIDR subnet.")
	case moved.last.Less(moved.first):
		return invalid("The start IP address must have a lower value than the end IP address.")
	case b.gateway.Is4() && !b.gateway.Less(moved.first) && !moved.last.Less(b.gateway):
		return invalid("The gateway shouldn't overlap the new start/end ip addresses")
	}
	var used []netip.Addr
	for ip, leased := range n.leases {
		if leased && b.prefix.Contains(ip) {
			used = append(used, ip)
		}
	}
	slices.SortFunc(used, netip.Addr.Compare)
	if slices.ContainsFunc(used, func(ip netip.Addr) bool { return !moved.inRange(ip) }) {
		return invalid("The start IP address must be less than or equal to %s which is already in use. The end IP "+
			"address must be greater than or equal to %s which is already in use. There are %d IPs already allocated "+
			"in this range.", used[0], used[len(used)-1], len(used))
	}
	*b = moved
	return nil
}
