package simulator

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

type authorizeParams struct {
	Group                                  *securityGroup `param:"securitygroupid,required"`
	Protocol                               *string
	StartPort, EndPort, ICMPType, ICMPCode *int
	CIDRList                               []string
	UserSecurityGroupList                  paramMap
}

// javaInteger prints an Integer as Java's string concatenation does.
func javaInteger(number *int) string {
	if number == nil {
		return "null"
	}
	return strconv.Itoa(*number)
}

// traffic checks the protocol and what goes with it.
func (p authorizeParams) traffic(direction string) (groupTraffic, error) {
	t := groupTraffic{direction: direction, protocol: strings.ToLower(strings.TrimSpace(valueOr(p.Protocol, "all")))}
	if t.protocol == "1" {
		t.protocol, p.ICMPType, p.ICMPCode = "icmp", new(valueOr(p.ICMPType, -1)), new(valueOr(p.ICMPCode, -1))
	}
	switch t.protocol {
	case "icmp":
		if p.ICMPType == nil || p.ICMPCode == nil {
			return t, internal("Invalid ICMP type/code specified, icmpType = %s, icmpCode = %s",
				javaInteger(p.ICMPType), javaInteger(p.ICMPCode))
		}
		if t.start, t.end = *p.ICMPType, *p.ICMPCode; t.start == -1 && t.end != -1 {
			return t, internal("Invalid icmp code")
		}
		if t.start != -1 && t.end == -1 {
			return t, internal("Invalid icmp code: need non-negative icmp code ")
		}
	case "tcp", "udp":
		if p.StartPort == nil || p.EndPort == nil {
			return t, invalid("Invalid port range specified, startPort = %s, endPort = %s", javaInteger(p.StartPort),
				javaInteger(p.EndPort))
		}
		if t.start, t.end = *p.StartPort, *p.EndPort; t.start == 0 && t.end == 0 {
			t.end = 65535
		}
		if t.start < 0 || t.start > t.end || t.end > 65535 {
			return t, invalid("Invalid port range %d:%d", t.start, t.end)
		}
	case "all":
		if p.StartPort != nil || p.EndPort != nil {
			return t, invalid("Cannot specify startPort or endPort without specifying protocol")
		}
	default:
		if _, err := strconv.ParseUint(t.protocol, 10, 8); err != nil {
			return t, invalid("Invalid protocol %s", t.protocol)
		}
	}
	return t, nil
}

// perSource repeats the traffic for every group and every CIDR that the request names.
func (c *call) perSource(p authorizeParams, t groupTraffic) ([]groupTraffic, error) {
	var wanted []groupTraffic
	for _, named := range p.UserSecurityGroupList {
		if named["group"] == "" || named["account"] == "" {
			return nil, invalid("Invalid user group specified, fields 'group' and 'account' cannot be null, please " +
				"specify groups " +
				"in the form:  userGroupList[0].group=XXX&userGroupList[0].account=YYY")
		}
		holder := first(c, func(a *account) bool {
			return a.domain == p.Group.account.domain && sameName(a.name, named["account"])
		})
		if holder == nil {
			return nil, invalid("Nonexistent account: %s when trying to authorize security group rule  for %d:%s:%d:%d",
				named["account"], p.Group.Num, t.protocol, t.start, t.end)
		}
		if t.peer = c.findSecurityGroup(holder, named["group"]); t.peer == nil {
			return nil, invalid("Nonexistent group %s for account %s/%d is given, unable to authorize "+
				"security group rule.",
				named["group"], named["account"], holder.domain.Num)
		}
		wanted = append(wanted, t)
	}
	for _, cidr := range p.CIDRList {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			return nil, invalid("Invalid cidr %s", cidr)
		}
		t.peer, t.cidr = nil, cidr
		wanted = append(wanted, t)
	}
	return wanted, nil
}

func authorizeSecurityGroup(direction string) func(*call, authorizeParams) (reply, error) {
	return func(c *call, p authorizeParams) (reply, error) {
		if err := c.checkSecurityGroup(p.Group); err != nil {
			return reply{}, err
		}
		if p.CIDRList == nil && p.UserSecurityGroupList == nil {
			return reply{}, invalid("At least one cidr or at least one security group needs to be specified")
		}
		traffic, err := p.traffic(direction)
		if err != nil {
			return reply{}, err
		}
		wanted, err := c.perSource(p, traffic)
		if err != nil {
			return reply{}, err
		}
		wanted = slices.DeleteFunc(slices.Compact(wanted), func(t groupTraffic) bool {
			return first(c, func(r *groupRule) bool { return r.group == p.Group && r.groupTraffic == t }) != nil
		})
		if len(wanted) == 0 {
			return reply{}, failure(codeInternal, "Failed to authorize security group %s rule(s)", direction)
		}
		added := each(wanted, func(t groupTraffic) *groupRule {
			return insert(c, &groupRule{owner: p.Group.owner, group: p.Group, groupTraffic: t})
		})
		return one("securitygroup", p.Group.replyWith(added, (*groupRule).reply)), nil
	}
}

type revokeParams struct {
	Rule *groupRule `param:"id,required"`
}

func revokeSecurityGroup(direction string) func(*call, revokeParams) (reply, error) {
	return func(c *call, p revokeParams) (reply, error) {
		switch {
		case p.Rule.Removed:
			return reply{}, invalid("Unable to find security rule with id %d", p.Rule.Num)
		case p.Rule.direction != direction:
			return reply{}, invalid("Mismatch in rule type for security rule %s", p.Rule)
		}
		if err := c.checkAccess(p.Rule.account); err != nil {
			return reply{}, err
		}
		erase(c, p.Rule)
		return success, nil
	}
}
