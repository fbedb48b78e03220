package simulator

import (
	"fmt"
	"net/netip"
	"slices"
)

var siteToSiteFamily = family{
	commands: []command{
		asyncCommand("createVpnGateway", anyone, createVPNGateway),
		syncCommand("listVpnGateways", anyone, listVPNGateways),
		jobCommand("deleteVpnGateway", anyone, deleteVPNGateway),

		asyncCommand("createVpnCustomerGateway", anyone, createCustomerGateway),
		syncCommand("listVpnCustomerGateways", anyone, listCustomerGateways),
		jobCommand("updateVpnCustomerGateway", anyone, updateCustomerGateway),
		jobCommand("deleteVpnCustomerGateway", anyone, deleteCustomerGateway),

		asyncCommand("createVpnConnection", anyone, createVPNConnection),
		syncCommand("listVpnConnections", anyone, listVPNConnections),
		jobCommand("resetVpnConnection", anyone, resetVPNConnection),
		jobCommand("deleteVpnConnection", anyone, deleteVPNConnection),
	},
	settings: []setting{
		{name: "site2site.vpn.vpngateway.connection.limit", value: "4"},
		{name: "site2site.vpn.customergateway.subnets.limit", value: "10"},
	},
	cleanUp: removeOwned[*customerGateway],
	network: networkHooks{vpcDeleted: func(s *Server, v *vpc) {
		for _, link := range where(s, func(link *vpnConnection) bool { return link.gateway.vpc == v }) {
			link.Removed = true
		}
		for _, g := range where(s, func(g *vpnGateway) bool { return g.vpc == v }) {
			g.Removed = true
		}
	}},
}

type vpnGateway struct {
	record
	owner
	vpc *vpc
	ip  netip.Addr
}

func (g *vpnGateway) String() string {
	return fmt.Sprintf(`Site2SiteVpnGateway {"id":%d,"uuid":%q}`, g.Num, g.ID)
}

type vpnGatewayReply struct {
	ID       string `json:"id"`
	PublicIP string `json:"publicip"`
	VPCID    string `json:"vpcid"`
	VPCName  string `json:"vpcname"`
	Display  bool   `json:"fordisplay,omitempty"`
	ownerFields
}

func (c *call) vpnGatewayReply(g *vpnGateway) vpnGatewayReply {
	return vpnGatewayReply{g.ID, g.ip.String(), g.vpc.ID, g.vpc.name, c.isRoot(), g.ownerFields()}
}

func createVPNGateway(c *call, p struct {
	VPC *vpc `param:"vpcid,required"`
}) (work, error) {
	v := p.VPC
	if err := c.checkVPC(v); err != nil {
		return work{}, err
	}
	ip := c.sourceNATOfVPC(v)
	switch {
	case first(c, func(g *vpnGateway) bool { return g.vpc == v }) != nil:
		return work{}, invalid("The VPN gateway of VPC %s already exists!", v)
	case ip == nil:
		return work{}, internal("Cannot found source nat ip of vpc %d", v.Num)
	}
	g := insert(c, &vpnGateway{owner: v.owner, vpc: v, ip: ip.address})
	return work{ID: g.ID, Run: func() (reply, error) { return one("vpngateway", c.vpnGatewayReply(g)), nil }}, nil
}

func listVPNGateways(c *call, p struct {
	scopeParams
	ID  *vpnGateway
	VPC *vpc `param:"vpcid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(g *vpnGateway) bool { return visible(g.account) && is(p.VPC, g.vpc) })
	slices.Reverse(rows)
	return page(c, "vpngateway", rows, c.vpnGatewayReply), nil
}

func (c *call) checkVPNGateway(g *vpnGateway) error {
	return c.checkOwned(g, "Unable to find specified Site to Site VPN gateway %d !")
}

func deleteVPNGateway(c *call, p struct {
	Gateway *vpnGateway `param:"id,required"`
}) (reply, error) {
	g := p.Gateway
	if err := c.checkVPNGateway(g); err != nil {
		return reply{}, err
	}
	if first(c, func(link *vpnConnection) bool { return link.gateway == g }) != nil {
		return reply{}, invalid("Unable to delete VPN gateway %s because there is still related VPN connections!", g)
	}
	g.Removed = true
	return success, nil
}
