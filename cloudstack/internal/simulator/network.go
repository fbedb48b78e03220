package simulator

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// Values of a network's guest type.
const (
	guestIsolated = "Isolated"
	guestShared   = "Shared"
	guestL2       = "L2"
)

// Values of a network's state. A network with a VLAN of its maker's choice is Setup for good.
const (
	networkAllocated   = "Allocated"
	networkImplemented = "Implemented"
	networkSetup       = "Setup"
)

// networkHooks is how the families that build on networks and VPCs take part in their life. Every field is optional.
type networkHooks struct {
	// inUse reports whether something keeps the network from being deleted, as an instance that is not expunged does.
	inUse func(s *Server, n *network) bool
	// implemented runs when a network gets its router, which outside a VPC needs a source NAT address.
	implemented func(s *Server, n *network) error
	// deleted releases what the network still has, such as public addresses and rules.
	deleted func(s *Server, n *network)
	// vpcStarted runs when a VPC gets its router, which needs a source NAT address.
	vpcStarted func(s *Server, v *vpc) error
	// vpcDeleted releases the VPC's public addresses.
	vpcDeleted func(s *Server, v *vpc)
}

type networkOffering struct {
	record
	name, displayText, guestType string
	// services holds names such as "Dhcp", "UserData", "SourceNat", "Firewall", "Lb" and "NetworkACL".
	services                     []string
	specifyVLAN, specifyIPRanges bool
	conserveMode, forVPC         bool
	// egressAllowed is the default egress policy.
	egressAllowed bool
	required      bool
	// configDrive is set where an ISO, and not the router, gives instances their user data.
	configDrive bool
	// custom is false for the offerings that come with CloudStack.
	custom, disabled, dualStack bool
	// internalLB is set where Lb balances private addresses, and not public ones.
	internalLB, redundant, persistent, autoscaling bool
	tags                                           string
	// rate is nil where the server's default counts.
	rate           *int
	maxConnections int
	offeringSettings
}

func (o *networkOffering) offers(service string) bool { return slices.Contains(o.services, service) }

func (o *networkOffering) scalesInstances() bool {
	return o.autoscaling || o.offers("Lb") && !o.custom && !o.internalLB
}

// A subnet is a network's addresses of one IP version. Its prefix is invalid if it has none.
type subnet struct {
	prefix  netip.Prefix
	gateway netip.Addr
	// first and last bound what instances may get.
	first, last netip.Addr
}

// netmask stays that of the whole subnet while a part is reserved.
func (n *network) netmask() string {
	prefix := cmp.Or(n.whole, n.ip4.prefix)
	if !prefix.IsValid() {
		return ""
	}
	return net.IP(net.CIDRMask(prefix.Bits(), 32)).String()
}

func (b subnet) cidr() string {
	if !b.prefix.IsValid() {
		return ""
	}
	return b.prefix.String()
}

func (b subnet) gatewayText() string { return addressText(b.gateway) }

func (b subnet) inRange(ip netip.Addr) bool {
	return b.prefix.Contains(ip) && ip != b.gateway && !ip.Less(b.first) && !b.last.Less(ip)
}

// addressText renders an address that may be absent.
func addressText(ip netip.Addr) string {
	if !ip.IsValid() {
		return ""
	}
	return ip.String()
}

type network struct {
	record
	tagged
	owner
	name, displayText, networkDomain string
	zone                             *zone
	offering                         *networkOffering
	state, vlan                      string
	ip4, ip6                         subnet
	// whole is the original IPv4 prefix while a part of it is reserved, and ip4 has only the rest.
	whole netip.Prefix
	// vpc and acl are nil outside a VPC, and a tier may lack a list too.
	vpc *vpc
	acl *aclList
	// sharedWith is the domain whose accounts may all use a shared network, or nil if only the owner may.
	sharedWith *domain
	leases     map[netip.Addr]bool
	resolvers  resolvers
}

func (n *network) String() string {
	return fmt.Sprintf(`Network {"id": %d, "name": %q, "uuid": %q, "networkofferingid": %d}`, n.Num, n.name, n.ID,
		n.offering.Num)
}

// usableBy reports whether the account's instances may join the network.
func (n *network) usableBy(a *account) bool {
	return n.account == a || n.sharedWith != nil && n.sharedWith.contains(a.domain)
}

// allocateIP takes the requested IPv4 address, or with "" any free one. On an L2 network it returns "".
func (n *network) allocateIP(requested string) (string, error) {
	if n.offering.guestType == guestL2 {
		return "", nil
	}
	return n.lease(n.ip4, requested)
}

// allocateIPv6 is allocateIP for IPv6. It returns "" on a network without IPv6.
func (n *network) allocateIPv6(requested string) (string, error) { return n.lease(n.ip6, requested) }

func (n *network) lease(from subnet, requested string) (string, error) {
	if !from.prefix.IsValid() {
		return "", nil
	}
	ip, err := netip.ParseAddr(requested)
	if requested == "" {
		// The real server picks at random. Counting down keeps clear of the low addresses that people choose.
		for ip = from.last; n.leases[ip] || ip == from.gateway; {
			ip = ip.Prev()
		}
	} else if err != nil {
		return "", invalid("Invalid IP address %s", requested)
	}
	switch {
	case requested != "" && !from.prefix.Contains(ip):
		return "", internal("Requested IP address %s is not in the network CIDR %s", requested, from.prefix)
	case !from.inRange(ip) || n.leases[ip]:
		return "", failure(codeInsufficientCapacity, "Unable to acquire Guest IP address for network %s", n)
	}
	if n.leases == nil {
		n.leases = map[netip.Addr]bool{}
	}
	n.leases[ip] = true
	return ip.String(), nil
}

// releaseIP frees an address of either version. It accepts "".
func (n *network) releaseIP(address string) {
	if ip, err := netip.ParseAddr(address); err == nil {
		delete(n.leases, ip)
	}
}

// implementNetwork gives an Allocated network its VLAN and router, as the start of its first instance does.
func (s *Server) implementNetwork(n *network) error {
	if n.state != networkAllocated {
		return nil
	}
	vlan := s.freeVLAN(n.zone)
	if vlan == "" {
		return failure(codeInsufficientCapacity, "Unable to allocate vnet as a part of network %s implement", n)
	}
	for _, f := range s.families {
		if f.network.implemented != nil {
			if err := f.network.implemented(s, n); err != nil {
				return err
			}
		}
	}
	n.state, n.vlan = networkImplemented, vlan
	return nil
}

func (s *Server) vlanHolder(z *zone, vlan string) *network {
	return first(s, func(n *network) bool { return n.zone == z && n.vlan == vlan })
}

// addIsolatedNetwork makes a network on the zone's guest CIDR, as the server does for an instance or a cluster that
// names none.
func (s *Server) addIsolatedNetwork(o owner, z *zone, offering *networkOffering, name string) *network {
	prefix := z.guestPrefix()
	return insert(s, &network{
		owner: o, name: name, displayText: name, networkDomain: o.defaultNetworkDomain(), zone: z, offering: offering,
		state: networkAllocated, ip4: wholeSubnet(prefix, prefix.Addr().Next()),
	})
}

func wholeSubnet(prefix netip.Prefix, gateway netip.Addr) subnet {
	return subnet{prefix: prefix, gateway: gateway, first: prefix.Addr().Next(), last: lastAddress(prefix).Prev()}
}

func lastAddress(prefix netip.Prefix) netip.Addr {
	bytes := prefix.Addr().AsSlice()
	for bit := prefix.Bits(); bit < 8*len(bytes); bit++ {
		bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	last, _ := netip.AddrFromSlice(bytes)
	return last
}

func (o owner) defaultNetworkDomain() string {
	if o.account.networkDomain != "" {
		return o.account.networkDomain
	}
	for d := o.account.domain; d != nil; d = d.parent {
		if d.networkDomain != "" {
			return d.networkDomain
		}
	}
	return fmt.Sprintf("cs%xcloud.internal", o.account.Num)
}

// networkInUse reports whether deleteNetwork would fail.
func (s *Server) networkInUse(n *network) bool {
	return slices.ContainsFunc(s.families,
		func(f *family) bool { return f.network.inUse != nil && f.network.inUse(s, n) })
}

// removeNetwork deletes a network without asking whether it is in use.
func (s *Server) removeNetwork(n *network) {
	for _, f := range slices.Backward(s.families) {
		if f.network.deleted != nil {
			f.network.deleted(s, n)
		}
	}
	s.releaseIPv6Subnet(n)
	n.Removed, n.tags = true, nil
}

func (s *Server) networkOfferingNamed(name string) *networkOffering {
	return first(s, func(o *networkOffering) bool { return o.name == name })
}
