package simulator

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

type balancerReply struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Description *string `json:"description,omitempty"`
	PublicIPID  string  `json:"publicipid"`
	PublicIP    string  `json:"publicip"`
	PublicPort  string  `json:"publicport"`
	PrivatePort string  `json:"privateport"`
	Algorithm   string  `json:"algorithm"`
	NetworkID   string  `json:"networkid"`
	CIDRList    *string `json:"cidrlist,omitempty"`
	ownerFields
	State      string     `json:"state"`
	ZoneID     string     `json:"zoneid"`
	ZoneName   string     `json:"zonename"`
	Protocol   *string    `json:"protocol,omitempty"`
	Tags       []tagReply `json:"tags"`
	ForDisplay bool       `json:"fordisplay,omitempty"`
}

func (c *call) balancerReply(r *addressRule) balancerReply {
	return balancerReply{
		ID: r.ID, Name: r.name, Description: r.description, PublicIPID: r.ip.ID, PublicIP: r.ip.address.String(),
		PublicPort: strconv.Itoa(r.ports.start), PrivatePort: strconv.Itoa(r.private.start), Algorithm: r.algorithm,
		NetworkID: r.network.ID, CIDRList: r.cidrText, ownerFields: r.ownerFields(), State: r.state(),
		ZoneID:   r.network.zone.ID,
		ZoneName: r.network.zone.name, Protocol: r.lbProtocol, Tags: tagReplies("LoadBalancer", r),
		ForDisplay: c.isRoot(),
	}
}

// checkBalancerProtocol is the router's check, so a network that has no router yet takes anything.
func checkBalancerProtocol(n *network, protocol *string) error {
	if n.state != networkAllocated && strings.EqualFold(valueOr(protocol, ""), "udp") {
		return failure(codeInvalid, "LB service provider cannot support this rule")
	}
	return nil
}

// checkNewSources takes CIDRs and bare addresses of either version.
func checkNewSources(sources []string) error {
	for _, source := range sources {
		prefix, _ := netip.ParsePrefix(source)
		if address, _ := netip.ParseAddr(source); !address.IsValid() && !prefix.IsValid() {
			return failure(codeInvalid, "CIDR [%s] is invalid.", source)
		}
	}
	return nil
}

// checkUpdatedSources takes IPv4 CIDRs only.
func checkUpdatedSources(sources []string) error {
	for _, source := range sources {
		if prefix, _ := netip.ParsePrefix(source); !prefix.Addr().Is4() {
			return invalid("Invalid CIDR list: %s", strings.Join(sources, ","))
		}
	}
	return nil
}

func createLoadBalancerRule(c *call, p struct {
	IP                      *publicIP `param:"publicipid"`
	Network                 *network  `param:"networkid"`
	Name, Algorithm         string    `param:",required"`
	PublicPort, PrivatePort int       `param:",required"`
	Description             *string   `param:",max=4096"`
	Protocol                *string
	OpenFirewall            *bool
	CIDRList                []string
}) (work, error) {
	if p.IP == nil {
		return work{}, failure(codeInvalid, "Either networkId or zoneId or publicIpId has to be specified")
	}
	if !p.IP.Removed && p.IP.network == nil && p.Network == nil {
		return work{}, failure(codeInvalid, "IP address ID=%d is not associated with any Network", p.IP.Num)
	}
	n, err := c.usableRuleNetwork(p.IP, p.Network, "Lb")
	if err != nil {
		return work{}, err
	}
	open, err := p.IP.opensFirewall(p.OpenFirewall)
	if err != nil {
		return work{}, failure(codeInvalid, "%s", err)
	}
	r := &addressRule{
		purpose: purposeBalancer, protocol: "tcp", ip: p.IP, network: n,
		ports: &portSpan{p.PublicPort, p.PublicPort}, private: portSpan{p.PrivatePort, p.PrivatePort},
		balancer: balancer{name: p.Name, algorithm: p.Algorithm, description: p.Description},
	}
	if p.Protocol != nil {
		r.lbProtocol = new(strings.ToLower(*p.Protocol))
	}
	if p.CIDRList != nil {
		r.cidrText = new(strings.Join(p.CIDRList, " "))
	}
	switch err := cmp.Or(checkNewSources(p.CIDRList), r.ports.check("publicPort"), r.private.check("privatePort")); {
	case err != nil:
		return work{}, err
	case n.offering.internalLB:
		return work{}, failure(codeInvalid, "Scheme Public is not supported by the network offering %s", n.offering)
	case p.IP.staticNAT.vm != nil:
		return work{}, failure(codeRuleConflict, "Can't do load balance on IP address: %s", p.IP.address)
	case !slices.Contains([]string{"roundrobin", "leastconn", "source"}, strings.ToLower(p.Algorithm)):
		return work{}, failure(codeInvalid, "Invalid algorithm: %s", p.Algorithm)
	}
	if err := checkBalancerProtocol(n, p.Protocol); err != nil {
		return work{}, err
	}
	return rewrapped(c.startRule(r, open, func() reply { return one("loadbalancer", c.balancerReply(r)) }))
}

// checkBalancer refuses a rule that is no load balancer of the caller's.
func (c *call) checkBalancer(r *addressRule) error {
	if r.Removed || r.purpose != purposeBalancer {
		return invalid("Unable to find load balancer rule %d", r.Num)
	}
	return c.checkAccess(r.account)
}

func updateLoadBalancerRule(c *call, p struct {
	ruleID
	Name, Algorithm *string
	Description     *string `param:",max=4096"`
	Protocol        string
	CIDRList        []string `param:",added=4.22"`
}) (reply, error) {
	r := p.Rule
	if err := cmp.Or(c.checkBalancer(r), checkUpdatedSources(p.CIDRList),
		checkBalancerProtocol(r.network, &p.Protocol)); err != nil {
		return reply{}, err
	}
	assign(&r.name, p.Name)
	r.description = cmp.Or(p.Description, r.description)
	pushed := valueOr(p.Algorithm, "") != r.algorithm || p.CIDRList != nil
	assign(&r.algorithm, p.Algorithm)
	if p.Protocol != "" {
		r.lbProtocol = &p.Protocol
	}
	if p.CIDRList != nil {
		r.cidrText = new(strings.Join(p.CIDRList, ","))
	}
	if r.lbProtocol == nil && pushed {
		return reply{}, internal(`Cannot invoke "String.equals(Object)" because the return value of ` +
			`"com.cloud.network.dao.LoadBalancerVO.getLbProtocol()" is null`)
	}
	if valueOr(r.lbProtocol, "") != "ssl" {
		r.certificate = nil
	}
	return one("loadbalancer", c.balancerReply(r)), nil
}

func deleteLoadBalancerRule(c *call, p ruleID) (reply, error) {
	if err := c.checkBalancer(p.Rule); err != nil {
		return reply{}, err
	}
	if c.groupOn(p.Rule) != nil {
		return reply{}, internal("Cannot delete load balancer rule %d because it is being used by 1 Autoscale VM "+
			"group.", p.Rule.Num)
	}
	c.removeAddressRule(p.Rule)
	return success, nil
}

func listLoadBalancerRules(c *call, p struct {
	scopeParams
	ID      *addressRule
	IP      *publicIP `param:"publicipid"`
	Network *network  `param:"networkid"`
	VM      *instance `param:"virtualmachineid"`
	Name    *string
	Keyword string
	Tags    paramMap
}) (reply, error) {
	keyword := like(p.Keyword)
	shared := ruleListParams{scopeParams: p.scopeParams, ID: p.ID, Network: p.Network, Tags: p.Tags}
	rows, err := c.listAddressRules(shared, "", func(r *addressRule) bool {
		return r.purpose == purposeBalancer && r.ip != nil && is(p.IP, r.ip) && nameIs(p.Name, r.name) &&
			keyword(r.name, valueOr(r.description, "")) && (p.VM == nil || r.hasMember(p.VM))
	})
	return page(c, "loadbalancerrule", rows, c.balancerReply), err
}

func (r *addressRule) hasMember(vm *instance) bool {
	return slices.ContainsFunc(r.members, func(m guestTarget) bool { return m.vm == vm })
}

type memberParams struct {
	ruleID
	VMs []*instance `param:"virtualmachineids"`
}

func assignToLoadBalancerRule(c *call, p memberParams) (reply, error) {
	if err := c.addMembers(p.Rule, p.VMs); err != nil {
		return reply{}, failure(codeInternal, "Failed to assign load balancer rule due to: %s", err)
	}
	return success, nil
}

func (c *call) addMembers(r *addressRule, vms []*instance) error {
	if err := c.checkBalancer(r); err != nil {
		return err
	}
	if c.groupOn(r) != nil {
		return invalid("Failed to assign to load balancer %s because it is being used by an Autoscale VM group.", r)
	}
	if vms == nil {
		return invalid("Both instanceids and vmidipmap  can't be null")
	}
	members := slices.Clone(r.members)
	for _, vm := range vms {
		member, err := c.targetIn(r.network, vm, "")
		if err != nil {
			return err
		}
		if slices.Contains(r.members, member) {
			return invalid("VM %d with %s is already mapped to load balancer.", vm.Num, member.ip)
		}
		members = append(members, member)
	}
	if c.routerStarting(r.network) {
		return internal("Failed to add specified loadbalancerruleid for vms")
	}
	r.members = members
	return nil
}

func removeFromLoadBalancerRule(c *call, p memberParams) (reply, error) {
	if err := c.checkBalancer(p.Rule); err != nil {
		return reply{}, err
	}
	for _, vm := range p.VMs {
		if g := vm.scaleGroup; g != nil && g.state != groupDisabled {
			return reply{}, failure(codeInvalid, "Failed to remove Instance from load balancer rule")
		}
		vm.scaleGroup = nil
	}
	p.Rule.members = slices.DeleteFunc(p.Rule.members, func(m guestTarget) bool { return slices.Contains(p.VMs, m.vm) })
	return success, nil
}

func listLoadBalancerRuleInstances(c *call, p ruleID) (reply, error) {
	if p.Rule.Removed {
		return reply{}, internal("Unable to find the load balancer with ID [%d].", p.Rule.Num)
	}
	if err := c.checkBalancer(p.Rule); err != nil {
		return reply{}, err
	}
	members := where(c, func(vm *instance) bool { return vm.live() && p.Rule.hasMember(vm) })
	return listOf("loadbalancerruleinstance", len(members), each(members, func(vm *instance) instanceReply {
		return c.instanceReply(vm, instanceView{restricted: true})
	})), nil
}
