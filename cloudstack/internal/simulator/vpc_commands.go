package simulator

import (
	"cmp"
	"net/netip"
	"slices"
)

var vpcFamily = family{
	seed: func(s *Server) {
		seedVPCOfferings(s)
		seedACLLists(s)
	},
	commands: []command{
		syncCommand("listVPCOfferings", anyone, listVPCOfferings),
		asyncCommand("createVPC", anyone, createVPC),
		syncCommand("listVPCs", anyone, listVPCs),
		jobCommand("updateVPC", anyone, updateVPC),
		jobCommand("deleteVPC", anyone, deleteVPC),

		asyncCommand("createNetworkACLList", anyone, createNetworkACLList),
		syncCommand("listNetworkACLLists", anyone, listNetworkACLLists),
		jobCommand("updateNetworkACLList", anyone, updateNetworkACLList),
		jobCommand("deleteNetworkACLList", anyone, deleteNetworkACLList),
		jobCommand("replaceNetworkACLList", anyone, replaceNetworkACLList),

		asyncCommand("createNetworkACL", anyone, createNetworkACL),
		syncCommand("listNetworkACLs", anyone, listNetworkACLs),
		jobCommand("updateNetworkACLItem", anyone, updateNetworkACLItem).answersAs("createnetworkaclresponse"),
		jobCommand("moveNetworkAclItem", anyone, moveNetworkACLItem).answersAs("moveNetworkAclItemResponse"),
		jobCommand("deleteNetworkACL", anyone, deleteNetworkACL),
	},
	settings: []setting{{name: "vpc.max.networks", value: "3"}},
	usage: func(s *Server, a *account, total *amounts) {
		total[resourceVPC] += int64(len(s.vpcsOf(a)))
	},
	owned: func(s *Server, a *account) []string {
		if len(s.vpcsOf(a)) > 0 {
			return []string{"vpcs"}
		}
		return nil
	},
	cleanUp: func(s *Server, a *account) {
		for _, v := range s.vpcsOf(a) {
			s.removeVPC(v)
		}
	},
	taggable: []tagKind{taggable[*vpc]("Vpc"), taggable[*aclRule]("NetworkACL")},
}

func (s *Server) vpcsOf(a *account) []*vpc {
	return where(s, func(v *vpc) bool { return v.account == a })
}

func (c *call) checkVPC(v *vpc) error {
	return c.checkOwned(v, "unable to find VPC id=%d")
}

type vpcReply struct {
	ID                   string         `json:"id"`
	Name                 string         `json:"name"`
	DisplayText          string         `json:"displaytext"`
	State                string         `json:"state"`
	ZoneID               string         `json:"zoneid"`
	ZoneName             string         `json:"zonename"`
	Services             []serviceReply `json:"service"`
	CIDR                 string         `json:"cidr"`
	OfferingID           string         `json:"vpcofferingid"`
	OfferingName         string         `json:"vpcofferingname"`
	OfferingConserveMode bool           `json:"vpcofferingconservemode"`
	Created              string         `json:"created"`
	Networks             []networkReply `json:"network"`
	RestartRequired      bool           `json:"restartrequired"`
	NetworkDomain        string         `json:"networkdomain"`
	Tags                 []tagReply     `json:"tags"`
	Display              bool           `json:"fordisplay,omitempty"`
	DistributedRouter    bool           `json:"distributedvpcrouter"`
	RegionLevel          bool           `json:"regionlevelvpc"`
	RedundantRouter      bool           `json:"redundantvpcrouter"`
	PublicMTU            int            `json:"publicmtu"`
	KeepMACAddress       bool           `json:"keepmacaddressonpublicnic,omitempty"`
	HasAnnotations       bool           `json:"hasannotations"`
	ownerFields
}

func (c *call) vpcReply(v *vpc) vpcReply {
	return vpcReply{
		ID: v.ID, Name: v.name, DisplayText: v.displayText, State: "Enabled", ZoneID: v.zone.ID, ZoneName: v.zone.name,
		Services: v.offering.serviceReplies(), CIDR: v.cidr.String(), OfferingID: v.offering.ID,
		OfferingName: v.offering.name, Created: date(v.Created), Networks: each(c.tiers(v), c.networkReply),
		NetworkDomain: v.networkDomain, Tags: tagReplies("Vpc", v), Display: c.isRoot(),
		RedundantRouter: v.offering.redundant, OfferingConserveMode: v.offering.conserveMode,
		PublicMTU: defaultMTU, KeepMACAddress: c.isRoot(), ownerFields: v.ownerFields(),
	}
}

func createVPC(c *call, p struct {
	ownerParams
	Name              string       `param:",required"`
	Zone              *zone        `param:"zoneid,required"`
	Offering          *vpcOffering `param:"vpcofferingid,required"`
	CIDR, DisplayText string
	NetworkDomain     *string
	Start             *bool
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	cidr, _ := netip.ParsePrefix(p.CIDR)
	switch {
	case err != nil:
		return work{}, err
	case p.Zone.Removed || p.Offering.Removed || p.Offering.disabled:
		return work{}, invalid("Unable to find the zone or the vpc offering in Enabled state by specified id")
	case !cidr.Addr().Is4():
		return work{}, invalid("Invalid CIDR specified %s", p.CIDR)
	case !isPrivate(cidr):
		return work{}, invalid("Guest Cidr %s is not RFC1918 compliant", p.CIDR)
	}
	if err := cmp.Or(checkNetworkDomain(p.NetworkDomain),
		c.checkLimits(o.account, amounts{resourceVPC: 1})); err != nil {
		return work{}, err
	}
	v := insert(c, &vpc{
		owner: o, name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), zone: p.Zone, offering: p.Offering,
		cidr:          cidr,
		networkDomain: valueOr(p.NetworkDomain, o.defaultNetworkDomain()),
	})
	abort := func() { c.removeVPC(v) }
	return work{ID: v.ID, InstanceType: "Vpc", Abort: abort, Run: func() (reply, error) {
		if v.Removed || valueOr(p.Start, true) && c.startVPC(v) != nil {
			abort()
			return reply{}, failure(codeInternal, "Failed to create VPC")
		}
		return one("vpc", c.vpcReply(v)), nil
	}}, nil
}

func listVPCs(c *call, p struct {
	scopeParams
	ID                         *vpc
	Zone                       *zone        `param:"zoneid"`
	Offering                   *vpcOffering `param:"vpcofferingid"`
	Name, DisplayText, Keyword string
	CIDR, State                *string
	Tags                       paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	name, text, keyword := like(p.Name), like(p.DisplayText), like(p.Keyword)
	rows := narrow(c, p.ID, func(v *vpc) bool {
		return visible(v.account) && is(p.Zone, v.zone) && is(p.Offering, v.offering) && name(v.name) &&
			text(v.displayText) &&
			keyword(v.name, v.displayText) && nameIs(p.CIDR, v.cidr.String()) && nameIs(p.State, "Enabled") &&
			v.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	return page(c, "vpc", rows, c.vpcReply), nil
}

func updateVPC(c *call, p struct {
	VPC               *vpc `param:"id,required"`
	Name, DisplayText *string
}) (reply, error) {
	if err := c.checkVPC(p.VPC); err != nil {
		return reply{}, err
	}
	assign(&p.VPC.name, p.Name)
	assign(&p.VPC.displayText, p.DisplayText)
	return one("vpc", c.vpcReply(p.VPC)), nil
}

func deleteVPC(c *call, p struct {
	VPC *vpc `param:"id,required"`
}) (reply, error) {
	if err := c.checkVPC(p.VPC); err != nil {
		return reply{}, err
	}
	p.VPC.tags = nil // Even if the delete is then refused.
	if tiers := c.tiers(p.VPC); len(tiers) > 0 {
		return reply{}, invalid("Can't delete VPC %s as its used by %d networks", p.VPC, len(tiers))
	}
	c.removeVPC(p.VPC)
	return success, nil
}
