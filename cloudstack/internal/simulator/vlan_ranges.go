package simulator

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

var vlanRangeFamily = family{commands: []command{
	syncCommand("listVlanIpRanges", rootAdmin, listVlanIPRanges),
	syncCommand("createVlanIpRange", rootAdmin, createVlanIPRange),
	syncCommand("updateVlanIpRange", rootAdmin, updateVlanIPRange),
	syncCommand("deleteVlanIpRange", rootAdmin, deleteVlanIPRange),
	syncCommand("dedicatePublicIpRange", rootAdmin, dedicatePublicIPRange),
	syncCommand("releasePublicIpRange", rootAdmin, releasePublicIPRange),
}}

// A publicVLAN is a range that createVlanIpRange made: a zone's public addresses or, if network is set, further ones of
// a shared network, which are not handed out here. It has the ID of its [ipRange].
type publicVLAN struct {
	record
	zone    *zone
	network *network
	// networkID is that of the zone's public network, unless network is set.
	networkID, physicalNetworkID string
	vlan, gateway, netmask       string
	span, span6                  addressSpan
	ip6Gateway, ip6CIDR          string
	forSystemVMs                 bool
	// account or domain is set for a dedicated range.
	account *account
	domain  *domain
}

// vlanURI returns a VLAN as the server stores it.
func vlanURI(vlan string) string {
	if strings.Contains(vlan, "://") {
		return vlan
	}
	return "vlan://" + cmp.Or(vlan, "untagged")
}

// serves reports whether the account may take addresses from the range.
func (v *publicVLAN) serves(a *account) bool {
	return is(v.account, a) && is(v.domain, a.domain)
}

func (v *publicVLAN) reply() ipRangeReply {
	r := ipRangeReply{
		ID: v.ID, ForVirtualNetwork: v.network == nil, ZoneID: v.zone.ID, VLAN: v.vlan, NetworkID: v.networkID,
		StartIP: addressText(v.span.first), EndIP: addressText(v.span.last), ForSystemVMs: v.forSystemVMs,
		StartIPv6: addressText(v.span6.first), EndIPv6: addressText(v.span6.last),
		PhysicalNetworkID: v.physicalNetworkID,
		subnetFields: subnetFields{
			v.gateway, v.netmask, subnet{prefix: prefixOf(v.gateway, v.netmask)}.cidr(), v.ip6Gateway, v.ip6CIDR,
		},
	}
	switch {
	case v.account != nil:
		r.ownerFields = owner{v.account}.ownerFields()
	case v.domain != nil:
		r.ownerFields = ownerFields{DomainID: v.domain.ID, Domain: v.domain.name, DomainPath: v.domain.path()}
	case v.network != nil:
		if r.ownerFields = v.network.ownerFields(); v.network.sharedWith != nil {
			r.Account = "system"
		}
	}
	return r
}

// addRange stores a range and gives each of its public addresses a row.
func (s *Server) addRange(v *publicVLAN) {
	insert(s, &ipRange{record: record{ID: insert(s, v).ID}, network: v.network, added: v})
	s.syncAddresses(v)
}

// syncAddresses makes the rows of a range's addresses follow its ends.
func (s *Server) syncAddresses(v *publicVLAN) {
	have := map[netip.Addr]bool{}
	for _, ip := range withRemoved(s, func(ip *publicIP) bool { return ip.vlan == v && ip.portable == nil }) {
		if have[ip.address] = true; v.Removed || !v.span.holds(ip.address) {
			erase(s, ip)
		}
	}
	for address := v.span.first; !v.Removed && v.network == nil && v.span.holds(address); address = address.Next() {
		if !have[address] {
			insert(s, &publicIP{record: record{Removed: true}, vlan: v, address: address})
		}
	}
}

func (s *Server) removeRange(r *ipRange) {
	r.Removed, r.added.Removed = true, true
	s.syncAddresses(r.added)
}

// takenFrom returns the range's addresses that users and system VMs hold.
func (s *Server) takenFrom(v *publicVLAN) []*publicIP {
	return withRemoved(s, func(ip *publicIP) bool {
		return ip.vlan == v && ip.portable == nil && (!ip.Removed || ip.systemVM != nil)
	})
}

type rangeOwnerParams struct {
	Account string
	Domain  *domain  `param:"domainid"`
	Project *project `param:"projectid"`
}

// resolve returns the account or else the domain that the parameters name. An account without a domain is ignored.
func (p rangeOwnerParams) resolve(s *Server) (*account, *domain, error) {
	switch {
	case p.Project != nil:
		return p.Project.account, nil, nil
	case p.Account == "" || p.Domain == nil:
		return nil, p.Domain, nil
	}
	a := first(s, func(a *account) bool { return a.domain == p.Domain && sameName(a.name, p.Account) })
	if a == nil {
		return nil, nil, invalid("Please specify a valid account.")
	}
	return a, nil, nil
}

func listVlanIPRanges(c *call, p struct {
	rangeOwnerParams
	ID                *ipRange
	Network           *network         `param:"networkid"`
	Zone              *zone            `param:"zoneid"`
	PhysicalNetwork   *physicalNetwork `param:"physicalnetworkid"`
	ForVirtualNetwork *bool
}) (reply, error) {
	a, _, err := p.resolve(c.Server)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(r *ipRange) bool {
		if r.network != nil && r.network.Removed {
			return false
		}
		// The filter by domain holds beside an account too, and then matches nothing.
		v, fields := cmp.Or(r.added, &publicVLAN{}), r.reply()
		return is(p.Network, r.network) && is(a, v.account) && is(p.Domain, v.domain) &&
			(p.Zone == nil || p.Zone.ID == fields.ZoneID) && equals(p.ForVirtualNetwork, fields.ForVirtualNetwork) &&
			(p.PhysicalNetwork == nil || p.PhysicalNetwork.ID == fields.PhysicalNetworkID)
	})
	return page(c, "vlaniprange", rows, (*ipRange).reply), nil
}

type rangeAddressParams struct {
	Gateway, Netmask, StartIP, EndIP, IP6Gateway, IP6CIDR, StartIPv6, EndIPv6 string
	ForSystemVMs                                                              *bool
}

func createVlanIPRange(c *call, p struct {
	rangeOwnerParams
	rangeAddressParams
	Zone              *zone            `param:"zoneid"`
	Network           *network         `param:"networkid"`
	PhysicalNetwork   *physicalNetwork `param:"physicalnetworkid"`
	ForVirtualNetwork *bool
	VLAN              string
}) (reply, error) {
	v := &publicVLAN{
		zone: p.Zone, network: p.Network, vlan: vlanURI(p.VLAN), gateway: p.Gateway, netmask: p.Netmask,
		span: spanOf(p.StartIP, cmp.Or(p.EndIP, p.StartIP)), span6: spanOf(p.StartIPv6, cmp.Or(p.EndIPv6, p.StartIPv6)),
		ip6Gateway: p.IP6Gateway, ip6CIDR: p.IP6CIDR, forSystemVMs: valueOr(p.ForSystemVMs, false),
	}
	var err error
	switch public := valueOr(p.ForVirtualNetwork, true); {
	case p.StartIP == "" && p.IP6CIDR == "":
		err = invalid("StartIP or IPv6 CIDR is missing in the parameters!")
	case public && p.Network != nil:
		err = invalid("Can't find Public network %s", p.Network)
	case public:
		err = c.placePublicRange(v, p.PhysicalNetwork)
	case p.Network == nil || p.Network.Removed || p.Network.offering.guestType != guestShared:
		err = invalid("Physical Network Id is null, please provide the Network id for Direct vlan creation ")
	default:
		n := p.Network
		v.zone, v.networkID, v.physicalNetworkID, v.vlan = n.zone, n.ID, n.zone.guestNetwork.ID, n.vlan
		v.gateway, v.netmask = cmp.Or(v.gateway, n.ip4.gatewayText()), cmp.Or(v.netmask, n.netmask())
	}
	if err == nil && p.StartIP != "" {
		err = c.checkNewRange(v)
	}
	if err == nil {
		v.account, v.domain, err = p.resolve(c.Server)
	}
	if err != nil {
		return reply{}, err
	}
	c.addRange(v)
	return one("vlan", v.reply()), nil
}

func (s *Server) placePublicRange(v *publicVLAN, physical *physicalNetwork) error {
	if v.zone == nil || v.zone.Removed {
		return invalid("Unable to find zone by id null")
	}
	if physical == nil {
		traffic := s.trafficIn(v.zone, trafficPublic)
		if traffic == nil {
			return noDefaultNetwork(v.zone, trafficPublic)
		}
		physical = traffic.network
	}
	if v.zone.securityGroups && v.zone.networkType != zoneBasic {
		return invalid("Can't add virtual IP range into a zone with security group enabled")
	}
	if number, err := strconv.Atoi(strings.TrimPrefix(v.vlan, "vlan://")); err == nil && physical.hasVLAN(number) {
		return invalid("The VLAN tag %s is already being used for dynamic vlan allocation for the guest network in "+
			"zone %s", v.vlan, v.zone.name)
	}
	v.networkID, v.physicalNetworkID = v.zone.publicNetworkID, physical.ID
	return nil
}

func (s *Server) checkNewRange(v *publicVLAN) error {
	prefix := prefixOf(v.gateway, v.netmask)
	for _, p := range where(s, func(p *pod) bool { return p.zone == v.zone }) {
		if r := p.overlapping(v.span); r != nil {
			return invalid("The Start IP and EndIP address range overlap with private IP :%s:%s", r.StartIP, r.EndIP)
		}
	}
	if v.span.checkIn(prefix) != nil {
		return invalid("Please specify a valid IP range or valid netmask or valid gateway")
	}
	if v.span.holds(addressOf(v.gateway)) {
		return invalid("The gateway ip should not be the part of the ip range being added.")
	}
	for _, other := range where(s, func(other *publicVLAN) bool { return other.zone == v.zone }) {
		switch {
		case !prefixOf(other.gateway, other.netmask).Overlaps(prefix):
		case other.vlan != v.vlan && v.vlan != untagged:
			return invalid("The IP range with tag: %s in zone %s has overlapped with the subnet. Please specify a "+
				"different gateway/netmask.", other.vlan, v.zone.name)
		case other.span.overlaps(v.span):
			return invalid("The IP range already has IPs that overlap with the new range. Please specify a " +
				"different start IP/end IP.")
		}
	}
	return nil
}

func (s *Server) updateAddedRange(v *publicVLAN, p rangeAddressParams) error {
	next, taken := *v, s.takenFrom(v)
	next.gateway, next.netmask = cmp.Or(p.Gateway, v.gateway), cmp.Or(p.Netmask, v.netmask)
	next.span = spanOf(cmp.Or(p.StartIP, addressText(v.span.first)), cmp.Or(p.EndIP, addressText(v.span.last)))
	next.span6 = spanOf(cmp.Or(p.StartIPv6, addressText(v.span6.first)), cmp.Or(p.EndIPv6, addressText(v.span6.last)))
	next.ip6Gateway, next.ip6CIDR = cmp.Or(p.IP6Gateway, v.ip6Gateway), cmp.Or(p.IP6CIDR, v.ip6CIDR)
	assign(&next.forSystemVMs, p.ForSystemVMs)
	lost := slices.IndexFunc(taken, func(ip *publicIP) bool { return !next.span.holds(ip.address) })
	switch {
	case v.gateway == "" && next.span.first.IsValid():
		return invalid("IPv4 is not support in this IP range.")
	case v.ip6CIDR == "" && next.ip6CIDR != "":
		return invalid("IPv6 is not support in this IP range.")
	case next.forSystemVMs != v.forSystemVMs && (v.account != nil || v.domain != nil):
		return invalid("Specified Public IP range has already been dedicated to a domain")
	case len(taken) > 0 && (next.gateway != v.gateway || next.netmask != v.netmask):
		return invalid("Unable to change gateway to %s because some IPs are in use", next.gateway)
	case lost >= 0:
		return invalid("The start IP address must have a lower value than %s which is already in use. The end IP "+
			"must have a higher value.", taken[lost].address)
	}
	if err := next.span.checkIn(prefixOf(next.gateway, next.netmask)); err != nil && v.gateway != "" {
		return err
	}
	*v = next
	s.syncAddresses(v)
	return nil
}

// rangeParams name a range that createVlanIpRange made.
type rangeParams struct {
	Range *ipRange `param:"id,required"`
}

func (p rangeParams) vlan() (*publicVLAN, error) {
	if p.Range.Removed || p.Range.added == nil {
		return nil, invalid("Please specify a valid IP range id.")
	}
	return p.Range.added, nil
}

func deleteVlanIPRange(c *call, p rangeParams) (reply, error) {
	v, err := p.vlan()
	if err != nil {
		return reply{}, err
	}
	taken := c.takenFrom(v)
	if len(taken) > 0 && (v.account == nil || slices.ContainsFunc(taken, c.isBusy)) {
		return reply{}, invalid("%d  Ips are in use. Cannot delete this vlan", len(taken))
	}
	c.removeRange(p.Range)
	return success, nil
}

// isBusy reports whether an address serves more than being held.
func (s *Server) isBusy(ip *publicIP) bool {
	return ip.systemVM != nil || ip.sourceNAT || ip.staticNAT.vm != nil || len(s.rulesOn(ip)) > 0
}

func dedicatePublicIPRange(c *call, p struct {
	rangeParams
	rangeOwnerParams
}) (reply, error) {
	v, err := p.vlan()
	switch {
	case err != nil:
		return reply{}, err
	case p.Domain == nil:
		return reply{}, c.BadParam("missing parameter domainid")
	case v.account != nil || v.domain != nil:
		return reply{}, invalid("Specified Public IP range has already been dedicated")
	case v.forSystemVMs:
		return reply{}, invalid("%s Public IP address in range is dedicated to system vms ", v.span.first)
	}
	if v.account, v.domain, err = p.resolve(c.Server); err != nil {
		return reply{}, err
	}
	return one("vlan", v.reply()), nil
}

func releasePublicIPRange(c *call, p rangeParams) (reply, error) {
	v, err := p.vlan()
	if err != nil {
		return reply{}, err
	}
	if v.account == nil && v.domain == nil {
		return reply{}, invalid("Can't release Public IP range %d as it not dedicated to any domain and any account",
			v.Num)
	}
	for _, ip := range slices.DeleteFunc(c.takenFrom(v), c.isBusy) {
		c.releasePublicIP(ip)
	}
	v.account, v.domain = nil, nil
	return success, nil
}
