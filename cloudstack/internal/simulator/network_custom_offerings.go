package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var serviceNames = []string{
	"Vpn", "Dhcp", "Dns", "Firewall", "Lb", "UserData", "SourceNat", "StaticNat", "PortForwarding", "SecurityGroup",
	"NetworkACL", "Connectivity",
}

// spelled returns the name that equals text in any letter case, or "".
func spelled(text string, names ...string) string {
	if at := slices.IndexFunc(names, func(name string) bool { return sameName(name, text) }); at >= 0 {
		return names[at]
	}
	return ""
}

// A providerMap holds an offering's services. A service may have no provider.
type providerMap map[string][]string

func (m providerMap) has(service string) bool {
	_, found := m[service]
	return found
}

func (m providerMap) uses(providers ...string) bool {
	for _, list := range m {
		if slices.ContainsFunc(list, func(name string) bool { return slices.Contains(providers, name) }) {
			return true
		}
	}
	return false
}

func (m providerMap) services() []string {
	return slices.DeleteFunc(slices.Clone(serviceNames), func(name string) bool { return !m.has(name) })
}

func (m providerMap) replies() []serviceReply {
	return each(m.services(), func(service string) serviceReply {
		return serviceReply{service, each(m[service], func(name string) serviceProviderReply {
			return serviceProviderReply{name}
		})}
	})
}

// newServicesParams are what the commands that create a network offering and a VPC offering both take.
type newServicesParams struct {
	Name                                       string `param:",required"`
	DisplayText, InternetProtocol              string
	SupportedServices                          []string
	ServiceProviderList, ServiceCapabilityList paramMap
	Enable                                     bool
	Domains                                    []*domain `param:"domainid"`
	Zones                                      []*zone   `param:"zoneid"`
	NetworkMode, RoutingMode                   string    `param:",added=4.20"`
}

// providers reads the services, together with those that the server adds. Each starts with the default providers.
func (p newServicesParams) providers(defaults []string, added ...string) (providerMap, error) {
	providers, named := providerMap{}, providerMap{}
	for _, text := range slices.Concat(p.SupportedServices, added) {
		if spelled(text, serviceNames...) == "" {
			return nil, invalid("Invalid service %s", text)
		}
		providers[spelled(text, serviceNames...)] = defaults
	}
	for _, entry := range p.ServiceProviderList {
		service := spelled(entry["service"], serviceNames...)
		provider := spelled(entry["provider"], "VirtualRouter", "VpcVirtualRouter", "InternalLbVm", "ConfigDrive",
			"SecurityGroupProvider", "Netscaler", "Ovs")
		switch {
		case !providers.has(service):
			return nil, invalid("Service %s is not enabled for the network offering, can't add a provider to it",
				entry["service"])
		case provider == "":
			return nil, invalid("Invalid service provider: %s", entry["provider"])
		}
		named[service] = append(named[service], provider)
		providers[service] = named[service]
	}
	return providers, nil
}

// capability returns the value that was sent for a capability, or "".
func (p newServicesParams) capability(service, name string) string {
	for _, entry := range p.ServiceCapabilityList {
		if sameName(entry["service"], service) && (name == "" || sameName(entry["capabilitytype"], name)) {
			return entry["capabilityvalue"]
		}
	}
	return ""
}

// offeringSettings is what network offerings and VPC offerings that were made by hand have in common.
type offeringSettings struct {
	// firstName stays taken after the offering is renamed.
	firstName                string
	providers                providerMap
	networkMode, routingMode string
	// audience holds only zones and domains.
	audience offering
}

func (p newServicesParams) settings(c *call, providers providerMap) (offeringSettings, error) {
	settings := offeringSettings{
		firstName: p.Name, providers: providers, networkMode: p.NetworkMode,
		routingMode: spelled(p.RoutingMode, "Static", "Dynamic"),
	}
	switch {
	case !slices.Contains([]string{"", "NATTED", "ROUTED"}, p.NetworkMode):
		return settings, invalid("Invalid mode passed. Valid values: [NATTED, ROUTED]")
	case sameName(p.InternetProtocol, dualStack) && !c.settingBool("ipv6.offering.enabled"):
		return settings, invalid("Configuration ipv6.offering.enabled needs to be enabled for creating IPv6 " +
			"supported network offering")
	}
	return settings, settings.audience.setScope(p.Zones, p.Domains)
}

func (o *offeringSettings) shownTo(c *call, z *zone) bool {
	return (c.isRoot() || o.audience.offeredTo(c.caller.domain)) && (z == nil || o.audience.offeredIn(z))
}

// offeringSettingsFields is what the replies of both sorts of offering embed.
type offeringSettingsFields struct {
	NetworkMode string `json:"networkmode,omitempty"`
	RoutingMode string `json:"routingmode,omitempty"`
	offeringScopeFields
}

func (o *offeringSettings) fields() offeringSettingsFields {
	return offeringSettingsFields{o.networkMode, o.routingMode, o.audience.scopeFields((*domain).storedPath)}
}

type offeringSettingsChange struct {
	Name, DisplayText *string
	State             string
	Domains           string `param:"domainid,max=4096"`
	Zones             string `param:"zoneid,max=4096"`
}

func (p offeringSettingsChange) apply(c *call, o *offeringSettings, name, displayText *string, disabled *bool) error {
	domains, knownDomains := scopeList(c, p.Domains, "public", o.audience.domains)
	zones, knownZones := scopeList(c, p.Zones, "all", o.audience.zones)
	switch {
	case !knownDomains || !knownZones:
		return invalid("Failed to create network offering because invalid domain or zone has been specified.")
	case p.State != "" && spelled(p.State, "Enabled", "Disabled", "Inactive") == "":
		return invalid("Incorrect state value: %s", p.State)
	case p.State != "":
		*disabled = !sameName(p.State, "Enabled")
	}
	assign(name, p.Name)
	assign(displayText, p.DisplayText)
	return o.audience.setScope(zones, domains)
}

func (o *networkOffering) String() string {
	return fmt.Sprintf(`NetworkOffering {"id":%d,"name":%q,"trafficType":"Guest","uuid":%q}`, o.Num, o.name, o.ID)
}

type createNetworkOfferingParams struct {
	newServicesParams
	GuestIPType                                string `param:",required"`
	Tags                                       string `param:",max=4096"`
	SpecifyVLAN, SpecifyIPRanges, IsPersistent bool
	ForVPC, ConserveMode, EgressDefaultPolicy  *bool
	NetworkRate, MaxConnections                *int
}

func createNetworkOffering(c *call, p createNetworkOfferingParams) (reply, error) {
	providers, err := p.providers(nil)
	if err != nil {
		return reply{}, err
	}
	if providers.has("SecurityGroup") {
		providers["SecurityGroup"] = []string{"SecurityGroupProvider"}
	}
	if slices.Contains(slices.Concat(providers["StaticNat"], providers["PortForwarding"]), "VirtualRouter") {
		providers["Firewall"] = []string{"VirtualRouter"}
	}
	forTiers := providers.has("NetworkACL") || providers.uses("VpcVirtualRouter", "InternalLbVm")
	o := &networkOffering{
		name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), services: providers.services(),
		guestType:   spelled(p.GuestIPType, guestIsolated, guestShared, guestL2),
		specifyVLAN: p.SpecifyVLAN, specifyIPRanges: p.SpecifyIPRanges, conserveMode: valueOr(p.ConserveMode, true),
		forVPC:        valueOr(p.ForVPC, forTiers),
		egressAllowed: valueOr(p.EgressDefaultPolicy, true), custom: true, disabled: !p.Enable,
		dualStack:   sameName(p.InternetProtocol, dualStack),
		configDrive: slices.Contains(providers["UserData"], "ConfigDrive"),
		internalLB:  strings.Contains(p.capability("Lb", "LbSchemes"), "internal"),
		autoscaling: p.capability("Lb", "VmAutoScaling") == "true",
		redundant:   p.capability("SourceNat", "RedundantRouter") == "true",
		persistent:  p.IsPersistent, tags: strings.ReplaceAll(p.Tags, " ", ""), rate: p.NetworkRate,
	}
	if p.capability("Lb", "") != "" {
		o.maxConnections = valueOr(p.MaxConnections, 4096)
	}
	if err := p.check(o); err != nil {
		return reply{}, err
	}
	if o.offeringSettings, err = p.settings(c, providers); err != nil {
		return reply{}, err
	}
	if first(c, func(old *networkOffering) bool { return sameName(cmp.Or(old.firstName, old.name), p.Name) }) != nil {
		return reply{}, errEntityExists()
	}
	return one("networkoffering", insert(c, o).reply()), nil
}

func errEntityExists() error { return failure(codeInternal, "Entity already exists ") }

func (p createNetworkOfferingParams) check(o *networkOffering) error {
	switch {
	case o.guestType == "":
		return invalid(`Invalid "type" parameter is given; can have Shared and Isolated values`)
	case p.InternetProtocol != "" && o.guestType != guestIsolated:
		return invalid("internetprotocol is supported only for %s guest type", guestIsolated)
	case p.capability("Lb", "") != "" && p.capability("Lb", "SupportedLBIsolation") == "":
		return invalid("Only SupportedLBIsolationElasticLbInlineModeLbSchemesVmAutoScaling capabilities can be " +
			"specified for LB service")
	case o.guestType == guestShared && !o.specifyIPRanges:
		return invalid("SpecifyIpRanges should always be true for Shared network offerings")
	case o.guestType == guestIsolated && o.specifyIPRanges && o.offers("SourceNat"):
		return invalid("SpecifyIpRanges can only be true for Shared network offerings and Isolated with no SourceNat " +
			"service")
	}
	return nil
}

func updateNetworkOffering(c *call, p struct {
	Offering *networkOffering `param:"id,required"`
	offeringSettingsChange
	Tags           *string `param:",max=4096"`
	MaxConnections *int
}) (reply, error) {
	o := p.Offering
	if o.Removed {
		return reply{}, invalid("Cannot find network offering %d", o.Num)
	}
	if err := p.apply(c, &o.offeringSettings, &o.name, &o.displayText, &o.disabled); err != nil {
		return reply{}, err
	}
	if assign(&o.tags, p.Tags); o.offers("Lb") {
		assign(&o.maxConnections, p.MaxConnections)
	}
	return one("networkoffering", o.reply()), nil
}

func deleteNetworkOffering(c *call, p struct {
	Offering *networkOffering `param:"id,required"`
}) (reply, error) {
	o := p.Offering
	switch users := len(where(c, func(n *network) bool { return n.offering == o })); {
	case o.Removed:
		return reply{}, invalid("unable to find network offering %d", o.Num)
	case !o.custom:
		return reply{}, invalid("Default network offering can't be deleted")
	case users > 0:
		return reply{}, invalid("Can't delete network offering %s as its used by %d networks. "+
			"To make the network offering unavailable, disable it", o, users)
	}
	o.Removed = true
	return success, nil
}
