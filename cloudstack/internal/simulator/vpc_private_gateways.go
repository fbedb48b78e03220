package simulator

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

var privateGatewayFamily = family{
	commands: []command{
		asyncCommand("createPrivateGateway", anyone, createPrivateGateway),
		syncCommand("listPrivateGateways", anyone, listPrivateGateways),
		asyncCommand("deletePrivateGateway", anyone, deletePrivateGateway),

		asyncCommand("createStaticRoute", anyone, createStaticRoute),
		syncCommand("listStaticRoutes", anyone, listStaticRoutes),
		asyncCommand("deleteStaticRoute", anyone, deleteStaticRoute),
	},
	taggable: []tagKind{taggable[*staticRoute]("StaticRoute")},
	network: networkHooks{
		vpcDeleted: func(s *Server, v *vpc) {
			for _, r := range where(s, func(r *staticRoute) bool { return r.vpc == v }) {
				s.removeStaticRoute(r)
			}
			for _, g := range where(s, func(g *privateGateway) bool { return g.vpc == v }) {
				g.Removed = true
			}
		},
	},
}

type privateGateway struct {
	record
	owner
	vpc                       *vpc
	address, gateway, netmask netip.Addr
	vlan                      string
	acl                       *aclList
	sourceNAT                 bool
	// associated is the network whose VLAN the gateway shares, or nil if it was given a VLAN.
	associated *network
	// ready is false until the router has the interface.
	ready bool
}

func (g *privateGateway) subnet() netip.Prefix {
	bits, _ := net.IPMask(g.netmask.AsSlice()).Size()
	return netip.PrefixFrom(g.gateway, bits).Masked()
}

func (g *privateGateway) state() string {
	if g.ready {
		return "Ready"
	}
	return "Creating"
}

type privateGatewayReply struct {
	ID                  string `json:"id"`
	Gateway             string `json:"gateway"`
	Netmask             string `json:"netmask"`
	IPAddress           string `json:"ipaddress"`
	ZoneID              string `json:"zoneid"`
	ZoneName            string `json:"zonename"`
	VLAN                string `json:"vlan,omitempty"`
	VPCID               string `json:"vpcid"`
	VPCName             string `json:"vpcname"`
	PhysicalNetworkID   string `json:"physicalnetworkid"`
	State               string `json:"state"`
	SourceNAT           bool   `json:"sourcenatsupported"`
	ACLID               string `json:"aclid"`
	ACLName             string `json:"aclname"`
	AssociatedNetworkID string `json:"associatednetworkid,omitempty"`
	AssociatedNetwork   string `json:"associatednetwork,omitempty"`
	ownerFields
}

func (c *call) privateGatewayReply(g *privateGateway) privateGatewayReply {
	z := g.vpc.zone
	r := privateGatewayReply{
		ID: g.ID, Gateway: g.gateway.String(), Netmask: g.netmask.String(), IPAddress: g.address.String(),
		ZoneID: z.ID, ZoneName: z.name, VPCID: g.vpc.ID, VPCName: g.vpc.name, PhysicalNetworkID: z.guestNetwork.ID,
		State: g.state(), SourceNAT: g.sourceNAT, ACLID: g.acl.ID, ACLName: g.acl.name, ownerFields: g.ownerFields(),
	}
	if c.isRoot() {
		r.VLAN = "vlan://" + g.vlan
	}
	if g.associated != nil {
		r.AssociatedNetworkID, r.AssociatedNetwork = g.associated.ID, g.associated.name
	}
	return r
}

type privateGatewayParams struct {
	VPC                         *vpc   `param:"vpcid,required"`
	IPAddress, Gateway, Netmask string `param:",required"`
	VLAN                        string `param:",admin"`
	BypassVLANOverlapCheck      bool   `param:",admin"`
	SourceNATSupported          bool
	ACL                         *aclList         `param:"aclid"`
	Associated                  *network         `param:"associatednetworkid"`
	Offering                    *networkOffering `param:"networkofferingid"`
}

// createPrivateGateway does not check that the address is in the gateway's subnet.
func createPrivateGateway(c *call, p privateGatewayParams) (work, error) {
	if err := c.checkVPC(p.VPC); err != nil {
		return work{}, err
	}
	deny := first(c, func(l *aclList) bool { return l.builtIn && l.name == aclDefaultDeny })
	g := &privateGateway{
		owner: p.VPC.owner, vpc: p.VPC, vlan: strings.TrimPrefix(p.VLAN, "vlan://"), acl: cmp.Or(p.ACL, deny),
		sourceNAT: p.SourceNATSupported, associated: p.Associated,
	}
	g.address, _ = netip.ParseAddr(p.IPAddress)
	g.gateway, _ = netip.ParseAddr(p.Gateway)
	g.netmask, _ = netip.ParseAddr(p.Netmask)
	switch {
	case p.VLAN == "" && p.Associated == nil:
		return work{}, invalid("One of vlanId and associatedNetworkId must be specified")
	case p.VLAN != "" && p.Associated != nil:
		return work{}, invalid("vlanId and associatedNetworkId are mutually exclusive")
	case p.Offering != nil && p.Offering.specifyVLAN && p.VLAN == "":
		return work{}, invalid("vlanId must be specified for this network offering")
	case p.Offering != nil && !p.Offering.specifyVLAN && p.Associated == nil:
		return work{}, invalid("associatedNetworkId must be specified for this network offering")
	case g.acl.Removed || !g.acl.builtIn && g.acl.vpc != g.vpc:
		return work{}, invalid("Private gateway and network acl are not in the same vpc.")
	case !g.address.Is4() || !g.gateway.Is4() || !g.netmask.Is4():
		return work{}, invalid("Invalid format for the ip address parameter")
	}
	if err := c.takeGatewayVLAN(g, p.BypassVLANOverlapCheck); err != nil {
		return work{}, err
	}
	insert(c, g)
	return work{
		ID: g.ID, InstanceType: "PrivateGateway", Abort: func() { g.Removed = true },
		Run: func() (reply, error) {
			g.ready = true
			return one("privategateway", c.privateGatewayReply(g)), nil
		},
	}, nil
}

func (c *call) takeGatewayVLAN(g *privateGateway, bypass bool) error {
	if n := g.associated; n != nil {
		switch {
		case n.Removed || n.offering.guestType == guestShared:
			return invalid("Associated network MUST be an Isolated or L2 network")
		case n.owner != g.owner:
			return invalid("The new network and associated network MUST be owned by same account")
		case n.ip4.prefix.Contains(g.address):
			return invalid("The IP range (%[1]s-%[1]s) overlaps with cidr of associated network: %s (%s)",
				g.address, n.name, n.ip4.prefix)
		}
		err := c.implementNetwork(n)
		g.vlan = n.vlan
		return err
	}
	z := g.vpc.zone
	number, _ := strconv.Atoi(g.vlan)
	twin := first(c, func(o *privateGateway) bool {
		return o.vpc == g.vpc && o.vlan == g.vlan && o.subnet() == g.subnet()
	})
	switch {
	case twin != nil:
		return invalid("Private network for the vlan: vlan://%s and cidr  %s  already exists for Vpc %s in zone %s",
			g.vlan, g.subnet(), g.vpc, z.name)
	case !bypass && z.guestNetwork.hasVLAN(number):
		return invalid("The VLAN tag to use for new guest network, %s is already being used for dynamic vlan "+
			"allocation for the guest network in zone %s", g.vlan, z.name)
	}
	return nil
}

func listPrivateGateways(c *call, p struct {
	scopeParams
	ID  *privateGateway
	VPC *vpc `param:"vpcid"`
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(g *privateGateway) bool { return visible(g.account) && is(p.VPC, g.vpc) })
	slices.Reverse(rows)
	return page(c, "privategateway", rows, c.privateGatewayReply), nil
}

func (c *call) replaceGatewayACL(g *privateGateway, list *aclList) (reply, error) {
	switch {
	case g.Removed:
		return reply{}, invalid("Unable to find specified private gateway")
	case list.Removed:
		return reply{}, invalid("Unable to find specified NetworkACL")
	case !list.builtIn && list.vpc != g.vpc:
		return reply{}, invalid("private gateway: %s and ACL: %s do not belong to the same VPC", g.ID, list.ID)
	}
	if err := c.checkAccess(g.account); err != nil {
		return reply{}, err
	}
	g.acl = list
	return success, nil
}

func deletePrivateGateway(c *call, p struct {
	Gateway *privateGateway `param:"id,required"`
}) (work, error) {
	g := p.Gateway
	if g.Removed {
		return work{}, invalid("Invalid private gateway id")
	}
	return work{InstanceType: "PrivateGateway", Run: func() (reply, error) {
		if err := c.checkAccess(g.account); err != nil {
			return reply{}, err
		}
		if g.associated == nil && !c.isRoot() {
			return reply{}, invalid("Unable to delete private gateway with specified vlan by non-ROOT accounts")
		}
		if routes := where(c, func(r *staticRoute) bool { return r.gateway == g }); len(routes) > 0 {
			return reply{}, internal(`Can't delete private gateway VpcGateway {"id":%d,"uuid":%q} as it has %d static `+
				"routes applied. Remove the routes first", g.Num, g.ID, len(routes))
		}
		g.Removed = true
		return success, nil
	}}, nil
}
