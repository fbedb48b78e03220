package simulator

import "fmt"

var securityGroupFamily = family{
	commands: []command{
		syncCommand("createSecurityGroup", anyone, createSecurityGroup),
		syncCommand("deleteSecurityGroup", anyone, deleteSecurityGroup),
		syncCommand("listSecurityGroups", anyone, listSecurityGroups),
		syncCommand("updateSecurityGroup", domainAdmin, updateSecurityGroup),
		jobCommand("authorizeSecurityGroupIngress", anyone, authorizeSecurityGroup("ingress")),
		jobCommand("authorizeSecurityGroupEgress", anyone, authorizeSecurityGroup("egress")),
		jobCommand("revokeSecurityGroupIngress", anyone, revokeSecurityGroup("ingress")),
		jobCommand("revokeSecurityGroupEgress", anyone, revokeSecurityGroup("egress")),
	},
	taggable: []tagKind{taggable[*securityGroup]("SecurityGroup"), taggable[*groupRule]("SecurityGroupRule")},
	cleanUp: func(s *Server, a *account) {
		for _, g := range where(s, func(g *securityGroup) bool { return g.account == a }) {
			s.eraseSecurityGroup(g)
		}
	},
}

type securityGroup struct {
	record
	tagged
	owner
	name        string
	description *string
}

// A groupRule admits traffic from, or to, either one CIDR or one other group.
type groupRule struct {
	record
	tagged
	owner
	group *securityGroup
	groupTraffic
}

// groupTraffic is what makes two rules of a group the same. For ICMP, start and end hold the type and the code.
type groupTraffic struct {
	// direction is "ingress" or "egress".
	direction, protocol string
	start, end          int
	cidr                string
	peer                *securityGroup
}

func (r *groupRule) String() string {
	return fmt.Sprintf(`SecurityGroupRule {"id":%d,"type":%q,"uuid":%q}`, r.Num, r.direction, r.ID)
}

// findSecurityGroup returns the account's group of that name, or nil.
func (s *Server) findSecurityGroup(a *account, name string) *securityGroup {
	return first(s, func(g *securityGroup) bool { return g.account == a && sameName(g.name, name) })
}

// eraseSecurityGroup deletes a group, its rules, and the rules that name it.
func (s *Server) eraseSecurityGroup(g *securityGroup) {
	for _, r := range where(s, func(r *groupRule) bool { return r.group == g || r.peer == g }) {
		erase(s, r)
	}
	erase(s, g)
}
