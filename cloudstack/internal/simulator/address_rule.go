package simulator

import (
	"fmt"
	"net/netip"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// Values of a rule's purpose.
const (
	purposeFirewall = "Firewall"
	purposeForward  = "PortForwarding"
	purposeBalancer = "LoadBalancing"
)

const everywhere = "0.0.0.0/0"

// A portSpan is a range of ports, both ends included.
type portSpan struct{ start, end int }

// An addressRule is a firewall rule, an egress rule, a port forward or a load balancer rule, which share one table.
type addressRule struct {
	record
	tagged
	owner
	purpose, protocol string
	// ip is nil on an egress rule and on an internal load balancer.
	ip      *publicIP
	network *network
	// ports are the public ones. They are nil on a firewall rule for all ports.
	ports *portSpan
	cidrs []string
	// pending is true until the rule has reached the router.
	pending bool
	// revoked is true once a deletion has failed to reach the router, which goes on applying the rule.
	revoked bool

	// A firewall rule's own fields. openedFor is the rule whose openfirewall made it.
	icmpType, icmpCode *int
	// loneEndPort was sent without a start port. It comes back, and means nothing.
	loneEndPort  *int
	destinations []string
	openedFor    *addressRule

	// private is set on port forwards and load balancer rules, target on the former.
	private portSpan
	target  guestTarget

	balancer
}

// balancer holds a load balancer rule's own fields.
type balancer struct {
	name, algorithm                   string
	description, lbProtocol, cidrText *string
	members                           []guestTarget
	certificate                       *sslCertificate
	// internalIP is the private address of an internal load balancer, which has no public one.
	internalIP netip.Addr
}

func (r *addressRule) state() string {
	if r.revoked {
		return "Deleting"
	}
	if r.pending || r.purpose == purposeBalancer &&
		!slices.ContainsFunc(r.members, func(m guestTarget) bool { return m.vm.state == instanceRunning }) {
		return "Add"
	}
	return "Active"
}

func (r *addressRule) String() string {
	return fmt.Sprintf(`FirewallRule {"id":%d,"networkId":%d,"purpose":%q,"state":%q,"uuid":%q}`,
		r.Num, r.network.Num, r.purpose, r.state(), r.ID)
}

// rulesOn returns the address's rules of every purpose, oldest first.
func (s *Server) rulesOn(ip *publicIP) []*addressRule {
	return where(s, func(r *addressRule) bool { return r.ip == ip })
}

// addAddressRule stores a rule unless it conflicts with another. The rule takes the owner of its address or network.
func (s *Server) addAddressRule(r *addressRule) error {
	for _, old := range where(s,
		func(old *addressRule) bool { return old.ip == r.ip && (r.ip != nil || old.network == r.network) }) {
		if err := r.conflictWith(old); err != nil {
			return err
		}
	}
	r.owner = r.network.owner
	if r.ip != nil {
		r.owner, r.ip.network = r.ip.owner, r.network
	}
	insert(s, r)
	return nil
}

// addFirewallRule opens TCP ports of an address to everyone.
func (s *Server) addFirewallRule(ip *publicIP, start, end int) error {
	r := &addressRule{
		purpose: purposeFirewall, protocol: "tcp", ip: ip, network: ip.network, ports: &portSpan{start, end},
		cidrs: []string{everywhere},
	}
	return s.addAddressRule(r)
}

// addPortForward forwards one TCP port, without opening the firewall.
func (s *Server) addPortForward(ip *publicIP, n *network, public, private int, to guestTarget) error {
	r := &addressRule{
		purpose: purposeForward, protocol: "tcp", ip: ip, network: n, ports: &portSpan{public, public},
		private: portSpan{private, private}, target: to,
	}
	return s.addAddressRule(r)
}

// addLoadBalancer balances one TCP port round-robin, without opening the firewall.
func (s *Server) addLoadBalancer(
	ip *publicIP, n *network, name string, port int, members []guestTarget,
) (*addressRule, error) {
	r := &addressRule{
		purpose: purposeBalancer, protocol: "tcp", ip: ip, network: n, ports: &portSpan{port, port},
		private:  portSpan{port, port},
		balancer: balancer{name: name, algorithm: "roundrobin", lbProtocol: new("tcp"), members: members},
	}
	return r, s.addAddressRule(r)
}

// removeAddressRule deletes a rule and the firewall rule that was opened for it.
func (s *Server) removeAddressRule(r *addressRule) {
	for _, gone := range where(s, func(other *addressRule) bool { return other == r || other.openedFor == r }) {
		gone.Removed, gone.tags = true, nil
		if gone.purpose != purposeBalancer && !s.AtLeast("4.23") {
			erase(s, gone)
		}
	}
	if r.ip != nil {
		s.leaveTierIfIdle(r.ip)
	}
}

// pushRules stands for sending the router all rules of r's parent and purpose, which finishes failed deletions.
func (s *Server) pushRules(r *addressRule) {
	for _, revoked := range where(s, func(old *addressRule) bool {
		return old.revoked && old.ip == r.ip && old.network == r.network && old.purpose == r.purpose
	}) {
		s.removeAddressRule(revoked)
	}
}

func ruleConflict(format string, args ...any) error {
	const causeConflict = 4360
	return &engine.Error{Code: codeRuleConflict, Cause: causeConflict, Text: fmt.Sprintf(format, args...)}
}

// conflictWith compares a new rule with an older one of the same address or network.
func (r *addressRule) conflictWith(old *addressRule) error {
	if old.revoked {
		return nil
	}
	if r.purpose == old.purpose && r.purpose != purposeBalancer {
		if r.protocol != old.protocol || !shareCIDR(r.cidrs, old.cidrs) ||
			!shareCIDR(r.destinations, old.destinations) {
			return nil
		}
	} else if r.purpose == purposeFirewall || old.purpose == purposeFirewall {
		return nil
	}
	switch {
	case r.protocol == "icmp":
		if *r.icmpType == *old.icmpType && *r.icmpCode == *old.icmpCode {
			return invalid("New rule conflicts with existing rule: %s", old)
		}
	case r.ports == nil && old.ports == nil:
		return ruleConflict("There is already a firewall rule specified with protocol = %s and no ports", r.protocol)
	case r.ports != nil && old.ports != nil && r.ports.start <= old.ports.end && old.ports.start <= r.ports.end:
		return ruleConflict("The range specified, %d-%d, conflicts with rule %s which has %d-%d",
			r.ports.start, r.ports.end, old, old.ports.start, old.ports.end)
	}
	return nil
}

// shareCIDR compares CIDRs as text. Two empty lists count as sharing one.
func shareCIDR(a, b []string) bool {
	return len(a)+len(b) == 0 || slices.ContainsFunc(a, func(cidr string) bool { return slices.Contains(b, cidr) })
}
