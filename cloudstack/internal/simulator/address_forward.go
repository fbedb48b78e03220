package simulator

import (
	"cmp"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type forwardReply struct {
	ID             string `json:"id"`
	PrivatePort    string `json:"privateport"`
	PrivateEndPort string `json:"privateendport"`
	Protocol       string `json:"protocol"`
	PublicPort     string `json:"publicport"`
	PublicEndPort  string `json:"publicendport"`
	targetFields
	IPAddressID string     `json:"ipaddressid"`
	IPAddress   string     `json:"ipaddress"`
	State       string     `json:"state"`
	CIDRList    string     `json:"cidrlist"`
	Tags        []tagReply `json:"tags"`
	VMGuestIP   string     `json:"vmguestip"`
	NetworkID   string     `json:"networkid"`
	NetworkName string     `json:"networkname"`
	ForDisplay  bool       `json:"fordisplay,omitempty"`
}

func (c *call) forwardReply(r *addressRule) forwardReply {
	return forwardReply{
		ID: r.ID, PrivatePort: strconv.Itoa(r.private.start), PrivateEndPort: strconv.Itoa(r.private.end),
		Protocol:   r.protocol,
		PublicPort: strconv.Itoa(r.ports.start), PublicEndPort: strconv.Itoa(r.ports.end),
		targetFields: r.target.fields(),
		IPAddressID:  r.ip.ID, IPAddress: r.ip.address.String(), State: r.state(), CIDRList: sortedCIDRs(r.cidrs),
		Tags: tagReplies("PortForwardingRule", r), VMGuestIP: r.target.ip.String(), NetworkID: r.network.ID,
		NetworkName: r.network.name,
		ForDisplay:  c.isRoot(),
	}
}

// opensFirewall applies openfirewall's default: true, except in a VPC, where true is refused.
func (ip *publicIP) opensFirewall(sent *bool) (bool, error) {
	if ip.vpc != nil && valueOr(sent, false) {
		return false, invalid("Can't have openFirewall=true when IP address belongs to VPC")
	}
	return valueOr(sent, ip.vpc == nil), nil
}

func createPortForwardingRule(c *call, p struct {
	IP                            *publicIP `param:"ipaddressid,required"`
	VM                            *instance `param:"virtualmachineid,required"`
	Network                       *network  `param:"networkid"`
	Protocol                      string    `param:",required"`
	PublicPort, PrivatePort       int       `param:",required"`
	PublicEndPort, PrivateEndPort *int
	OpenFirewall                  *bool
	VMGuestIP                     string
	CIDRList                      []string
}) (work, error) {
	n, err := c.usableRuleNetwork(p.IP, p.Network, "PortForwarding")
	if err != nil {
		return work{}, err
	}
	r := &addressRule{
		purpose: purposeForward, protocol: strings.ToLower(p.Protocol), ip: p.IP, network: n, cidrs: p.CIDRList,
		ports:   &portSpan{p.PublicPort, valueOr(p.PublicEndPort, p.PublicPort)},
		private: portSpan{p.PrivatePort, valueOr(p.PrivateEndPort, p.PrivatePort)},
	}
	open, err := p.IP.opensFirewall(p.OpenFirewall)
	switch err := cmp.Or(err, checkRuleCIDRs("Source", r.cidrs), r.ports.check("publicPort"),
		r.private.check("privatePort")); {
	case err != nil:
		return work{}, err
	case p.IP.staticNAT.vm != nil:
		return work{}, invalid("Unable to create port forwarding rule; ip %s has static nat enabled", p.IP)
	case r.protocol != "tcp" && r.protocol != "udp":
		return work{}, invalid("Protocol %s is not supported in zone %d", p.Protocol, n.zone.Num)
	case r.ports.end-r.ports.start != r.private.end-r.private.start:
		return work{}, invalid("Source port and destination port ranges should be of equal sizes.")
	case r.ports.start != r.ports.end && *r.ports != r.private:
		return work{}, invalid("Private port start should be equal to public port start")
	}
	if r.target, err = c.targetIn(n, p.VM, p.VMGuestIP); err != nil {
		return work{}, err
	}
	return c.startRule(r, open, func() reply { return one("portforwardingrule", c.forwardReply(r)) })
}

func updatePortForwardingRule(c *call, p struct {
	ruleID
	PrivatePort, PrivateEndPort *int
	VM                          *instance `param:"virtualmachineid"`
	VMGuestIP                   string
	CIDRList                    []string
}) (reply, error) {
	r := p.Rule
	if r.Removed || r.purpose != purposeForward {
		return reply{}, invalid("Unable to find %d", r.Num)
	}
	private, target := r.private, r.target
	if start := cmp.Or(p.PrivatePort, p.PrivateEndPort); start != nil {
		private = portSpan{*start, valueOr(p.PrivateEndPort, *start)}
	}
	switch err := cmp.Or(c.checkAccess(r.account), private.check("privatePort"),
		checkRuleCIDRs("Source", p.CIDRList)); {
	case err != nil:
		return reply{}, err
	case private.end-private.start != r.ports.end-r.ports.start:
		return reply{}, invalid("Unable to update the private port range of port forwarding rule as  the "+
			"provided port range "+
			"is not consistent with the port range : %d to %d", r.ports.start, r.ports.end)
	case p.VM == nil && p.VMGuestIP != "":
		return reply{}, invalid("vmguestip should be set along with virtualmachineid")
	case p.VM != nil:
		if target, err = c.targetIn(r.network, p.VM, p.VMGuestIP); err != nil {
			return reply{}, err
		}
	}
	r.private, r.target = private, target
	if p.CIDRList != nil {
		r.cidrs = p.CIDRList
	}
	return one("portforwardingrule", c.forwardReply(r)), nil
}

func deletePortForwardingRule(c *call, p ruleID) (work, error) {
	return c.deleteRule(p.Rule, purposeForward,
		engine.NullPointer("com.cloud.network.rules.PortForwardingRuleVO.setSourceCidrList(java.util.List)", `"rule"`))
}

func listPortForwardingRules(c *call, p ruleListParams) (reply, error) {
	rows, err := c.listAddressRules(p, "port forwarding", func(r *addressRule) bool {
		return r.purpose == purposeForward
	})
	return page(c, "portforwardingrule", rows, c.forwardReply), err
}
