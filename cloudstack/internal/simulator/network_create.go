package simulator

import (
	"cmp"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type createNetworkParams struct {
	ownerParams
	resolverParams
	Name                                    string           `param:",required"`
	Zone                                    *zone            `param:"zoneid,required"`
	Offering                                *networkOffering `param:"networkofferingid,required"`
	VPC                                     *vpc             `param:"vpcid"`
	ACL                                     *aclList         `param:"aclid"`
	VLAN                                    string           `param:",admin"`
	BypassVLANOverlapCheck                  bool             `param:",admin"`
	NetworkDomain                           *string
	DisplayText, ACLType                    string
	Gateway, Netmask, StartIP, EndIP        string
	IP6CIDR, IP6Gateway, StartIPv6, EndIPv6 string
}

func createNetwork(c *call, p createNetworkParams) (reply, error) {
	if p.Zone.Removed || p.Offering.Removed || p.Offering.disabled {
		return reply{}, invalid("Unable to find the zone or the network offering by specified id")
	}
	o, err := c.resolveOwner(p.ownerParams)
	if err := cmp.Or(err, c.checkProviders(p.Zone, p.Offering)); err != nil {
		return reply{}, err
	}
	n := &network{
		owner: o, name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), zone: p.Zone, offering: p.Offering,
		state: networkAllocated, vpc: p.VPC, acl: p.ACL, networkDomain: valueOr(p.NetworkDomain, ""),
	}
	for _, step := range []func(*network, createNetworkParams) error{
		c.shareNetwork, c.setIPv4, c.setIPv6, c.joinVPC, c.setVLAN,
	} {
		if err := step(n, p); err != nil {
			return reply{}, err
		}
	}
	n.resolvers, err = resolvers{}.with(p.resolverParams, n, n.offering)
	if err := cmp.Or(err, checkNetworkDomain(p.NetworkDomain),
		c.checkLimits(n.account, amounts{resourceNetwork: 1})); err != nil {
		return reply{}, err
	}
	if n.offering.offers("Dns") {
		if n.sharedWith != nil {
			n.networkDomain = cmp.Or(n.networkDomain, "cs1cloud.internal") // That of the system account.
		}
		n.networkDomain = cmp.Or(n.networkDomain, o.defaultNetworkDomain())
	}
	if n.offering.dualStack {
		if err := c.assignIPv6Subnet(n); err != nil {
			return reply{}, err
		}
	}
	insert(c, n)
	if n.offering.specifyIPRanges && p.StartIP != "" {
		insert(c, &ipRange{network: n, hasIPv6Range: p.StartIPv6 != ""})
	}
	return one("network", c.networkReply(n)), nil
}

// shareNetwork opens a shared network to a domain, unless it is meant for one account.
func (c *call) shareNetwork(n *network, p createNetworkParams) error {
	shared, forDomain := n.offering.guestType == guestShared, sameName(p.ACLType, "Domain")
	switch {
	case forDomain && !shared:
		return invalid("AclType should be Account for network of type %s", n.offering.guestType)
	case shared && n.offering.specifyVLAN && !c.isRoot():
		return invalid("This user can only create an Isolated network, a L2 network or a Shared network with " +
			"specifyVlan=false.")
	case n.offering.specifyVLAN && !c.isRoot():
		return invalid("Only ROOT admin is allowed to specify vlanId or bypass vlan overlap check")
	case forDomain || shared && p.ACLType == "":
		n.owner, n.sharedWith = owner{c.admin}, cmp.Or(p.Domain, c.root)
	}
	return nil
}

func (c *call) setIPv4(n *network, p createNetworkParams) error {
	if p.Gateway == "" || p.Netmask == "" {
		switch {
		case n.offering.guestType == guestShared && p.IP6CIDR == "":
			return invalid("Gateway/netmask are required when creating Shared networks.")
		case n.vpc != nil || n.offering.specifyIPRanges && p.IP6CIDR == "":
			return invalid("StartIp/endIp/gateway/netmask are required when create network of type %s",
				n.offering.guestType)
		case n.offering.guestType == guestIsolated && n.zone.guestCIDR == "":
			return internal("Can't design network %s; guest CIDR is not configured per zone %s", n, n.zone)
		case n.offering.guestType == guestIsolated:
			prefix := n.zone.guestPrefix()
			n.ip4 = wholeSubnet(prefix, prefix.Addr().Next())
		}
		return nil
	}
	gateway, _ := netip.ParseAddr(p.Gateway)
	bits, size := net.IPMask(net.ParseIP(p.Netmask).To4()).Size()
	prefix := netip.PrefixFrom(gateway, bits).Masked()
	switch limit := int(c.settingInt("network.guest.cidr.limit")); {
	case !gateway.Is4():
		return invalid("Invalid gateway")
	case size == 0:
		return invalid("Invalid netmask")
	case gateway == prefix.Addr() || gateway == lastAddress(prefix):
		return invalid("Invalid gateway IP provided. Either the IP is broadcast or network IP.")
	case bits < limit && !c.isRoot():
		return invalid("Cidr size can't be less than %d", limit)
	case n.offering.guestType == guestIsolated && !isPrivate(prefix):
		return invalid("Virtual Guest Cidr %s is not RFC 1918 or 6598 compliant", prefix)
	}
	n.ip4 = wholeSubnet(prefix, gateway)
	if n.offering.guestType == guestShared && p.StartIP == "" {
		return internal("IPv4 address range needs to be provided")
	}
	if !n.offering.specifyIPRanges {
		return nil
	}
	return n.ip4.limitTo(p.StartIP, p.EndIP)
}

func (c *call) setIPv6(n *network, p createNetworkParams) error {
	if p.IP6CIDR == "" || p.IP6Gateway == "" {
		return nil
	}
	prefix, _ := netip.ParsePrefix(p.IP6CIDR)
	gateway, _ := netip.ParseAddr(p.IP6Gateway)
	switch {
	case !gateway.Is6() || !prefix.Contains(gateway):
		return invalid("ip6Gateway is not in ip6cidr indicated network!")
	case n.offering.guestType != guestShared:
		return invalid("Can only support create IPv6 network with advance shared network!")
	case valueOr(p.IP6DNS1, "") == "":
		return invalid("Can only create IPv6 network if the zone has IPv6 DNS! Please configure the zone IPv6 DNS1 " +
			"and/or IPv6 DNS2.")
	case !n.ip4.prefix.IsValid():
		return invalid("Currently IPv6-only Shared network with Virtual Router provider is not supported.")
	}
	n.ip6 = wholeSubnet(prefix.Masked(), gateway)
	return n.ip6.limitTo(p.StartIPv6, p.EndIPv6)
}

// limitTo narrows what instances may get, if a start is given.
func (b *subnet) limitTo(start, end string) error {
	if start == "" {
		return nil
	}
	b.first, _ = netip.ParseAddr(start)
	b.last, _ = netip.ParseAddr(cmp.Or(end, start))
	switch {
	case !b.prefix.Contains(b.first) || !b.prefix.Contains(b.last):
		return invalid("Please ensure that your start IP and end IP are in the same subnet, as per the netmask of " +
			"the VLAN.")
	case b.last.Less(b.first):
		return invalid("The start IP must have a lower value than the end IP.")
	case b.gateway.Is4() && !b.gateway.Less(b.first) && !b.last.Less(b.gateway):
		return invalid("The gateway ip should not be the part of the ip range being added.")
	}
	return nil
}

func (c *call) joinVPC(n *network, _ createNetworkParams) error {
	v := n.vpc
	switch {
	case v == nil && n.offering.forVPC:
		return invalid("Network offering can be used for VPC networks only")
	case v == nil:
		n.acl = nil
		return nil
	case v.Removed:
		return invalid("Unable to find Enabled VPC ")
	case !n.offering.forVPC:
		return invalid("Network offering can't be used for VPC networks")
	case n.acl != nil && n.acl.vpc != nil && n.acl.vpc != v:
		return invalid("ACL [%s] does not belong to the VPC [%s].", n.acl.ID, v.ID)
	case n.account != v.account && !c.isAdmin():
		return cmp.Or(c.checkAccess(v.account),
			invalid("VPC owner does not have access to account [%s].", n.account.name))
	case n.account != v.account:
		return cmp.Or(c.checkAccess(v.account),
			invalid("Vpc %s owner is different from the network owner %s", v, n.account.name))
	case !within(n.ip4.prefix, v.cidr):
		return invalid("Network cidr %s is not within vpc %s cidr", n.ip4.prefix, v)
	case n.networkDomain != "" && !strings.EqualFold(n.networkDomain, v.networkDomain):
		return invalid("Network domain of the new network should match network domain of vpc %s", v)
	}
	tiers := c.tiers(v)
	if int64(len(tiers)) >= c.settingInt("vpc.max.networks") {
		return internal("Number of networks per VPC cannot surpass [%d].", len(tiers))
	}
	for _, other := range tiers {
		if other.ip4.prefix.Overlaps(n.ip4.prefix) {
			return invalid("Network cidr %s crosses other network cidr %s belonging to the same vpc %s", n.ip4.prefix,
				other, v)
		}
	}
	n.networkDomain = v.networkDomain
	return nil
}

func (c *call) setVLAN(n *network, p createNetworkParams) error {
	vlan := strings.TrimPrefix(p.VLAN, "vlan://")
	number, _ := strconv.Atoi(vlan)
	switch {
	case vlan == "" && n.offering.specifyVLAN:
		return invalid("Vlan has to be specified; corresponding offering says specifyVlan=true")
	case vlan == "":
		return nil
	case !n.offering.specifyVLAN:
		return invalid("Can't specify vlan; corresponding offering says specifyVlan=false")
	case p.BypassVLANOverlapCheck:
	case n.zone.guestNetwork.hasVLAN(number):
		return invalid("The VLAN tag to use for new guest network, %s is already being used for dynamic vlan "+
			"allocation for the guest network in zone %s", vlan, n.zone.name)
	case c.vlanHolder(n.zone, vlan) != nil:
		return invalid(`Network with vlan %s already exists or overlaps with other network vlans in zone `+
			`Zone {"id": "%d", "name": %q, "uuid": %q}`,
			vlan, n.zone.Num, n.zone.name, n.zone.ID)
	}
	n.vlan, n.state = vlan, networkSetup
	return nil
}

func within(inner, outer netip.Prefix) bool {
	return inner.Bits() >= outer.Bits() && outer.Contains(inner.Addr())
}

func isPrivate(prefix netip.Prefix) bool {
	blocks := []string{"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"}
	return slices.ContainsFunc(blocks, func(block string) bool { return within(prefix, netip.MustParsePrefix(block)) })
}

var dnsDomain = regexp.MustCompile(`^(?i)([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)*[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

func checkNetworkDomain(name *string) error {
	if name != nil && (len(*name) > 190 || !dnsDomain.MatchString(*name)) {
		return invalid("Invalid network domain. Total length shouldn't exceed 190 chars. Each domain label must be " +
			"between 1 and 63 characters long, can contain ASCII letters 'a' through 'z', the digits '0' through " +
			`'9', and the hyphen ('-'); can't start or end with "-"`)
	}
	return nil
}

// resolvers are a network's own DNS servers, stored as they were sent. Without any, the zone's apply.
type resolvers struct{ dns1, dns2, ip6DNS1, ip6DNS2 string }

type resolverParams struct{ DNS1, DNS2, IP6DNS1, IP6DNS2 *string }

func (r resolvers) with(p resolverParams, n *network, offering *networkOffering) (resolvers, error) {
	assign(&r.dns1, p.DNS1)
	assign(&r.dns2, p.DNS2)
	assign(&r.ip6DNS1, p.IP6DNS1)
	assign(&r.ip6DNS2, p.IP6DNS2)
	switch {
	case p == resolverParams{}:
	case n.offering.guestType == guestL2:
		return r, invalid("DNS can not be specified L2 networks")
	case n.vpc != nil:
		return r, invalid("DNS can not be specified for a VPC tier")
	case !n.ip6.prefix.IsValid() && !offering.dualStack && r.ip6DNS1+r.ip6DNS2 != "":
		return r, invalid("IPv6 DNS cannot be specified for IPv4 only network")
	case r.dns1 == "" && r.dns2 != "" || r.ip6DNS1 == "" && r.ip6DNS2 != "":
		return r, invalid("Second DNS can be specified only with the first DNS")
	}
	return r, nil
}
