package simulator

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// An internal load balancer is an [addressRule] without a public address, and has its members in the same way.
var internalBalancerFamily = family{commands: []command{
	asyncCommand("createLoadBalancer", anyone, createInternalBalancer),
	syncCommand("listLoadBalancers", anyone, listInternalBalancers),
	jobCommand("deleteLoadBalancer", anyone, deleteInternalBalancer),
}}

type internalBalancerReply struct {
	ID              string                `json:"id"`
	Name            string                `json:"name"`
	Description     *string               `json:"description,omitempty"`
	Algorithm       string                `json:"algorithm"`
	NetworkID       string                `json:"networkid"`
	SourceIP        string                `json:"sourceipaddress"`
	SourceNetworkID string                `json:"sourceipaddressnetworkid"`
	Rules           []internalPortsReply  `json:"loadbalancerrule"`
	Members         []internalMemberReply `json:"loadbalancerinstance"`
	Tags            []tagReply            `json:"tags"`
	Display         bool                  `json:"fordisplay,omitempty"`
	ownerFields
}

type internalPortsReply struct {
	SourcePort   int    `json:"sourceport"`
	InstancePort int    `json:"instanceport"`
	State        string `json:"state"`
}

type internalMemberReply struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	IPAddress string `json:"ipaddress"`
}

func (c *call) internalBalancerReply(r *addressRule) internalBalancerReply {
	return internalBalancerReply{
		ID: r.ID, Name: r.name, Description: r.description, Algorithm: r.algorithm, NetworkID: r.network.ID,
		SourceIP: r.internalIP.String(), SourceNetworkID: r.network.ID,
		Rules: []internalPortsReply{{r.ports.start, r.private.start, r.state()}},
		Members: each(r.members, func(m guestTarget) internalMemberReply {
			return internalMemberReply{m.vm.ID, m.vm.instanceName(), m.ip.String()}
		}),
		Tags: tagReplies("LoadBalancer", r), Display: c.isRoot(), ownerFields: r.ownerFields(),
	}
}

func (s *Server) internalBalancersOn(n *network, ip netip.Addr) []*addressRule {
	return where(s, func(r *addressRule) bool { return r.network == n && r.internalIP.IsValid() && r.internalIP == ip })
}

func createInternalBalancer(c *call, p struct {
	Network                  *network `param:"networkid,required"`
	SourceNetwork            *network `param:"sourceipaddressnetworkid,required"`
	Name, Algorithm, Scheme  string   `param:",required"`
	SourcePort, InstancePort int      `param:",required"`
	Description              *string  `param:",max=4096"`
	SourceIPAddress          string
}) (work, error) {
	n := p.Network
	if n.Removed || p.SourceNetwork.Removed {
		return work{}, invalid("Can't find guest network by id")
	}
	r := &addressRule{
		owner: n.owner, purpose: purposeBalancer, protocol: "tcp", network: n,
		ports: &portSpan{p.SourcePort, p.SourcePort}, private: portSpan{p.InstancePort, p.InstancePort},
		balancer: balancer{name: p.Name, algorithm: p.Algorithm, description: p.Description},
	}
	r.internalIP, _ = netip.ParseAddr(p.SourceIPAddress)
	sharing := c.internalBalancersOn(n, r.internalIP)
	switch err := cmp.Or(c.checkAccess(n.account), r.ports.check("sourcePort"), r.private.check("instancePort")); {
	case err != nil:
		return work{}, err
	case !sameName(p.Scheme, "Internal"):
		return work{}, invalid("Invalid value for scheme. Supported value is Internal")
	case !n.offering.offers("Lb"):
		return work{}, invalid("LB service is not supported in specified network id")
	case !n.offering.internalLB:
		return work{}, invalid("Scheme Internal is not supported by the network offering %s", n.offering)
	case !slices.Contains([]string{"roundrobin", "leastconn", "source"}, strings.ToLower(p.Algorithm)):
		return work{}, invalid("Invalid algorithm: %s", p.Algorithm)
	case r.internalIP.IsValid() && !p.SourceNetwork.ip4.prefix.Contains(r.internalIP):
		return work{}, invalid("The requested IP is not in the network's CIDR subnet.")
	}
	for _, old := range sharing {
		// This release compares two boxed row numbers, which are never the same object for a guest network.
		if c.AtLeast("4.23") {
			return work{}, failure(codeRuleConflict, "New rule is for a different network than what's specified in "+
				"rule %s", old.ID)
		}
		if err := r.conflictWith(old); err != nil {
			return work{}, err
		}
	}
	if len(sharing) == 0 {
		address, err := p.SourceNetwork.allocateIP(p.SourceIPAddress)
		if err != nil {
			return work{}, err
		}
		r.internalIP = netip.MustParseAddr(address)
	}
	insert(c, r)
	return work{
		ID: r.ID, InstanceType: "LoadBalancerRule", Abort: func() { c.removeInternalBalancer(r) },
		Run: func() (reply, error) { return one("loadbalancer", c.internalBalancerReply(r)), nil },
	}, nil
}

func listInternalBalancers(c *call, p struct {
	scopeParams
	ID      *addressRule
	Network *network `param:"networkid"`
	Name    *string
	Keyword string
	Tags    paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(r *addressRule) bool {
		return r.internalIP.IsValid() && visible(r.account) && is(p.Network, r.network) && nameIs(p.Name, r.name) &&
			keyword(r.name, valueOr(r.description, "")) && r.hasAnyTag(p.Tags)
	})
	return page(c, "loadbalancer", rows, c.internalBalancerReply), nil
}

// removeInternalBalancer frees the address with the last load balancer that has it.
func (s *Server) removeInternalBalancer(r *addressRule) {
	if s.removeAddressRule(r); len(s.internalBalancersOn(r.network, r.internalIP)) == 0 {
		r.network.releaseIP(r.internalIP.String())
	}
}

func deleteInternalBalancer(c *call, p ruleID) (reply, error) {
	if err := c.checkBalancer(p.Rule); err != nil {
		return reply{}, err
	}
	c.removeInternalBalancer(p.Rule)
	return success, nil
}
