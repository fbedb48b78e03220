package simulator

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

var ipv6FirewallFamily = family{
	commands: []command{
		asyncCommand("createIpv6FirewallRule", anyone, createIPv6FirewallRule),
		asyncCommand("deleteIpv6FirewallRule", anyone, deleteIPv6FirewallRule),
		syncCommand("listIpv6FirewallRules", anyone, listIPv6FirewallRules),
	},
}

// An ipv6Rule conflicts with no other rule, not even with an equal one. It outlives its network.
type ipv6Rule struct {
	record
	network *network
	// fields is the rule as it is reported, without its state.
	fields  firewallRuleReply
	pending bool
}

func (c *call) ipv6RuleReply(r *ipv6Rule) firewallRuleReply {
	out := r.fields
	out.ID, out.State, out.ForDisplay, out.Tags = r.ID, "Active", c.isRoot(), []tagReply{}
	if r.pending {
		out.State = "Add"
	}
	return out
}

func checkIPv6CIDRs(label string, cidrs []string) error {
	for _, cidr := range cidrs {
		if prefix, err := netip.ParsePrefix(cidr); err != nil || !prefix.Addr().Is6() {
			return invalid("Invalid %s IPv6 CIDR: %s", label, cidr)
		}
	}
	return nil
}

// createIPv6FirewallRule does not ask whether the network has IPv6.
func createIPv6FirewallRule(c *call, p struct {
	Network *network `param:"networkid,required"`
	firewallParams
	DestCIDRList []string
	TrafficType  string
}) (work, error) {
	n, direction, protocols := p.Network, "Ingress", []string{"tcp", "udp", "icmp"}
	if strings.EqualFold(p.TrafficType, "egress") {
		direction, protocols = "Egress", append(protocols, "all")
	}
	switch {
	case n.Removed:
		return work{}, internal("Can't create rule as network is null")
	case !n.offering.offers("Firewall"):
		return work{}, invalid("Service Firewall is not supported in the network %s", n.ID)
	case !slices.Contains(protocols, strings.ToLower(p.Protocol)):
		return work{}, invalid("Protocol %s is not supported in zone", p.Protocol)
	}
	err := cmp.Or(checkIPv6CIDRs("source", p.CIDRList), checkIPv6CIDRs("destination", p.DestCIDRList))
	if err = cmp.Or(err, c.checkAccess(n.account)); err != nil {
		return work{}, err
	}
	checked, err := p.rule(n, protocols...)
	if err != nil {
		return work{}, err
	}
	r := insert(c, &ipv6Rule{network: n, pending: true, fields: firewallRuleReply{
		Protocol: checked.protocol, StartPort: p.StartPort, EndPort: cmp.Or(p.EndPort, p.StartPort), NetworkID: n.ID,
		CIDRList: cmp.Or(sortedCIDRs(p.CIDRList), "::/0"), DestCIDRList: cmp.Or(sortedCIDRs(p.DestCIDRList), "::/0"),
		ICMPType: checked.icmpType, ICMPCode: checked.icmpCode, TrafficType: direction,
	}})
	takeBack := func() { r.Removed = true }
	return work{ID: r.ID, InstanceType: "Network", InstanceID: n.ID, Abort: takeBack, Run: func() (reply, error) {
		if c.routerStarting(n) {
			takeBack()
			return reply{}, internal("Failed to create IPv6 firewall rule")
		}
		r.pending = false
		return one("firewallrule", c.ipv6RuleReply(r)), nil
	}}, nil
}

func deleteIPv6FirewallRule(c *call, p struct {
	Rule *ipv6Rule `param:"id,required"`
}) (work, error) {
	r := p.Rule
	return work{Run: func() (reply, error) {
		if r.Removed {
			return reply{}, invalid("Unable to find IPv6 firewall rule with id %d", r.Num)
		}
		if err := c.checkAccess(r.network.account); err != nil {
			return reply{}, err
		}
		if c.routerStarting(r.network) {
			return reply{}, internal("Failed to delete IPv6 firewall rule")
		}
		r.Removed = true
		return success, nil
	}}, nil
}

func listIPv6FirewallRules(c *call, p struct {
	scopeParams
	ID      *ipv6Rule
	Network *network `param:"networkid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(r *ipv6Rule) bool { return visible(r.network.account) && is(p.Network, r.network) })
	slices.Reverse(rows)
	return page(c, "firewallrule", rows, c.ipv6RuleReply), nil
}
