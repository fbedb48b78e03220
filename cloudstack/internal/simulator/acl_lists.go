package simulator

import (
	"cmp"
	"slices"
	"strings"
)

func seedACLLists(s *Server) {
	for _, builtIn := range [][2]string{{aclDefaultDeny, "Deny"}, {aclDefaultAllow, "Allow"}} {
		name, action := builtIn[0], builtIn[1]
		list := insert(s, &aclList{name: name, description: "Default Network ACL " + action + " All", builtIn: true})
		for _, direction := range []string{"Ingress", "Egress"} {
			s.addACLRule(list, &aclRule{protocol: "all", action: action, trafficType: direction, cidrList: everywhere})
		}
	}
}

// checkACLChange refuses a change to a list or its rules that the caller may not make.
func (c *call) checkACLChange(list *aclList) error {
	if list.builtIn {
		return invalid("Default ACL cannot be modified")
	}
	return c.checkACLAccess(list)
}

func (c *call) checkACLAccess(list *aclList) error {
	switch {
	case list.Removed:
		return invalid("Unable to find specified ACL")
	case list.vpc != nil:
		return c.checkAccess(list.vpc.account)
	case !c.isRoot():
		return denied("Only Root Admin can create global ACLs.")
	}
	return nil
}

type aclListReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	VPCID       string `json:"vpcid,omitempty"`
	VPCName     string `json:"vpcname,omitempty"`
	Display     bool   `json:"fordisplay,omitempty"`
}

func (c *call) aclListReply(l *aclList) aclListReply {
	r := aclListReply{ID: l.ID, Name: l.name, Description: l.description, Display: c.isRoot()}
	if l.vpc != nil {
		r.VPCID, r.VPCName = l.vpc.ID, l.vpc.name
	}
	return r
}

func createNetworkACLList(c *call, p struct {
	Name        string `param:",required"`
	Description string
	VPC         *vpc `param:"vpcid"`
}) (work, error) {
	if p.VPC != nil && p.VPC.Removed {
		return work{}, invalid("Unable to find VPC with ID [%d].", p.VPC.Num)
	}
	list := &aclList{name: p.Name, description: p.Description, vpc: p.VPC}
	if err := c.checkACLChange(list); err != nil {
		return work{}, err
	}
	insert(c, list)
	return work{ID: list.ID, InstanceType: "NetworkAcl",
		Run: func() (reply, error) { return one("networkacllist", c.aclListReply(list)), nil }}, nil
}

// seenACLLists returns the test for which lists the scope takes in. Global ones are in every scope.
func (c *call) seenACLLists(p scopeParams, byID bool) (func(*aclList) bool, error) {
	visible, err := c.scope(p, byID)
	return func(l *aclList) bool { return l.vpc == nil || visible(l.vpc.account) }, err
}

func listNetworkACLLists(c *call, p struct {
	scopeParams
	ID      *aclList
	VPC     *vpc     `param:"vpcid"`
	Network *network `param:"networkid"`
	Name    *string
	Keyword string
}) (reply, error) {
	seen, err := c.seenACLLists(p.scopeParams, p.ID != nil)
	if p.VPC != nil {
		seen, err = func(l *aclList) bool { return l.vpc == nil || l.vpc == p.VPC }, c.checkVPC(p.VPC)
	}
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(l *aclList) bool {
		return seen(l) && nameIs(p.Name, l.name) && keyword(l.name, l.description) &&
			(p.Network == nil || p.Network.acl == l)
	})
	slices.Reverse(rows)
	return page(c, "networkacllist", rows, c.aclListReply), nil
}

// unlessBlank overwrites a field with a parameter that holds more than spaces.
func unlessBlank(field *string, sent string) {
	if strings.TrimSpace(sent) != "" {
		*field = sent
	}
}

func updateNetworkACLList(c *call, p struct {
	List              *aclList `param:"id,required"`
	Name, Description string
}) (reply, error) {
	if err := c.checkACLAccess(p.List); err != nil { // Even a built-in list can be renamed.
		return reply{}, err
	}
	unlessBlank(&p.List.name, p.Name)
	unlessBlank(&p.List.description, p.Description)
	return one("networkacllist", c.aclListReply(p.List)), nil
}

func deleteNetworkACLList(c *call, p struct {
	List *aclList `param:"id,required"`
}) (reply, error) {
	if p.List.builtIn {
		return reply{}, invalid("Default ACL cannot be removed")
	}
	if err := c.checkACLChange(p.List); err != nil {
		return reply{}, err
	}
	if tiers := where(c, func(n *network) bool { return n.acl == p.List }); len(tiers) > 0 {
		return reply{}, internal("ACL is still associated with %d tier(s). Cannot delete network ACL: %s", len(tiers),
			p.List.ID)
	}
	if gateways := where(c, func(g *privateGateway) bool { return g.acl == p.List }); len(gateways) > 0 {
		return reply{}, internal("ACL is still associated with %d private gateway(s). Cannot delete network ACL: %s",
			len(gateways), p.List.ID)
	}
	c.removeACLList(p.List)
	return success, nil
}

func replaceNetworkACLList(c *call, p struct {
	List    *aclList        `param:"aclid,required"`
	Network *network        `param:"networkid"`
	Gateway *privateGateway `param:"gatewayid"`
}) (reply, error) {
	switch n := p.Network; {
	case (n == nil) == (p.Gateway == nil):
		return reply{}, invalid("Exactly one of Network ID and private gateway ID must be specified")
	case n == nil:
		return c.replaceGatewayACL(p.Gateway, p.List)
	case n.Removed:
		return reply{}, invalid("Unable to find specified Network")
	case p.List.Removed:
		return reply{}, invalid("Unable to find specified NetworkACL")
	case n.vpc == nil:
		return reply{}, invalid("Network is not part of a VPC: %s", n.ID)
	case cmp.Or(p.List.vpc, n.vpc) != n.vpc:
		return reply{}, invalid("Network: %s and ACL: %s do not belong to the same VPC", n, p.List.ID)
	}
	if err := c.checkAccess(p.Network.account); err != nil {
		return reply{}, err
	}
	p.Network.acl = p.List
	return success, nil
}
