package simulator

import (
	"cmp"
	"slices"
)

// tunnelPending is the state of a connection whose settings have not reached the router.
const tunnelPending = "Pending"

// A vpnConnection never gets to Connected, since nothing answers at the remote end.
type vpnConnection struct {
	record
	owner
	gateway  *vpnGateway
	customer *customerGateway
	passive  bool
	state    string
}

type vpnConnectionReply struct {
	ID         string `json:"id"`
	GatewayID  string `json:"s2svpngatewayid"`
	CustomerID string `json:"s2scustomergatewayid"`
	PublicIP   string `json:"publicip"`
	State      string `json:"state"`
	Passive    bool   `json:"passive"`
	Created    string `json:"created"`
	Display    bool   `json:"fordisplay,omitempty"`
	tunnelFields
	ownerFields
}

func (c *call) vpnConnectionReply(link *vpnConnection) vpnConnectionReply {
	return vpnConnectionReply{
		ID: link.ID, GatewayID: link.gateway.ID, CustomerID: link.customer.ID, PublicIP: link.gateway.ip.String(),
		State: link.state, Passive: link.passive, Created: date(link.Created), Display: c.isRoot(),
		tunnelFields: link.customer.settings, ownerFields: link.ownerFields(),
	}
}

// startTunnel sends a connection to the router of its VPC.
func (s *Server) startTunnel(link *vpnConnection) error {
	link.state = tunnelPending
	if first(s, func(r *router) bool { return r.vpc == link.gateway.vpc && r.starting }) != nil {
		return failure(codeResourceUnavailable, "Unable to apply site-to-site VPN configuration, virtual router is "+
			"not in the right state")
	}
	if link.state = "Connecting"; link.passive {
		link.state = "Disconnected"
	}
	return nil
}

func createVPNConnection(c *call, p struct {
	Gateway  *vpnGateway      `param:"s2svpngatewayid,required"`
	Customer *customerGateway `param:"s2scustomergatewayid,required"`
	Passive  bool
}) (work, error) {
	if err := cmp.Or(c.checkCustomerGateway(p.Customer), c.checkVPNGateway(p.Gateway)); err != nil {
		return work{}, err
	}
	if err := c.checkNewTunnel(p.Gateway, p.Customer); err != nil {
		return work{}, err
	}
	link := insert(c, &vpnConnection{
		owner: p.Gateway.owner, gateway: p.Gateway, customer: p.Customer, passive: p.Passive, state: tunnelPending,
	})
	return work{ID: link.ID, Run: func() (reply, error) {
		err := c.startTunnel(link)
		return one("vpnconnection", c.vpnConnectionReply(link)), err
	}}, nil
}

func (s *Server) checkNewTunnel(g *vpnGateway, customer *customerGateway) error {
	others := where(s, func(link *vpnConnection) bool { return link.gateway == g })
	ranges, limit := customer.ranges(), s.settingInt("site2site.vpn.vpngateway.connection.limit")
	switch inside := slices.IndexFunc(ranges, g.vpc.cidr.Overlaps); {
	case g.owner != customer.owner:
		return invalid("VPN connection can only be established between same account's VPN gateway and customer " +
			"gateway!")
	case slices.ContainsFunc(others, func(link *vpnConnection) bool { return link.customer == customer }):
		return invalid("The vpn connection with customer gateway %s and vpn gateway %s already exists!", customer, g)
	case inside >= 0:
		return invalid("The subnets of customer gateway %s subnet %s is overlapped with VPC cidr %s!",
			customer, ranges[inside], g.vpc.cidr)
	case int64(len(others)) >= limit:
		return invalid("There are too many VPN connections with current VPN gateway! The limit is %d", limit)
	}
	for _, other := range others {
		for _, taken := range other.customer.ranges() {
			if at := slices.IndexFunc(ranges, taken.Overlaps); at >= 0 {
				return invalid("The new connection's remote subnet %s is overlapped with existed VPN connection to "+
					"customer gateway %s's subnet %s", ranges[at], other.customer.name, taken)
			}
		}
	}
	return nil
}

func listVPNConnections(c *call, p struct {
	scopeParams
	ID  *vpnConnection
	VPC *vpc `param:"vpcid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(link *vpnConnection) bool {
		return visible(link.account) && is(p.VPC, link.gateway.vpc)
	})
	slices.Reverse(rows)
	return page(c, "vpnconnection", rows, c.vpnConnectionReply), nil
}

type vpnConnectionID struct {
	Link *vpnConnection `param:"id,required"`
}

func (p vpnConnectionID) check(c *call, verb string) error {
	if p.Link.Removed {
		return invalid("Fail to find site to site VPN connection %d to %s!", p.Link.Num, verb)
	}
	return c.checkAccess(p.Link.account)
}

func resetVPNConnection(c *call, p vpnConnectionID) (reply, error) {
	if err := p.check(c, "reset"); err != nil {
		return reply{}, err
	}
	err := c.startTunnel(p.Link)
	return one("vpnconnection", c.vpnConnectionReply(p.Link)), err
}

func deleteVPNConnection(c *call, p vpnConnectionID) (reply, error) {
	if err := p.check(c, "delete"); err != nil {
		return reply{}, err
	}
	p.Link.Removed = true
	return success, nil
}
