package simulator

import (
	"slices"
	"strings"
)

type securityGroupReply struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Description *string `json:"description,omitempty"`
	ownerFields
	Ingress []groupRuleReply `json:"ingressrule"`
	Egress  []groupRuleReply `json:"egressrule"`
	Tags    []tagReply       `json:"tags"`
	VMCount *int             `json:"virtualmachinecount,omitempty"`
	VMs     []string         `json:"virtualmachineids"`
}

type groupRuleReply struct {
	ID        string     `json:"ruleid"`
	Protocol  string     `json:"protocol"`
	ICMPType  *int       `json:"icmptype,omitempty"`
	ICMPCode  *int       `json:"icmpcode,omitempty"`
	StartPort *int       `json:"startport,omitempty"`
	EndPort   *int       `json:"endport,omitempty"`
	Group     string     `json:"securitygroupname,omitempty"`
	Account   string     `json:"account,omitempty"`
	CIDR      string     `json:"cidr,omitempty"`
	Tags      []tagReply `json:"tags,omitzero"`
}

func (r *groupRule) reply() groupRuleReply {
	out := groupRuleReply{ID: r.ID, Protocol: r.protocol, CIDR: r.cidr}
	if r.protocol == "icmp" {
		out.ICMPType, out.ICMPCode = &r.start, &r.end
	} else {
		out.StartPort, out.EndPort = &r.start, &r.end
	}
	if r.peer != nil {
		out.Group, out.Account = r.peer.name, r.peer.account.name
	}
	return out
}

func (g *securityGroup) replyWith(rules []*groupRule, render func(*groupRule) groupRuleReply) securityGroupReply {
	out := securityGroupReply{
		ID: g.ID, Name: g.name, Description: g.description, ownerFields: g.ownerFields(),
		Ingress: []groupRuleReply{}, Egress: []groupRuleReply{}, Tags: tagReplies("SecurityGroup", g), VMs: []string{},
	}
	for _, r := range rules {
		if r.direction == "ingress" {
			out.Ingress = append(out.Ingress, render(r))
		} else {
			out.Egress = append(out.Egress, render(r))
		}
	}
	return out
}

func (s *Server) groupMembers(g *securityGroup) []*instance {
	return where(s, func(vm *instance) bool { return slices.Contains(vm.securityGroups, g) })
}

func (s *Server) securityGroupReply(g *securityGroup) securityGroupReply {
	out := g.replyWith(where(s, func(r *groupRule) bool { return r.group == g }), func(r *groupRule) groupRuleReply {
		rule := r.reply()
		rule.Tags = tagReplies("SecurityGroupRule", r)
		return rule
	})
	out.VMs = each(s.groupMembers(g), func(vm *instance) string { return vm.ID })
	out.VMCount = new(len(out.VMs))
	return out
}

func createSecurityGroup(c *call, p struct {
	ownerParams
	Name        string `param:",required"`
	Description *string
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	switch {
	case err != nil:
		return reply{}, err
	case strings.TrimSpace(p.Name) == "":
		return reply{}, invalid("Security group name cannot be empty")
	case c.findSecurityGroup(o.account, p.Name) != nil:
		return reply{}, invalid("Unable to create security group, a group with name %s already exists.", p.Name)
	}
	return one("securitygroup",
		c.securityGroupReply(insert(c, &securityGroup{owner: o, name: p.Name, description: p.Description}))), nil
}

func (c *call) checkSecurityGroup(g *securityGroup) error {
	return c.checkOwned(g, "Unable to find security group by id %d")
}

func updateSecurityGroup(c *call, p struct {
	Group *securityGroup `param:"id,required"`
	Name  *string
}) (reply, error) {
	if err := c.checkSecurityGroup(p.Group); err != nil {
		return reply{}, err
	}
	name := valueOr(p.Name, p.Group.name)
	if strings.TrimSpace(name) == "" {
		return reply{}, invalid("Security group name cannot be empty")
	}
	if other := c.findSecurityGroup(p.Group.account, name); other != nil && other != p.Group {
		return reply{}, internal("Entity already exists")
	}
	p.Group.name = name
	return one("securitygroup", c.securityGroupReply(p.Group)), nil
}

func deleteSecurityGroup(c *call, p struct {
	Group *securityGroup `param:"id,required"`
}) (reply, error) {
	switch err := c.checkSecurityGroup(p.Group); {
	case err != nil:
		return reply{}, err
	case strings.EqualFold(p.Group.name, "default"):
		return reply{}, invalid("The network group default is reserved")
	case first(c, func(r *groupRule) bool { return r.peer == p.Group }) != nil:
		return reply{}, failure(codeResourceInUse,
			"Cannot delete group when there are security rules that allow this group")
	case len(c.groupMembers(p.Group)) > 0:
		return reply{}, failure(codeResourceInUse, "Cannot delete group when it's in use by virtual machines")
	}
	c.eraseSecurityGroup(p.Group)
	return success, nil
}

func listSecurityGroups(c *call, p struct {
	scopeParams
	ID                *securityGroup
	SecurityGroupName *string
	Keyword           string
	Tags              paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(g *securityGroup) bool {
		return visible(g.account) && nameIs(p.SecurityGroupName, g.name) &&
			keyword(g.name, valueOr(g.description, "")) && g.hasAnyTag(p.Tags)
	})
	return page(c, "securitygroup", rows, c.securityGroupReply), nil
}
