package simulator

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"
)

// A publicIP keeps its ID for ever. While nobody holds it, it is a removed row.
type publicIP struct {
	record
	tagged
	owner
	vlan    *publicVLAN
	address netip.Addr
	// since is when it was last allocated or released.
	since time.Time
	// allocating is true until the job that associates it has run.
	allocating bool
	sourceNAT  bool
	// network is nil on a VPC's address that has no rule.
	network   *network
	vpc       *vpc
	staticNAT guestTarget
	// portable is the range of a portable address.
	portable *portableRange
	// systemVM holds an address that is otherwise like a free one. Lists show it as the system account's.
	systemVM *systemVM
}

// A guestTarget is the address of an instance that traffic is sent to. The zero value is none.
type guestTarget struct {
	vm *instance
	ip netip.Addr
}

func (ip *publicIP) String() string {
	return fmt.Sprintf(`IPAddress {"address":%q,"dataCenterId":%d,"id":%d,"uuid":%q}`, ip.address, ip.vlan.zone.Num,
		ip.Num, ip.ID)
}

func (ip *publicIP) ready() bool { return !ip.Removed && !ip.allocating }

func (ip *publicIP) isFree() bool { return ip.Removed && ip.portable == nil && ip.systemVM == nil }

func seedPublicIPs(s *Server) {
	for _, z := range all[*zone](s) {
		s.addRange(&publicVLAN{
			zone: z, networkID: z.publicNetworkID, physicalNetworkID: z.guestNetwork.ID, vlan: "vlan://50",
			gateway: "192.168.2.1", netmask: "255.255.255.0", span: spanOf("192.168.2.2", "192.168.2.200"),
		})
	}
}

// allocatePublicIP takes the requested address, or with "" any free one. The caller sets its network or VPC.
func (s *Server) allocatePublicIP(o owner, z *zone, requested string) (*publicIP, error) {
	if err := s.checkLimits(o.account, amounts{resourcePublicIP: 1}); err != nil {
		return nil, err
	}
	free := withRemoved(s, func(ip *publicIP) bool {
		return ip.isFree() && ip.vlan.zone == z && ip.vlan.serves(o.account) &&
			(requested == "" || requested == ip.address.String())
	})
	if len(free) == 0 {
		return nil, failure(codeInsufficientCapacity, "Insufficient address capacity")
	}
	ip := free[0] // So what was just released is often the next to be handed out.
	ip.Removed, ip.owner, ip.since = false, o, s.Now()
	return ip, nil
}

// releasePublicIP frees an address and deletes its rules.
func (s *Server) releasePublicIP(ip *publicIP) {
	s.eraseRemoteAccess(ip)
	for _, r := range s.rulesOn(ip) {
		s.removeAddressRule(r)
	}
	*ip = publicIP{record: ip.record, vlan: ip.vlan, address: ip.address, since: s.Now(), portable: ip.portable}
	ip.Removed = true
}

// detachPublicIPs releases the addresses of a network or a VPC that goes. Portable ones stay with their owner.
func (s *Server) detachPublicIPs(match func(*publicIP) bool) {
	for _, ip := range where(s, match) {
		if ip.portable == nil {
			s.releasePublicIP(ip)
		} else {
			ip.network, ip.vpc = nil, nil
		}
	}
}

// sourceNATOf returns the source NAT address of a network outside a VPC, or nil.
func (s *Server) sourceNATOf(n *network) *publicIP {
	return first(s, func(ip *publicIP) bool { return ip.sourceNAT && ip.network == n })
}

// sourceNATOfVPC returns the VPC's source NAT address, or nil.
func (s *Server) sourceNATOfVPC(v *vpc) *publicIP {
	return first(s, func(ip *publicIP) bool { return ip.sourceNAT && ip.vpc == v })
}

func (s *Server) provideSourceNAT(n *network) error {
	if n.vpc != nil || !n.offering.offers("SourceNat") || s.sourceNATOf(n) != nil {
		return nil
	}
	ip, err := s.allocatePublicIP(n.owner, n.zone, "")
	if err == nil {
		ip.network, ip.sourceNAT = n, true
	}
	return err
}

func (s *Server) provideVPCSourceNAT(v *vpc) error {
	if s.sourceNATOfVPC(v) != nil {
		return nil
	}
	ip, err := s.allocatePublicIP(v.owner, v.zone, "")
	if err == nil {
		ip.vpc, ip.sourceNAT = v, true
	}
	return err
}

// releaseNetworkAddresses deletes a network's rules and frees its addresses. A tier's addresses stay with the VPC.
func (s *Server) releaseNetworkAddresses(n *network) {
	for _, r := range where(s, func(r *addressRule) bool { return r.network == n }) {
		s.removeAddressRule(r)
	}
	s.detachPublicIPs(func(ip *publicIP) bool { return ip.network == n && ip.vpc == nil })
}

// leaveTierIfIdle detaches a VPC's address from its tier once nothing uses it.
func (s *Server) leaveTierIfIdle(ip *publicIP) {
	if ip.vpc != nil && ip.staticNAT.vm == nil && len(s.rulesOn(ip)) == 0 {
		ip.network = nil
	}
}

// endStaticNAT switches static NAT off, which takes the address's firewall rules with it.
func (s *Server) endStaticNAT(ip *publicIP) {
	for _, r := range s.rulesOn(ip) {
		s.removeAddressRule(r)
	}
	ip.staticNAT = guestTarget{}
	s.leaveTierIfIdle(ip)
}

// dropRulesTo removes the static NAT, port forwards and load balancer memberships of an instance that is expunged.
func (s *Server) dropRulesTo(vm *instance) {
	for _, ip := range where(s, func(ip *publicIP) bool { return ip.staticNAT.vm == vm }) {
		s.endStaticNAT(ip)
	}
	for _, r := range all[*addressRule](s) {
		r.members = slices.DeleteFunc(r.members, func(m guestTarget) bool { return m.vm == vm })
		if r.target.vm == vm {
			s.removeAddressRule(r)
		}
	}
}

// hasRulesTo reports whether static NAT, a port forward or a load balancer sends traffic to that address of the
// instance.
func (s *Server) hasRulesTo(vm *instance, guestIP netip.Addr) bool {
	target := guestTarget{vm, guestIP}
	return first(s, func(ip *publicIP) bool { return ip.staticNAT == target }) != nil ||
		first(s, func(r *addressRule) bool { return r.target == target || slices.Contains(r.members, target) }) != nil
}

// ruleNetwork returns the network in which a rule on the address works: its own, or for an idle one of a VPC the tier
// named.
func (ip *publicIP) ruleNetwork(named *network, service string) (*network, error) {
	n := cmp.Or(ip.network, named)
	switch {
	case ip.Removed || n == nil:
		return nil, invalid("Unable to create rule for the ipAddress id=%d as ip is not associated with any network "+
			"and no networkId is passed in", ip.Num)
	case n.Removed, ip.network == nil && (ip.vpc == nil || n.vpc != ip.vpc):
		return nil, invalid("Ip address %s is not assigned to the network", ip)
	case !n.offering.offers(service):
		return nil, invalid("There is no new provider for IP %s of service %s!", ip.address, service)
	}
	return n, nil
}
