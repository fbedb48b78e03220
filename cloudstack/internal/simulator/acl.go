package simulator

import (
	"cmp"
	"slices"
)

// The names of the built-in lists.
const (
	aclDefaultAllow = "default_allow"
	aclDefaultDeny  = "default_deny"
)

// anywhere is the cidrlist of an ACL rule that was made without one.
const anywhere = "0.0.0.0/0,::/0"

type aclList struct {
	record
	name, description string
	// vpc is nil for a global list.
	vpc     *vpc
	builtIn bool
}

// An aclRule is deleted with erase.
type aclRule struct {
	record
	tagged
	// owner is that of the list's VPC.
	owner
	list   *aclList
	number int
	// protocol keeps the case that it was sent in; action is "Allow" or "Deny", trafficType "Ingress" or "Egress".
	protocol, action, trafficType string
	startPort, endPort            *int
	icmpType, icmpCode            *int
	cidrList, reason              string
	// unapplied is true after an update that stored the rule and then failed. That one may have left trafficType empty.
	unapplied bool
	// revoked is true once a deletion has failed to reach a router. The rule keeps its number.
	revoked bool
}

// pushACL stands for sending a list to the routers of its tiers, which finishes failed deletions. It reports whether
// every router took it.
func (s *Server) pushACL(list *aclList) bool {
	if first(s, func(n *network) bool { return n.acl == list && s.routerStarting(n) }) != nil {
		return false
	}
	for _, r := range s.aclRules(list) {
		if r.revoked {
			erase(s, r)
		}
	}
	return true
}

// aclRules returns a list's rules by number.
func (s *Server) aclRules(list *aclList) []*aclRule {
	rules := where(s, func(r *aclRule) bool { return r.list == list })
	slices.SortFunc(rules, func(a, b *aclRule) int { return cmp.Compare(a.number, b.number) })
	return rules
}

func (s *Server) nextACLNumber(list *aclList) int {
	if rules := s.aclRules(list); len(rules) > 0 {
		return rules[len(rules)-1].number + 1
	}
	return 1
}

// addACLRule stores a rule in a list. What the rule leaves out gets the defaults of createNetworkACL: the highest
// number plus one, Allow, Ingress, from anywhere, and an end port equal to the start port.
func (s *Server) addACLRule(list *aclList, r *aclRule) *aclRule {
	r.list, r.owner = list, owner{s.admin}
	if list.vpc != nil {
		r.owner = list.vpc.owner
	}
	if r.number == 0 {
		r.number = s.nextACLNumber(list)
	}
	r.action, r.trafficType = cmp.Or(r.action, "Allow"), cmp.Or(r.trafficType, "Ingress")
	r.cidrList, r.endPort = cmp.Or(r.cidrList, anywhere), cmp.Or(r.endPort, r.startPort)
	return insert(s, r)
}

// moveACLRule gives a rule a number, 1 for the top. A rule that holds it moves up by one, and so on until the first
// gap.
func (s *Server) moveACLRule(moved *aclRule, number int) {
	taken := number
	for _, r := range s.aclRules(moved.list) {
		if r != moved && r.number == taken {
			taken++
			r.number = taken
		}
	}
	moved.number = number
}

func (s *Server) removeACLList(list *aclList) {
	for _, r := range s.aclRules(list) {
		erase(s, r)
	}
	erase(s, list)
}
