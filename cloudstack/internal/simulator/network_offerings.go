package simulator

import (
	"cmp"
	"slices"
	"strconv"
)

var (
	basicServices = []string{"Dhcp", "Dns", "UserData"}
	natServices   = slices.Concat(basicServices, []string{"SourceNat", "StaticNat", "PortForwarding", "Vpn"})
)

func natWith(more ...string) []string { return slices.Concat(natServices, more) }

// routerOfferingID stands for the system service offering of virtual routers, which is not modelled.
const routerOfferingID = "5e0b7a52-6c1d-4f0e-9a33-7d41c2f8b9e6"

func seedNetworkOfferings(s *Server) {
	internalLB := providerMap{"Lb": {"InternalLbVm"}}
	for _, service := range slices.Concat(basicServices, []string{"SourceNat", "NetworkACL"}) {
		internalLB[service] = []string{"VpcVirtualRouter"}
	}
	for _, o := range []*networkOffering{
		{
			name:        "DefaultSharedNetworkOfferingWithSGService",
			displayText: "Offering for Shared Security group enabled networks",
			guestType:   guestShared, services: slices.Concat(basicServices, []string{"SecurityGroup"}),
			specifyVLAN: true, specifyIPRanges: true,
		},
		{
			name: "DefaultSharedNetworkOffering", displayText: "Offering for Shared networks",
			guestType: guestShared, services: basicServices, specifyVLAN: true, specifyIPRanges: true,
		},
		{
			name:        "DefaultIsolatedNetworkOfferingWithSourceNatService",
			displayText: "Offering for Isolated networks with Source Nat service enabled",
			guestType:   guestIsolated, services: natWith("Lb", "Firewall"), required: true,
		},
		{
			name:        "DefaultIsolatedNetworkOffering",
			displayText: "Offering for Isolated networks with no Source Nat service",
			guestType:   guestIsolated, services: basicServices, specifyVLAN: true, specifyIPRanges: true,
		},
		{
			name:        "DefaultIsolatedNetworkOfferingForVpcNetworks",
			displayText: "Offering for Isolated Vpc networks with Source Nat service enabled",
			guestType:   guestIsolated, services: natWith("Lb", "NetworkACL"), forVPC: true,
		},
		{
			name:        "DefaultIsolatedNetworkOfferingForVpcNetworksNoLB",
			displayText: "Offering for Isolated Vpc networks with Source Nat service enabled and LB service Disabled",
			guestType:   guestIsolated, services: natWith("NetworkACL"), forVPC: true,
		},
		{
			name:        "DefaultIsolatedNetworkOfferingForVpcNetworksWithInternalLB",
			displayText: "Offering for Isolated Vpc networks with Internal LB support",
			guestType:   guestIsolated, services: internalLB.services(), forVPC: true, internalLB: true,
			offeringSettings: offeringSettings{providers: internalLB},
		},
		{name: "DefaultL2NetworkOffering", displayText: "Offering for L2 networks", guestType: guestL2},
		{
			name: "DefaultL2NetworkOfferingVlan", displayText: "Offering for L2 networks VLAN", guestType: guestL2,
			specifyVLAN: true,
		},
		{
			name:        "DefaultL2NetworkOfferingConfigDrive",
			displayText: "Offering for L2 networks with config drive user data",
			guestType:   guestL2, services: []string{"UserData"}, configDrive: true,
		},
		{
			name:        "DefaultNetworkOfferingforKubernetesService",
			displayText: "Network Offering used for CloudStack Kubernetes service",
			guestType:   guestIsolated, services: natWith("Lb", "Firewall"), required: true, egressAllowed: true,
		},
	} {
		o.conserveMode = !o.forVPC || o.offers("Lb") && !o.internalLB
		insert(s, o)
	}
}

func seedVPCOfferings(s *Server) {
	services := natWith("Lb", "NetworkACL")
	for _, o := range []*vpcOffering{
		{name: "Default VPC offering"}, {name: "Redundant VPC offering", redundant: true},
	} {
		o.displayText, o.services = o.name, services
		insert(s, o)
	}
}

type serviceReply struct {
	Name      string                 `json:"name"`
	Providers []serviceProviderReply `json:"provider"`
}

type serviceProviderReply struct {
	Name string `json:"name"`
}

func (o *networkOffering) serviceReplies() []serviceReply {
	if o.providers != nil {
		return o.providers.replies()
	}
	if o.configDrive {
		return []serviceReply{{"UserData", []serviceProviderReply{{"ConfigDrive"}}}}
	}
	return serviceReplies(o.services, o.forVPC)
}

// ownServiceReplies adds what only the offering's own reply has. Of the capabilities, only one is modelled.
func (o *networkOffering) ownServiceReplies() []networkServiceReply {
	return each(o.serviceReplies(), func(service serviceReply) networkServiceReply {
		r := networkServiceReply{serviceReply: service}
		if service.Name == "SourceNat" {
			r.Capabilities = []balancerCapabilityReply{{"RedundantRouter", strconv.FormatBool(o.redundant)}}
		}
		return r
	})
}

func (o *vpcOffering) serviceReplies() []serviceReply {
	if o.providers != nil {
		return o.providers.replies()
	}
	return serviceReplies(o.services, true)
}

func serviceReplies(services []string, forVPC bool) []serviceReply {
	return each(services, func(service string) serviceReply {
		provider := "VirtualRouter"
		if forVPC {
			provider = "VpcVirtualRouter"
		} else if service == "SecurityGroup" {
			provider = "SecurityGroupProvider"
		}
		return serviceReply{service, []serviceProviderReply{{provider}}}
	})
}

type networkOfferingReply struct {
	ID                string                `json:"id"`
	Name              string                `json:"name"`
	DisplayText       string                `json:"displaytext"`
	Created           string                `json:"created"`
	TrafficType       string                `json:"traffictype"`
	IsDefault         bool                  `json:"isdefault"`
	SpecifyVLAN       bool                  `json:"specifyvlan"`
	ConserveMode      bool                  `json:"conservemode"`
	SpecifyIPRanges   bool                  `json:"specifyipranges"`
	Availability      string                `json:"availability"`
	NetworkRate       int                   `json:"networkrate"`
	State             string                `json:"state"`
	GuestIPType       string                `json:"guestiptype"`
	ServiceOfferingID string                `json:"serviceofferingid"`
	Services          []networkServiceReply `json:"service"`
	ForVPC            bool                  `json:"forvpc"`
	ForNSX            bool                  `json:"fornsx"`
	ForTungsten       bool                  `json:"fortungsten"`
	IsPersistent      bool                  `json:"ispersistent"`
	EgressAllowed     bool                  `json:"egressdefaultpolicy"`
	StretchedL2       bool                  `json:"supportsstrechedl2subnet"`
	PublicAccess      bool                  `json:"supportspublicaccess"`
	InternalLB        bool                  `json:"supportsinternallb"`
	InternetProtocol  string                `json:"internetprotocol"`
	SpecifyASNumber   bool                  `json:"specifyasnumber"`
	HasAnnotations    bool                  `json:"hasannotations"`
	Tags              string                `json:"tags,omitempty"`
	MaxConnections    int                   `json:"maxconnections,omitempty"`
	offeringSettingsFields
}

func (o *networkOffering) availability() string {
	if o.required {
		return "Required"
	}
	return "Optional"
}

func offeringState(disabled bool) string {
	if disabled {
		return "Disabled"
	}
	return "Enabled"
}

func protocolName(isDualStack bool) string {
	if isDualStack {
		return dualStack
	}
	return "IPv4"
}

func (o *networkOffering) reply() networkOfferingReply {
	return networkOfferingReply{
		ID: o.ID, Name: o.name, DisplayText: o.displayText, Created: date(o.Created), TrafficType: "Guest",
		IsDefault:   !o.custom,
		SpecifyVLAN: o.specifyVLAN, ConserveMode: o.conserveMode, SpecifyIPRanges: o.specifyIPRanges,
		Availability: o.availability(),
		NetworkRate:  cmp.Or(max(valueOr(o.rate, 200), 0), -1),
		State:        offeringState(o.disabled), GuestIPType: o.guestType, ServiceOfferingID: routerOfferingID,
		Services: o.ownServiceReplies(), ForVPC: o.forVPC, EgressAllowed: o.egressAllowed,
		InternetProtocol: protocolName(o.dualStack), InternalLB: o.internalLB, IsPersistent: o.persistent, Tags: o.tags,
		MaxConnections: o.maxConnections, offeringSettingsFields: o.fields(),
	}
}

func offersAll(services, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(w string) bool {
		return !slices.ContainsFunc(services, func(service string) bool { return sameName(service, w) })
	})
}

func listNetworkOfferings(c *call, p struct {
	ID                                                  *networkOffering
	Name, GuestIPType, State, Availability, TrafficType *string
	Keyword, DisplayText                                string
	ForVPC, SpecifyVLAN, SpecifyIPRanges, IsDefault     *bool
	SourceNATSupported                                  *bool
	SupportedServices                                   []string
	Zone                                                *zone `param:"zoneid"`
}) (reply, error) {
	keyword, text := like(p.Keyword), like(p.DisplayText)
	rows := narrow(c, p.ID, func(o *networkOffering) bool {
		return nameIs(p.Name, o.name) && keyword(o.name, o.displayText) && text(o.displayText) &&
			nameIs(p.GuestIPType, o.guestType) && o.shownTo(c, p.Zone) && nameIs(p.State, offeringState(o.disabled)) &&
			nameIs(p.Availability, o.availability()) && nameIs(p.TrafficType, "Guest") &&
			equals(p.ForVPC, o.forVPC) && equals(p.SpecifyVLAN, o.specifyVLAN) &&
			equals(p.SpecifyIPRanges, o.specifyIPRanges) &&
			equals(p.IsDefault, !o.custom) && equals(p.SourceNATSupported, o.offers("SourceNat")) &&
			offersAll(o.services, p.SupportedServices)
	})
	return page(c, "networkoffering", rows, (*networkOffering).reply), nil
}

type vpcOfferingReply struct {
	ID                string         `json:"id"`
	Name              string         `json:"name"`
	DisplayText       string         `json:"displaytext"`
	Created           string         `json:"created"`
	IsDefault         bool           `json:"isdefault"`
	State             string         `json:"state"`
	Services          []serviceReply `json:"service"`
	DistributedRouter bool           `json:"distributedvpcrouter"`
	RegionLevel       bool           `json:"supportsregionLevelvpc"`
	ForNSX            bool           `json:"fornsx"`
	InternetProtocol  string         `json:"internetprotocol"`
	SpecifyASNumber   bool           `json:"specifyasnumber"`
	ConserveMode      bool           `json:"conservemode"`
	offeringSettingsFields
}

func (o *vpcOffering) reply() vpcOfferingReply {
	return vpcOfferingReply{
		ID: o.ID, Name: o.name, DisplayText: o.displayText, Created: date(o.Created), IsDefault: !o.custom,
		State: offeringState(o.disabled), Services: o.serviceReplies(), InternetProtocol: protocolName(o.dualStack),
		ConserveMode: o.conserveMode, offeringSettingsFields: o.fields(),
	}
}

func listVPCOfferings(c *call, p struct {
	ID                         *vpcOffering
	Name, DisplayText, Keyword string
	State                      *string
	IsDefault                  *bool
	SupportedServices          []string
	Zone                       *zone `param:"zoneid"`
}) (reply, error) {
	name, text := like(p.Name), like(cmp.Or(p.Keyword, p.DisplayText))
	rows := narrow(c, p.ID, func(o *vpcOffering) bool {
		return name(o.name) && text(o.name, o.displayText) && nameIs(p.State, offeringState(o.disabled)) &&
			equals(p.IsDefault, !o.custom) && o.shownTo(c, p.Zone) && offersAll(o.services, p.SupportedServices)
	})
	return page(c, "vpcoffering", rows, (*vpcOffering).reply), nil
}
