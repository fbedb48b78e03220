package simulator

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type aclRuleReply struct {
	ID          string     `json:"id"`
	Protocol    string     `json:"protocol"`
	StartPort   *int       `json:"startport,string,omitempty"`
	EndPort     *int       `json:"endport,string,omitempty"`
	TrafficType string     `json:"traffictype"`
	State       string     `json:"state"`
	CIDRList    string     `json:"cidrlist"`
	ICMPType    *int       `json:"icmptype,omitempty"`
	ICMPCode    *int       `json:"icmpcode,omitempty"`
	Tags        []tagReply `json:"tags"`
	ACLID       string     `json:"aclid"`
	ACLName     string     `json:"aclname"`
	Number      int        `json:"number"`
	Action      string     `json:"action"`
	Display     bool       `json:"fordisplay,omitempty"`
	Reason      string     `json:"reason,omitempty"`
}

func (c *call) aclRuleReply(r *aclRule) aclRuleReply {
	state := "Active"
	switch {
	case r.revoked:
		state = "Deleting"
	case r.unapplied:
		state = "Add"
	}
	return aclRuleReply{
		ID: r.ID, Protocol: r.protocol, StartPort: r.startPort, EndPort: r.endPort, TrafficType: r.trafficType,
		State:    state,
		CIDRList: r.cidrList, ICMPType: r.icmpType, ICMPCode: r.icmpCode, Tags: tagReplies("NetworkACL", r),
		ACLID:   r.list.ID,
		ACLName: r.list.name, Number: r.number, Action: r.action, Display: c.isRoot(), Reason: r.reason,
	}
}

type aclRuleParams struct {
	Protocol, Action, TrafficType, Reason string
	CIDRList                              []string
	Number, StartPort, EndPort            *int
	ICMPType, ICMPCode                    *int
}

// capitalised turns "deny" into "Deny".
func capitalised(word string) string {
	return strings.ToUpper(word[:min(1, len(word))]) + strings.ToLower(word[min(1, len(word)):])
}

// replace sets every field but the number, as a create and a full update do.
func (r *aclRule) replace(p aclRuleParams) {
	r.protocol, r.action, r.trafficType = p.Protocol, capitalised(cmp.Or(p.Action,
		"allow")), capitalised(cmp.Or(p.TrafficType, "ingress"))
	r.startPort, r.endPort, r.icmpType, r.icmpCode = p.StartPort, p.EndPort, p.ICMPType, p.ICMPCode
	r.cidrList, r.reason = strings.Join(p.CIDRList, ","), p.Reason
	if sameName(r.protocol, "icmp") {
		r.icmpType, r.icmpCode = cmp.Or(r.icmpType, new(-1)), cmp.Or(r.icmpCode, new(-1))
	}
}

// merge sets the fields that were sent. It can clear none.
func (r *aclRule) merge(p aclRuleParams) {
	unlessBlank(&r.protocol, p.Protocol)
	unlessBlank(&r.action, capitalised(p.Action))
	unlessBlank(&r.trafficType, capitalised(p.TrafficType))
	unlessBlank(&r.cidrList, strings.Join(p.CIDRList, ","))
	unlessBlank(&r.reason, p.Reason)
	r.startPort, r.endPort = cmp.Or(p.StartPort, r.startPort), cmp.Or(p.EndPort, r.endPort)
	r.icmpType, r.icmpCode = cmp.Or(p.ICMPType, r.icmpType), cmp.Or(p.ICMPCode, r.icmpCode)
}

var errNoTrafficType = engine.NullPointer("com.cloud.network.vpc.NetworkACLItem$TrafficType.toString()",
	`the return value of "com.cloud.network.vpc.NetworkACLItem.getTrafficType()"`)

func (r *aclRule) validate() error {
	for cidr := range strings.FieldsFuncSeq(r.cidrList, func(c rune) bool { return c == ',' }) {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			return failure(codeInvalid, "Source cidrs formatting error %s", cidr)
		}
	}
	number, notNumeric := strconv.ParseUint(r.protocol, 10, 8)
	icmp := sameName(r.protocol, "icmp") || number == 1
	switch {
	case r.action != "Allow" && r.action != "Deny":
		return invalid("Invalid action [%s]. Allowed actions are Allow and Deny", r.action)
	case r.trafficType != "Ingress" && r.trafficType != "Egress":
		return invalid("Invalid traffic type %s", r.trafficType)
	case errors.Is(notNumeric, strconv.ErrRange):
		return invalid("Invalid protocol number: %s", r.protocol)
	//nolint:gocritic // The server takes any part of that text.
	case notNumeric != nil && !strings.Contains("tcp,udp,icmp,all", strings.ToLower(r.protocol)):
		return invalid("Invalid protocol [%s]. Expected one of: [tcp,udp,icmp,all]", r.protocol)
	case !icmp && (r.icmpType != nil || r.icmpCode != nil):
		return invalid("Can specify icmpCode and icmpType for ICMP protocol only")
	case valueOr(r.icmpType, 0) < -1 || valueOr(r.icmpType, 0) > 255:
		return invalid("Invalid icmp type [%d]. It should belong to [0-255] range", *r.icmpType)
	case valueOr(r.icmpCode, 0) < -1 || valueOr(r.icmpCode, 0) > 16:
		return invalid("Invalid icmp code [%d]. It should belong to [0-16] range and can be defined when icmpType "+
			"belongs to [0-40] range", *r.icmpCode)
	case r.startPort == nil && r.endPort == nil:
		return nil
	case r.startPort == nil:
		return engine.NullPointer("java.lang.Integer.intValue()", `"sourcePortStart"`)
	case r.endPort == nil:
		return engine.NullPointer("java.lang.Integer.intValue()", `"sourcePortEnd"`)
	case *r.startPort < 0 || *r.endPort > 65535:
		return invalid("Start or end public port is an invalid value: %d, %d", *r.startPort, *r.endPort)
	case *r.startPort > *r.endPort:
		return invalid("Start port can't be bigger than end port [startport=%d,endport=%d]", *r.startPort, *r.endPort)
	case sameName(r.protocol, "all"):
		return invalid("start port and end port must be null if protocol = 'all'")
	case icmp:
		return invalid("Can't specify start/end port when protocol is ICMP")
	}
	return nil
}

// checkACLNumber refuses a number that a rule other than self holds.
func (s *Server) checkACLNumber(list *aclList, number *int, self *aclRule) error {
	switch {
	case number == nil:
		return nil
	case *number < 1:
		return invalid("Invalid number. Number cannot be < 1")
	case first(s, func(r *aclRule) bool { return r.list == list && r.number == *number && r != self }) != nil:
		return invalid("ACL item with number %d already exists in ACL: %s", *number, list.ID)
	}
	return nil
}

func createNetworkACL(c *call, p struct {
	aclRuleParams
	List    *aclList `param:"aclid"`
	Network *network `param:"networkid"`
}) (work, error) {
	if p.List == nil && p.Network != nil {
		p.List = p.Network.acl
	}
	switch {
	case p.Protocol == "":
		return work{}, c.BadParam("missing parameter protocol")
	case p.List == nil:
		return work{}, invalid("Cannot create Network ACL Item. ACL Id or network Id is required")
	case p.Protocol == "1":
		p.Protocol = "icmp"
	}
	p.EndPort = cmp.Or(p.EndPort, p.StartPort)
	r := &aclRule{number: valueOr(p.Number, 0)}
	r.replace(p.aclRuleParams)
	if err := cmp.Or(c.checkACLChange(p.List), c.checkACLNumber(p.List, p.Number, nil), r.validate()); err != nil {
		return work{}, err
	}
	c.addACLRule(p.List, r)
	if p.CIDRList != nil {
		r.cidrList = strings.Join(p.CIDRList, ",") // An empty list stays empty.
	}
	return work{
		ID: r.ID, InstanceType: "NetworkAclItem", Abort: func() { erase(c, r) },
		Run: func() (reply, error) {
			if !c.pushACL(r.list) {
				r.revoked = true // The attempt to take the rule back fails too.
				return reply{}, internal("Failed to create network ACL Item")
			}
			return one("networkacl", c.aclRuleReply(r)), nil
		},
	}, nil
}

func (c *call) checkACLRule(r *aclRule) error {
	if r == nil || r.Removed {
		return invalid("Unable to find ACL rule")
	}
	return c.checkACLChange(r.list)
}

func updateNetworkACLItem(c *call, p struct {
	aclRuleParams
	Rule           *aclRule `param:"id,required"`
	PartialUpgrade *bool
}) (reply, error) {
	if err := c.checkACLRule(p.Rule); err != nil {
		return reply{}, err
	}
	changed, partial := *p.Rule, valueOr(p.PartialUpgrade, true)
	if partial {
		changed.merge(p.aclRuleParams)
	} else {
		changed.replace(p.aclRuleParams)
	}
	assign(&changed.number, p.Number)
	if err := cmp.Or(c.checkACLNumber(changed.list, p.Number, p.Rule), changed.validate()); err != nil {
		return reply{}, err
	}
	changed.unapplied, changed.revoked = false, false
	var late error
	switch {
	case partial:
	case p.Protocol == "":
		return reply{}, engine.NullPointer("String.equalsIgnoreCase(String)",
			`the return value of "com.cloud.network.vpc.NetworkACLItemVO.getProtocol()"`)
	case p.CIDRList == nil:
		changed.cidrList, changed.unapplied, late = p.Rule.cidrList, true, engine.NullPointer("java.util.List.size()",
			`"cidrs"`)
	case p.TrafficType == "":
		changed.trafficType, changed.unapplied, late = "", true, errNoTrafficType
	}
	if *p.Rule = changed; late != nil {
		return reply{}, late
	}
	if !c.pushACL(changed.list) {
		p.Rule.unapplied = true
		return reply{}, internal("Failed to apply Network ACL rule: %s", changed.ID)
	}
	answer := c.aclRuleReply(&changed)
	answer.State = "Add"
	return one("networkacl", answer), nil
}

func moveNetworkACLItem(c *call, p struct {
	ID                               string `param:",required"`
	PreviousACLRuleID, NextACLRuleID string
}) (reply, error) {
	moved, previous, next := find[*aclRule](c, p.ID), find[*aclRule](c, p.PreviousACLRuleID), find[*aclRule](c,
		p.NextACLRuleID)
	if err := c.checkACLRule(moved); err != nil {
		return reply{}, err
	}
	switch {
	case p.PreviousACLRuleID == "" && p.NextACLRuleID == "":
		return reply{}, invalid("Both previous and next ACL rule IDs cannot be blank.")
	case previous == nil && p.PreviousACLRuleID != "" || next == nil && p.NextACLRuleID != "":
		return reply{}, invalid("Could not find rule with ID [%s] or [%s]", p.PreviousACLRuleID, p.NextACLRuleID)
	case cmp.Or(previous, moved).list != moved.list || cmp.Or(next, moved).list != moved.list:
		return reply{}, invalid("Cannot use ACL rules from differentiating ACLs. Rule being moved.")
	case previous == nil:
		c.moveACLRule(moved, 1)
	case next == nil:
		c.moveACLRule(moved, c.nextACLNumber(moved.list))
	case next.number != previous.number+1 && c.checkACLNumber(moved.list, new(previous.number+1), nil) != nil:
		return reply{}, invalid("There are some inconsistencies with the data you sent. The new position calculated " +
			"already has a ACL rule on it.")
	default:
		c.moveACLRule(moved, previous.number+1)
	}
	return one("networkacl", c.aclRuleReply(moved)), nil
}

func deleteNetworkACL(c *call, p struct {
	Rule *aclRule `param:"id,required"`
}) (reply, error) {
	if err := c.checkACLRule(p.Rule); err != nil {
		return reply{}, err
	}
	if p.Rule.revoked = true; !c.pushACL(p.Rule.list) {
		return reply{}, internal("Failed to delete Network ACL item")
	}
	return success, nil
}

func listNetworkACLs(c *call, p struct {
	scopeParams
	ID                            *aclRule
	List                          *aclList `param:"aclid"`
	Network                       *network `param:"networkid"`
	Protocol, Action, TrafficType *string
	Keyword                       string
	Tags                          paramMap
}) (reply, error) {
	seen, err := c.seenACLLists(p.scopeParams, p.ID != nil)
	if p.Network != nil {
		p.List = cmp.Or(p.Network.acl, &aclList{})
	}
	if p.List != nil {
		seen, err = func(l *aclList) bool { return l == p.List }, nil
		if p.List.vpc != nil {
			err = c.checkAccess(p.List.vpc.account)
		}
	}
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(r *aclRule) bool {
		return seen(r.list) && nameIs(p.Protocol, r.protocol) && nameIs(p.Action, r.action) &&
			nameIs(p.TrafficType, r.trafficType) &&
			keyword(r.protocol, r.reason) && r.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	if slices.ContainsFunc(rows, func(r *aclRule) bool { return r.trafficType == "" }) {
		return reply{}, errNoTrafficType
	}
	return page(c, "networkacl", rows, c.aclRuleReply), nil
}
