package simulator

import (
	"slices"
	"strings"
)

var serviceProviderFamily = family{commands: []command{
	syncCommand("listNetworkServiceProviders", rootAdmin, listServiceProviders),
	asyncCommand("addNetworkServiceProvider", rootAdmin, addServiceProvider),
	jobCommand("updateNetworkServiceProvider", rootAdmin, updateServiceProvider),
	jobCommand("deleteNetworkServiceProvider", rootAdmin, deleteServiceProvider),
	syncCommand("listVirtualRouterElements", rootAdmin, listElements(routerElements)),
	asyncCommand("createVirtualRouterElement", rootAdmin, createElement(routerElements)),
	jobCommand("configureVirtualRouterElement", rootAdmin, configureElement(routerElements)),
	syncCommand("listInternalLoadBalancerElements", rootAdmin, listElements(balancerElements)),
	asyncCommand("createInternalLoadBalancerElement", rootAdmin, createElement(balancerElements)),
	jobCommand("configureInternalLoadBalancerElement", rootAdmin, configureElement(balancerElements)),
}}

// The keys of the two sorts of element.
const (
	routerElements   = "virtualrouterelement"
	balancerElements = "internalloadbalancerelement"
)

// A providerType is a provider that the server has a plugin for.
type providerType struct {
	name, services string
	// element is the sort of element that must be enabled first, if there is one.
	element string
	// individual is set if the provider can offer a part of its services.
	individual bool
}

// serviceOrder is the order in which replies list services.
var serviceOrder = strings.Fields(
	"Vpn Dhcp Dns Gateway Firewall Lb SourceNat StaticNat PortForwarding NetworkACL UserData SecurityGroup")

// providerTypes starts with those of a new physical network in an advanced zone, in the order of their creation.
var providerTypes = []providerType{
	{
		"VirtualRouter", "Vpn Dhcp Dns Gateway Firewall Lb SourceNat StaticNat PortForwarding UserData",
		routerElements, true,
	},
	{name: "SecurityGroupProvider", services: "SecurityGroup"},
	{
		"VpcVirtualRouter", "Vpn Dhcp Dns Gateway Firewall Lb SourceNat StaticNat PortForwarding NetworkACL UserData",
		routerElements, true,
	},
	{"InternalLbVm", "Lb", balancerElements, true},
	{name: "ConfigDrive", services: "Dhcp Dns UserData"},
	{name: "Ovs", services: "Lb StaticNat PortForwarding", individual: true},
	// A real server enables this one only after it has been given a device, which is not modelled.
	{name: "Netscaler", services: "Lb StaticNat", individual: true},
}

const defaultProviders = 5

type serviceProvider struct {
	record
	*providerType
	network, destination *physicalNetwork
	state                string
	enabledServices      []string
}

type providerElement struct {
	record
	provider *serviceProvider
	enabled  bool
}

func (s *Server) addProvider(n *physicalNetwork, kind *providerType) *serviceProvider {
	return insert(s, &serviceProvider{
		providerType: kind, network: n, state: allocationDisabled, enabledServices: strings.Fields(kind.services),
	})
}

func (s *Server) addDefaultProviders(n *physicalNetwork) {
	for i := range defaultProviders {
		if provider := s.addProvider(n, &providerTypes[i]); provider.element != "" {
			insert(s, &providerElement{provider: provider})
		}
	}
	// The server means to enable the new ConfigDrive, but takes the first one of the whole cloud.
	first(s, func(p *serviceProvider) bool { return p.name == "ConfigDrive" }).state = allocationEnabled
}

// elementOf returns the provider's element, or nil.
func (s *Server) elementOf(p *serviceProvider) *providerElement {
	return first(s, func(e *providerElement) bool { return e.provider == p })
}

func (s *Server) removeProvider(p *serviceProvider) {
	if element := s.elementOf(p); element != nil {
		element.Removed = true
	}
	p.Removed = true
}

// checkProviders refuses a network whose zone lacks a physical network or an enabled provider for it.
func (s *Server) checkProviders(z *zone, o *networkOffering) error {
	if z.guestNetwork == nil {
		return invalid("Unable to find physical network in zone id=%d", z.Num)
	}
	for _, service := range o.serviceReplies() {
		if len(service.Providers) == 0 {
			return internal("Found several providers supporting the service %s, and expected exactly one", service.Name)
		}
		name := service.Providers[0].Name
		if first(s, func(p *serviceProvider) bool {
			return p.network == z.guestNetwork && p.name == name && p.state == allocationEnabled
		}) == nil {
			return internal("Provider %s is either not enabled or doesn't support service %s in physical network "+
				"id=%d", name, service.Name, z.guestNetwork.Num)
		}
	}
	return nil
}

type providerReply struct {
	ID            string   `json:"id"`
	Name          string   `json:"name"`
	NetworkID     string   `json:"physicalnetworkid"`
	DestinationID string   `json:"destinationphysicalnetworkid,omitempty"`
	State         string   `json:"state"`
	Services      []string `json:"servicelist"`
	Individual    bool     `json:"canenableindividualservice"`
}

func (p *serviceProvider) reply() providerReply {
	r := providerReply{ID: p.ID, Name: p.name, NetworkID: p.network.ID, State: p.state, Individual: p.individual}
	r.Services = slices.DeleteFunc(slices.Clone(serviceOrder), func(name string) bool {
		return !slices.Contains(p.enabledServices, name)
	})
	if p.destination != nil {
		r.DestinationID = p.destination.ID
	}
	return r
}

func listServiceProviders(c *call, p struct {
	Network     *physicalNetwork `param:"physicalnetworkid"`
	Name, State *string
}) (reply, error) {
	rows := where(c, func(row *serviceProvider) bool {
		return is(p.Network, row.network) && nameIs(p.Name, row.name) && nameIs(p.State, row.state)
	})
	slices.Reverse(rows)
	return page(c, "networkserviceprovider", rows, (*serviceProvider).reply), nil
}

func addServiceProvider(c *call, p struct {
	Network     *physicalNetwork `param:"physicalnetworkid,required"`
	Destination *physicalNetwork `param:"destinationphysicalnetworkid"`
	Name        string           `param:",required"`
	ServiceList []string
}) (work, error) {
	at := slices.IndexFunc(providerTypes, func(kind providerType) bool { return sameName(kind.name, p.Name) })
	isSame := func(row *serviceProvider) bool { return row.network == p.Network && sameName(row.name, p.Name) }
	switch {
	case p.Network.Removed:
		return work{}, noPhysicalNetwork()
	case at < 0:
		return work{}, invalid("Invalid Network Service Provider=%s", p.Name)
	case first(c, isSame) != nil:
		return work{}, internal("The '%s' provider already exists on physical network : %s", p.Name, p.Network.name)
	case slices.Contains(p.ServiceList, "Gateway"):
		return work{}, invalid("Invalid Network Service specified=Gateway")
	}
	provider := c.addProvider(p.Network, &providerTypes[at])
	provider.destination = p.Destination
	if p.ServiceList != nil {
		provider.enabledServices = p.ServiceList
	}
	if slices.Contains(p.ServiceList, "SourceNat") {
		provider.enabledServices = append(provider.enabledServices, "Gateway")
	}
	return work{ID: provider.ID, InstanceType: "PhysicalNetworkServiceProvider", Run: func() (reply, error) {
		return one("networkserviceprovider", provider.reply()), nil
	}}, nil
}

func updateServiceProvider(c *call, p struct {
	Provider    *serviceProvider `param:"id,required"`
	State       *string
	ServiceList []string
}) (reply, error) {
	provider := p.Provider
	if provider.Removed {
		return reply{}, invalid("Network Service Provider id=%ddoesn't exist in the system", provider.Num)
	}
	switch element := c.elementOf(provider); {
	case checkAllocationState(valueOr(p.State, provider.state)) != nil:
		return reply{}, invalid("Unable to resolve state '%s' to a supported value {Enabled or Disabled}", *p.State)
	case valueOr(p.State, "") == allocationEnabled && provider.element != "" && (element == nil || !element.enabled):
		return reply{}, internal("Provider is not ready, cannot Enable the provider, please configure the " +
			"provider first")
	case p.ServiceList != nil && !provider.individual:
		return reply{}, invalid("Cannot update set of Services for this Service Provider '%s'", provider.name)
	case p.ServiceList != nil:
		provider.enabledServices = p.ServiceList
	}
	assign(&provider.state, p.State)
	return one("networkserviceprovider", provider.reply()), nil
}

func deleteServiceProvider(c *call, p struct {
	Provider *serviceProvider `param:"id,required"`
}) (reply, error) {
	if p.Provider.Removed {
		return reply{}, invalid("Network Service Provider id=%ddoesn't exist in the system", p.Provider.Num)
	}
	c.removeProvider(p.Provider)
	return success, nil
}

type elementReply struct {
	ID         string `json:"id"`
	ProviderID string `json:"nspid"`
	Enabled    bool   `json:"enabled"`
}

func (e *providerElement) reply() elementReply { return elementReply{e.ID, e.provider.ID, e.enabled} }

type elementParams struct {
	Provider *serviceProvider `param:"nspid"`
}

func listElements(key string) func(*call, elementParams) (reply, error) {
	return func(c *call, p elementParams) (reply, error) {
		rows := where(c, func(e *providerElement) bool {
			return e.provider.element == key && is(p.Provider, e.provider)
		})
		return listOf(key, len(rows), each(rows, (*providerElement).reply)), nil
	}
}

func createElement(key string) func(*call, elementParams) (work, error) {
	return func(c *call, p elementParams) (work, error) {
		if p.Provider == nil || p.Provider.Removed || c.elementOf(p.Provider) != nil {
			return work{}, failure(codeInternal, "Failed to add Virtual Router entity to physical network")
		}
		element := insert(c, &providerElement{provider: p.Provider})
		return work{ID: element.ID, Run: func() (reply, error) { return one(key, element.reply()), nil }}, nil
	}
}

type configureElementParams struct {
	Element *providerElement `param:"id,required"`
	Enabled bool             `param:",required"`
}

func configureElement(key string) func(*call, configureElementParams) (reply, error) {
	return func(_ *call, p configureElementParams) (reply, error) {
		if p.Element.Removed || p.Element.provider.element != key {
			return reply{}, failure(codeInternal, "Failed to configure the virtual router provider")
		}
		p.Element.enabled = p.Enabled
		return one(key, p.Element.reply()), nil
	}
}
