package simulator

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type firewallRuleReply struct {
	ID           string     `json:"id"`
	Protocol     string     `json:"protocol"`
	StartPort    *int       `json:"startport,omitempty"`
	EndPort      *int       `json:"endport,omitempty"`
	IPAddressID  string     `json:"ipaddressid,omitempty"`
	NetworkID    string     `json:"networkid"`
	IPAddress    string     `json:"ipaddress,omitempty"`
	State        string     `json:"state"`
	CIDRList     string     `json:"cidrlist"`
	ICMPType     *int       `json:"icmptype,omitempty"`
	ICMPCode     *int       `json:"icmpcode,omitempty"`
	Tags         []tagReply `json:"tags"`
	ForDisplay   bool       `json:"fordisplay,omitempty"`
	DestCIDRList string     `json:"destcidrlist"`
	TrafficType  string     `json:"traffictype"`
}

func (c *call) firewallReply(r *addressRule) firewallRuleReply {
	out := firewallRuleReply{
		ID: r.ID, Protocol: r.protocol, NetworkID: r.network.ID, State: r.state(), CIDRList: sortedCIDRs(r.cidrs),
		ICMPType: r.icmpType, ICMPCode: r.icmpCode, Tags: tagReplies("FirewallRule", r), ForDisplay: c.isRoot(),
		DestCIDRList: sortedCIDRs(r.destinations), TrafficType: "Egress", EndPort: r.loneEndPort,
	}
	if r.ports != nil {
		out.StartPort, out.EndPort = &r.ports.start, &r.ports.end
	}
	if r.ip != nil {
		out.IPAddressID, out.IPAddress, out.TrafficType = r.ip.ID, r.ip.address.String(), "Ingress"
	}
	return out
}

func sortedCIDRs(cidrs []string) string {
	return strings.Join(slices.Sorted(slices.Values(cidrs)), ",")
}

func checkRuleCIDRs(label string, cidrs []string) error {
	for _, cidr := range cidrs {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			return failure(codeInvalid, "%s CIDRs formatting error %s", label, cidr)
		}
	}
	return nil
}

func (p portSpan) check(name string) error {
	switch {
	case p.start < 0 || p.start > 65535:
		return invalid("%s is an invalid value: %d", name, p.start)
	case p.end < 0 || p.end > 65535:
		return invalid("%s range is an invalid value: %d", name, p.end)
	case p.start > p.end:
		return invalid("Start port can't be bigger than end port")
	}
	return nil
}

type firewallParams struct {
	Protocol                               string `param:",required"`
	StartPort, EndPort, ICMPType, ICMPCode *int
	CIDRList                               []string
}

// rule checks what ingress and egress rules have in common.
func (p firewallParams) rule(n *network, protocols ...string) (*addressRule, error) {
	r := &addressRule{purpose: purposeFirewall, protocol: strings.ToLower(p.Protocol), network: n, cidrs: p.CIDRList,
		loneEndPort: p.EndPort}
	if p.StartPort != nil {
		r.ports = &portSpan{*p.StartPort, valueOr(p.EndPort, *p.StartPort)}
		if err := r.ports.check("publicPort"); err != nil {
			return nil, err
		}
	}
	switch {
	case !slices.Contains(protocols, r.protocol):
		return nil, invalid("Protocol %s is not supported in zone %d", p.Protocol, n.zone.Num)
	case r.protocol != "icmp" && (p.ICMPType != nil || p.ICMPCode != nil):
		return nil, invalid("Can specify icmpCode and icmpType for ICMP protocol only")
	case r.protocol == "icmp" && r.ports != nil:
		return nil, invalid("Can't specify start/end port when protocol is ICMP")
	case r.protocol == "all" && r.ports != nil:
		return nil, invalid("Unable to create firewall rule for the network id=[%d] due to: ports must not be "+
			"informed to protocol ALL, "+
			"as it does not require them.", n.Num)
	case r.protocol == "icmp":
		r.icmpType, r.icmpCode = new(valueOr(p.ICMPType, -1)), new(valueOr(p.ICMPCode, -1))
	}
	return r, checkRuleCIDRs("Source", r.cidrs)
}

// unappliedRule holds, by purpose, the error of a job whose new rule the router did not take.
var unappliedRule = map[string]string{
	purposeFirewall: "Failed to create firewall rule",
	purposeForward:  "Failed to apply port forwarding rule",
	purposeBalancer: "Failed to create load balancer rule",
}

// startRule stores a rule and leaves it to the job to push it to the router. A failed job takes the rule back.
func (c *call) startRule(r *addressRule, openFirewall bool, result func() reply) (work, error) {
	if err := c.addAddressRule(r); err != nil {
		return work{}, err
	}
	r.pending = true
	if openFirewall && first(c, func(old *addressRule) bool {
		return old.ip == r.ip && old.purpose == purposeFirewall && old.protocol == r.protocol && old.ports != nil &&
			*old.ports == *r.ports
	}) == nil {
		if err := c.addAddressRule(&addressRule{
			purpose: purposeFirewall, protocol: r.protocol, ip: r.ip, network: r.network, ports: r.ports,
			cidrs: []string{everywhere}, openedFor: r,
		}); err != nil {
			c.removeAddressRule(r)
			return work{}, err
		}
	}
	return work{ID: r.ID, InstanceType: "FirewallRule", Abort: func() { c.removeAddressRule(r) },
		Run: func() (reply, error) {
			if r.Removed {
				return reply{}, internal("Failed to create rule")
			}
			if c.routerStarting(r.network) {
				r.revoked = true // The attempt to take the rule back fails too.
				return reply{}, internal("%s", unappliedRule[r.purpose])
			}
			r.pending = false
			c.pushRules(r)
			return result(), nil
		}}, nil
}

func createFirewallRule(c *call, p struct {
	IP *publicIP `param:"ipaddressid,required"`
	firewallParams
}) (work, error) {
	if p.IP.vpc != nil {
		return work{}, invalid("Firewall service is not supported in VPC %s", p.IP.vpc)
	}
	n, err := c.usableRuleNetwork(p.IP, nil, "Firewall")
	if err != nil {
		return work{}, err
	}
	if len(p.CIDRList) == 0 {
		p.CIDRList = []string{everywhere}
	}
	r, err := p.rule(n, "tcp", "udp", "icmp")
	if err != nil {
		return work{}, err
	}
	r.ip = p.IP
	return c.startRule(r, false, func() reply { return one("firewallrule", c.firewallReply(r)) })
}

func createEgressFirewallRule(c *call, p struct {
	Network *network `param:"networkid,required"`
	firewallParams
	DestCIDRList []string
}) (work, error) {
	n := p.Network
	switch {
	case n.Removed:
		return work{}, invalid("Unable to find network by id")
	case n.vpc != nil:
		return work{}, invalid("Unable to create firewall rule for the network id=[%d] as firewall egress rule "+
			"can be created "+
			"only for non VPC networks.", n.Num)
	case !n.offering.offers("Firewall"):
		return work{}, invalid("Egress firewall rules are not supported for %s  networks", n.offering.guestType)
	case p.CIDRList == nil:
		p.CIDRList = []string{everywhere}
	}
	r, err := p.rule(n, "tcp", "udp", "icmp", "all")
	if err := cmp.Or(err, checkRuleCIDRs("Destination", p.DestCIDRList), c.checkAccess(n.account)); err != nil {
		return work{}, err
	}
	for i, cidr := range r.cidrs {
		if source := netip.MustParsePrefix(cidr); cidr == everywhere {
			r.cidrs[i] = n.ip4.cidr()
		} else if !n.ip4.prefix.Contains(source.Addr()) || source.Bits() < n.ip4.prefix.Bits() {
			return work{}, failure(codeInvalid, "[%s] is not within the guest CIDR [%s]. ", cidr, n.ip4.cidr())
		}
	}
	r.destinations = p.DestCIDRList
	return rewrapped(c.startRule(r, false, func() reply { return one("firewallrule", c.firewallReply(r)) }))
}

// rewrapped is for a command that catches a conflict and throws it again without its cause.
func rewrapped(w work, err error) (work, error) {
	if err != nil && engine.AsError(err).Code == codeRuleConflict {
		return w, failure(codeRuleConflict, "%s", err)
	}
	return w, err
}

type ruleID struct {
	Rule *addressRule `param:"id,required"`
}

// deleteRule returns the job that deletes a rule, or refuses at once with missing if there is none of that purpose.
func (c *call) deleteRule(r *addressRule, purpose string, missing error) (work, error) {
	if r.Removed || r.purpose != purpose {
		return work{}, missing
	}
	return work{InstanceType: "FirewallRule", InstanceID: r.ID, Abort: func() { r.revoked = true },
		Run: func() (reply, error) {
			if r.Removed {
				return reply{}, missing
			}
			if err := c.checkAccess(r.account); err != nil {
				return reply{}, err
			}
			if c.routerStarting(r.network) {
				r.revoked = true
				return reply{}, internal("Failed to delete firewall rule")
			}
			c.removeAddressRule(r)
			c.pushRules(r)
			return success, nil
		}}, nil
}

func deleteFirewallRule(c *call, p ruleID) (work, error) {
	return c.deleteRule(p.Rule, purposeFirewall, invalid("Unable to find firewall rule by ID=%d", p.Rule.Num))
}

func deleteEgressFirewallRule(c *call, p ruleID) (work, error) {
	return c.deleteRule(p.Rule, purposeFirewall, invalid("Unable to find egress firewall rule by id"))
}

type ruleListParams struct {
	scopeParams
	ID      *addressRule
	IP      *publicIP `param:"ipaddressid"`
	Network *network  `param:"networkid"`
	Tags    paramMap
}

// listAddressRules returns the visible rules that match, newest first. noun names them in the error for a free address.
func (c *call) listAddressRules(p ruleListParams, noun string, match func(*addressRule) bool) ([]*addressRule, error) {
	if p.IP != nil {
		if !p.IP.ready() {
			return nil, invalid("Ip address id=%d not ready for %s rules yet", p.IP.Num, noun)
		}
		if err := c.checkAccess(p.IP.account); err != nil {
			return nil, err
		}
	}
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return nil, err
	}
	rows := narrow(c, p.ID, func(r *addressRule) bool {
		return match(r) && is(p.IP, r.ip) && is(p.Network, r.network) && visible(r.account) && r.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	return rows, nil
}

func listFirewallRules(c *call, p ruleListParams) (reply, error) {
	rows, err := c.listAddressRules(p, "firewall", func(r *addressRule) bool {
		return r.purpose == purposeFirewall && r.ip != nil
	})
	return page(c, "firewallrule", rows, c.firewallReply), err
}

func listEgressFirewallRules(c *call, p ruleListParams) (reply, error) {
	rows, err := c.listAddressRules(p, "firewall", func(r *addressRule) bool { return r.ip == nil })
	return page(c, "firewallrule", rows, c.firewallReply), err
}
