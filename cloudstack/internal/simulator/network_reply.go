package simulator

import (
	"cmp"
	"strings"
)

type subnetFields struct {
	Gateway    string `json:"gateway,omitempty"`
	Netmask    string `json:"netmask,omitempty"`
	CIDR       string `json:"cidr,omitempty"`
	IP6Gateway string `json:"ip6gateway,omitempty"`
	IP6CIDR    string `json:"ip6cidr,omitempty"`
}

func (n *network) subnetFields() subnetFields {
	return subnetFields{n.ip4.gatewayText(), n.netmask(), n.ip4.cidr(), n.ip6.gatewayText(), n.ip6.cidr()}
}

type networkReply struct {
	ID                   string                `json:"id"`
	Name                 string                `json:"name"`
	DisplayText          string                `json:"displaytext"`
	BroadcastDomainType  string                `json:"broadcastdomaintype"`
	TrafficType          string                `json:"traffictype"`
	ZoneID               string                `json:"zoneid"`
	ZoneName             string                `json:"zonename"`
	OfferingID           string                `json:"networkofferingid"`
	OfferingName         string                `json:"networkofferingname"`
	OfferingDisplayText  string                `json:"networkofferingdisplaytext"`
	OfferingConserveMode bool                  `json:"networkofferingconservemode"`
	OfferingAvailability string                `json:"networkofferingavailability"`
	IsSystem             bool                  `json:"issystem"`
	State                string                `json:"state"`
	Related              string                `json:"related"`
	BroadcastURI         string                `json:"broadcasturi,omitempty"`
	DNS1                 string                `json:"dns1,omitempty"`
	DNS2                 string                `json:"dns2,omitempty"`
	IP6DNS1              string                `json:"ip6dns1,omitempty"`
	IP6DNS2              string                `json:"ip6dns2,omitempty"`
	Type                 string                `json:"type"`
	VLAN                 string                `json:"vlan,omitempty"`
	ACLType              string                `json:"acltype"`
	SubdomainAccess      bool                  `json:"subdomainaccess,omitempty"`
	Services             []networkServiceReply `json:"service"`
	NetworkDomain        string                `json:"networkdomain,omitempty"`
	PhysicalNetworkID    string                `json:"physicalnetworkid"`
	RestartRequired      bool                  `json:"restartrequired"`
	SpecifyVLAN          bool                  `json:"specifyvlan"`
	SpecifyIPRanges      bool                  `json:"specifyipranges"`
	VPCID                string                `json:"vpcid,omitempty"`
	VPCName              string                `json:"vpcname,omitempty"`
	CanUseForDeploy      bool                  `json:"canusefordeploy"`
	IsPersistent         bool                  `json:"ispersistent"`
	Tags                 []tagReply            `json:"tags"`
	Details              *struct{}             `json:"details,omitempty"`
	Display              bool                  `json:"displaynetwork,omitempty"`
	ACLID                string                `json:"aclid,omitempty"`
	ACLName              string                `json:"aclname,omitempty"`
	StretchedL2          bool                  `json:"strechedl2subnet"`
	RedundantRouter      bool                  `json:"redundantrouter"`
	SupportsAutoscaling  bool                  `json:"supportsvmautoscaling"`
	Created              string                `json:"created"`
	ReceivedBytes        int                   `json:"receivedbytes"`
	SentBytes            int                   `json:"sentbytes"`
	EgressAllowed        *bool                 `json:"egressdefaultpolicy,omitempty"`
	PublicMTU            int                   `json:"publicmtu"`
	PrivateMTU           int                   `json:"privatemtu"`
	KeepMACAddress       bool                  `json:"keepmacaddressonpublicnic,omitempty"`
	HasAnnotations       bool                  `json:"hasannotations"`
	NetworkCIDR          string                `json:"networkcidr,omitempty"`
	ReservedRange        string                `json:"reservediprange,omitempty"`
	InternetProtocol     string                `json:"internetprotocol,omitempty"`
	IP6Routing           string                `json:"ip6routing,omitempty"`
	// IP6Routes would lead to the router's public IPv6 address, and the zone has no range of those.
	IP6Routes []struct{} `json:"ip6routes,omitzero"`
	subnetFields
	ownerFields
}

const defaultMTU = 1500

func (n *network) aclType() string {
	if n.sharedWith != nil {
		return "Domain"
	}
	return "Account"
}

func (c *call) networkReply(n *network) networkReply {
	o := n.offering
	r := networkReply{
		ID: n.ID, Name: n.name, DisplayText: n.displayText, BroadcastDomainType: "Vlan", TrafficType: "Guest",
		ZoneID: n.zone.ID, PhysicalNetworkID: n.zone.guestNetwork.ID,
		ZoneName: n.zone.name, OfferingID: o.ID, OfferingName: o.name, OfferingDisplayText: o.displayText,
		OfferingConserveMode: o.conserveMode, OfferingAvailability: o.availability(), State: n.state, Related: n.ID,
		DNS1: cmp.Or(n.resolvers.dns1, n.zone.dns), DNS2: n.resolvers.dns2, IP6DNS1: n.resolvers.ip6DNS1,
		IP6DNS2: n.resolvers.ip6DNS2,
		Type:    o.guestType, ACLType: n.aclType(), Services: c.networkServices(n), NetworkDomain: n.networkDomain,
		SpecifyVLAN: o.specifyVLAN, SpecifyIPRanges: o.specifyIPRanges, CanUseForDeploy: true,
		// A network's tags have only their key and value.
		Tags:                each(n.tags, func(t tag) tagReply { return tagReply{Key: t.key, Value: t.value} }),
		SupportsAutoscaling: o.scalesInstances(), Created: date(n.Created), PublicMTU: defaultMTU,
		PrivateMTU:   defaultMTU,
		subnetFields: n.subnetFields(), ownerFields: n.ownerFields(),
	}
	if c.isRoot() {
		r.Details, r.Display = &struct{}{}, true
	}
	if c.isRoot() && n.vlan != "" {
		r.VLAN, r.BroadcastURI = n.vlan, "vlan://"+n.vlan
	}
	if o.dualStack {
		r.InternetProtocol, r.IP6Routing, r.IP6Routes = dualStack, "Static", []struct{}{}
	}
	if n.whole.IsValid() {
		r.NetworkCIDR, r.ReservedRange = n.whole.String(), n.reservedRange()
	}
	if d := n.sharedWith; d != nil {
		r.SubdomainAccess, r.ownerFields = true, ownerFields{DomainID: d.ID, Domain: d.name, DomainPath: d.path()}
	}
	if n.vpc != nil {
		r.VPCID, r.VPCName = n.vpc.ID, n.vpc.name
	} else if o.guestType == guestIsolated {
		r.EgressAllowed, r.KeepMACAddress = &o.egressAllowed, c.isRoot()
	}
	if n.acl != nil {
		r.ACLID, r.ACLName = n.acl.ID, n.acl.name
	}
	return r
}

// reservedRange names the addresses before and after those that instances may get.
func (n *network) reservedRange() string {
	var spans []string
	if start := n.whole.Addr().Next(); start != n.ip4.first {
		spans = append(spans, start.String()+"-"+n.ip4.first.Prev().String())
	}
	if last := lastAddress(n.whole).Prev(); last != n.ip4.last {
		spans = append(spans, n.ip4.last.Next().String()+"-"+last.String())
	}
	return strings.Join(spans, " , ")
}

type ipRangeReply struct {
	ID                string `json:"id"`
	ForVirtualNetwork bool   `json:"forvirtualnetwork"`
	ZoneID            string `json:"zoneid"`
	VLAN              string `json:"vlan"`
	StartIP           string `json:"startip,omitempty"`
	EndIP             string `json:"endip,omitempty"`
	StartIPv6         string `json:"startipv6,omitempty"`
	EndIPv6           string `json:"endipv6,omitempty"`
	NetworkID         string `json:"networkid"`
	PhysicalNetworkID string `json:"physicalnetworkid"`
	ForSystemVMs      bool   `json:"forsystemvms"`
	subnetFields
	ownerFields
}

func (r *ipRange) reply() ipRangeReply {
	if r.added != nil {
		return r.added.reply()
	}
	n := r.network
	fields := ipRangeReply{
		ID: r.ID, ZoneID: n.zone.ID, VLAN: n.vlan, StartIP: n.ip4.first.String(), EndIP: n.ip4.last.String(),
		NetworkID: n.ID, PhysicalNetworkID: n.zone.guestNetwork.ID,
		subnetFields: n.subnetFields(), ownerFields: n.ownerFields(),
	}
	if n.sharedWith != nil {
		fields.Account = "system"
	}
	if r.hasIPv6Range {
		fields.StartIPv6, fields.EndIPv6 = n.ip6.first.String(), n.ip6.last.String()
	}
	return fields
}
