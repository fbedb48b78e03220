package simulator

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

type staticRoute struct {
	record
	tagged
	owner
	vpc *vpc
	// cidr keeps the host bits that it was sent with.
	cidr netip.Prefix
	// Exactly one of gateway and nextHop is set.
	gateway *privateGateway
	nextHop netip.Addr
}

func (r *staticRoute) String() string {
	return fmt.Sprintf(`StaticRoute {"cidr":%q,"id":%d,"uuid":%q}`, r.cidr, r.Num, r.ID)
}

type staticRouteReply struct {
	ID           string     `json:"id"`
	State        string     `json:"state"`
	VPCID        string     `json:"vpcid"`
	GatewayID    string     `json:"vpcgatewayid,omitempty"`
	GatewayIP    string     `json:"vpcgatewayip,omitempty"`
	OldGatewayID string     `json:"gatewayid,omitempty"`
	NextHop      string     `json:"nexthop,omitempty"`
	CIDR         string     `json:"cidr"`
	Tags         []tagReply `json:"tags"`
	ownerFields
}

func (s *Server) staticRouteReply(r *staticRoute) staticRouteReply {
	fields := staticRouteReply{
		ID: r.ID, State: "Active", VPCID: r.vpc.ID, NextHop: addressText(r.nextHop), CIDR: r.cidr.String(),
		Tags: tagReplies("StaticRoute", r), ownerFields: r.ownerFields(),
	}
	switch {
	case r.gateway == nil:
	case s.AtLeast("4.21"):
		fields.GatewayID, fields.GatewayIP = r.gateway.ID, r.gateway.address.String()
	default:
		fields.OldGatewayID = r.gateway.ID
	}
	return fields
}

func createStaticRoute(c *call, p struct {
	CIDR    string          `param:",required"`
	Gateway *privateGateway `param:"gatewayid"`
	VPC     *vpc            `param:"vpcid,added=4.21"`
	NextHop string          `param:",added=4.21"`
}) (work, error) {
	r := &staticRoute{gateway: p.Gateway, vpc: p.VPC}
	switch {
	case p.Gateway == nil && (p.NextHop == "" || p.VPC == nil):
		return work{}, invalid("one of gatewayId and nextHop must be specified")
	case p.Gateway == nil:
	case p.NextHop != "":
		return work{}, invalid("Only one of gatewayId and nextHop can be specified")
	case p.Gateway.Removed || !is(p.VPC, p.Gateway.vpc):
		return work{}, invalid("Invalid gateway id is given")
	case !p.Gateway.ready:
		return work{}, invalid("Gateway is not in the Ready state: %s", p.Gateway.state())
	default:
		r.vpc = p.Gateway.vpc
	}
	r.owner = r.vpc.owner
	r.cidr, _ = netip.ParsePrefix(p.CIDR)
	r.nextHop, _ = netip.ParseAddr(p.NextHop)
	if err := cmp.Or(c.checkVPC(r.vpc), c.checkStaticRoute(r)); err != nil {
		return work{}, err
	}
	insert(c, r)
	return work{
		ID: r.ID, InstanceType: "StaticRoute", Abort: func() { c.removeStaticRoute(r) },
		Run: func() (reply, error) { return one("staticroute", c.staticRouteReply(r)), nil },
	}, nil
}

func (s *Server) checkStaticRoute(r *staticRoute) error {
	linkLocal := netip.MustParsePrefix("169.254.0.0/16")
	other := first(s, func(o *staticRoute) bool { return o.vpc == r.vpc && o.cidr.Overlaps(r.cidr) })
	switch {
	case !r.cidr.Addr().Is4():
		return invalid("Invalid format for cidr %s", r.cidr)
	case r.cidr.Overlaps(r.vpc.cidr):
		return invalid("CIDR should be outside of VPC cidr %s", r.vpc.cidr)
	case r.cidr.Overlaps(linkLocal):
		return invalid("CIDR should be outside of link local cidr %s", linkLocal)
	case r.gateway == nil && !s.routerReaches(r.vpc, r.nextHop):
		return invalid("Next hop %s is invalid. It must be within VPC CIDR or on the same public or private network",
			r.nextHop)
	case other != nil:
		return failure(codeRuleConflict, "New static route cidr conflicts with existing route %s", other)
	}
	return nil
}

func (s *Server) routerReaches(v *vpc, address netip.Addr) bool {
	own := s.sourceNATOfVPC(v)
	isNeighbour := func(ip *publicIP) bool { return own != nil && ip.vlan == own.vlan && ip.address == address }
	return v.cidr.Contains(address) || len(withRemoved(s, isNeighbour)) > 0 ||
		first(s, func(g *privateGateway) bool { return g.vpc == v && g.subnet().Contains(address) }) != nil
}

func listStaticRoutes(c *call, p struct {
	scopeParams
	ID      *staticRoute
	VPC     *vpc            `param:"vpcid"`
	Gateway *privateGateway `param:"gatewayid"`
	Tags    paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(r *staticRoute) bool {
		return visible(r.account) && is(p.VPC, r.vpc) && is(p.Gateway, r.gateway) && r.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	return page(c, "staticroute", rows, c.staticRouteReply), nil
}

func (s *Server) removeStaticRoute(r *staticRoute) { erase(s, r) }

func deleteStaticRoute(c *call, p struct {
	Route *staticRoute `param:"id,required"`
}) (work, error) {
	r := p.Route
	if r.Removed {
		return work{}, invalid("Unable to find static route by id=%d", r.Num)
	}
	return work{InstanceType: "StaticRoute", Run: func() (reply, error) {
		if err := c.checkAccess(r.account); err != nil {
			return reply{}, err
		}
		c.removeStaticRoute(r)
		return success, nil
	}}, nil
}
