package network

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	// Gateway is missing, because the server adds it itself and never reports it.
	serviceNames = []string{
		"Connectivity", "CustomAction", "Dhcp", "Dns", "Firewall", "Lb", "NetworkACL", "PortForwarding",
		"SecurityGroup", "SourceNat", "StaticNat", "UserData", "Vpn",
	}
	// providerNames are those that the rules below know. Plugins bring more.
	providerNames = []string{
		virtualRouter, vpcRouter, internalLB, securityGroups, "CiscoVnmc", "ConfigDrive", "Netris", "Nsx", "PaloAlto",
	}
)

const (
	virtualRouter  = "VirtualRouter"
	vpcRouter      = "VpcVirtualRouter"
	internalLB     = "InternalLbVm"
	securityGroups = "SecurityGroupProvider"
)

func serviceName(text string) string {
	return tf.Canonical(strings.TrimSpace(text), append(serviceNames, "Gateway")...)
}

// A serviceMap gives each service its providers, sorted and joined by commas. They are "" where none is written.
type serviceMap map[string]string

func newServiceMap(services []string, providers map[string]string) serviceMap {
	result := serviceMap{}
	for _, name := range services {
		result[serviceName(name)] = ""
	}
	for name, list := range providers {
		names := tf.SplitList(list)
		for i, provider := range names {
			names[i] = tf.Canonical(provider, providerNames...)
		}
		result[serviceName(name)] = strings.Join(slices.Sorted(slices.Values(names)), ",")
	}
	delete(result, "Gateway")
	return result
}

func servicesOf(d tf.Getter) serviceMap {
	return newServiceMap(tf.Strings(d, "supported_services"), tf.StringMap(d, "service_provider_list"))
}

func (s serviceMap) has(service string) bool {
	_, found := s[service]
	return found
}

func (s serviceMap) uses(providers ...string) bool {
	for _, list := range s {
		if slices.ContainsFunc(tf.SplitList(list), func(name string) bool { return slices.Contains(providers, name) }) {
			return true
		}
	}
	return false
}

func (s serviceMap) equal(other serviceMap) bool { return maps.EqualFunc(s, other, strings.EqualFold) }

func (s serviceMap) params() api.Params {
	services := slices.Sorted(maps.Keys(s))
	params, index := api.Params{"supportedservices": strings.Join(services, ",")}, 0
	for _, service := range services {
		for _, provider := range tf.SplitList(s[service]) {
			params[fmt.Sprintf("serviceproviderlist[%d].service", index)] = service
			params[fmt.Sprintf("serviceproviderlist[%d].provider", index)] = provider
			index++
		}
	}
	return api.WithoutEmpty(params)
}

// A completion returns the services that an offering has once it is made from the written ones.
type completion func(d tf.Getter, written serviceMap) serviceMap

// completeNetworkServices names the router wherever no provider is written. The server would store none, and then
// refuse every network of the offering. It adds Firewall where the server does.
func completeNetworkServices(d tf.Getter, written serviceMap) serviceMap {
	router, complete := virtualRouter, serviceMap{}
	if tf.Get[bool](d, "for_vpc") || written.has("NetworkACL") || written.uses(vpcRouter, internalLB) {
		router = vpcRouter
	}
	for service, providers := range written {
		complete[service] = cmp.Or(providers, router)
	}
	if complete.has("SecurityGroup") {
		complete["SecurityGroup"] = securityGroups
	}
	if complete["PortForwarding"] == virtualRouter || complete["StaticNat"] == virtualRouter {
		complete["Firewall"] = virtualRouter
	}
	for _, appliance := range []string{"CiscoVnmc", "PaloAlto"} {
		if complete.uses(appliance) {
			complete["Firewall"] = appliance
		}
	}
	return complete
}

// completeVPCServices follows the server, which adds NetworkACL and, unless the VPC is routed, SourceNat.
func completeVPCServices(d tf.Getter, written serviceMap) serviceMap {
	complete := serviceMap{"NetworkACL": vpcRouter}
	if !strings.EqualFold(tf.Get[string](d, "network_mode"), "ROUTED") {
		complete["SourceNat"] = vpcRouter
	}
	for service, providers := range written {
		complete[service] = cmp.Or(providers, vpcRouter)
	}
	if complete.has("Connectivity") && written["Connectivity"] == "" {
		complete["Connectivity"] = "JuniperContrailVpcRouter,NiciraNvp"
	}
	return complete
}

// isExternal reports whether NSX or Netris runs the offering. The server then chooses the services itself.
func isExternal(d tf.Getter) bool {
	return tf.Get[bool](d, "for_nsx") || tf.Get[string](d, "network_provider") != ""
}

// servicesSchema shows no diff between two ways to write what the server makes into the same services.
func servicesSchema(complete completion, description string) tf.Schema {
	same := func(_, _, _ string, d *schema.ResourceData) bool {
		config, old := tf.ConfigOf(d), tf.Old(d)
		if d.Id() == "" || !config.Known("supported_services") || !config.Known("service_provider_list") {
			return false
		}
		services, providers := tf.Strings(old, "supported_services"), tf.StringMap(old, "service_provider_list")
		if config.Has("supported_services") {
			services = config.Strings("supported_services")
		}
		listed := newServiceMap(services, nil)
		maps.DeleteFunc(providers, func(name, _ string) bool { return !listed.has(serviceName(name)) })
		if config.Has("service_provider_list") {
			providers = config.StringMap("service_provider_list")
		}
		return isExternal(old) ||
			complete(old, newServiceMap(services, providers)).equal(complete(old, servicesOf(old)))
	}
	return tf.Schema{
		"supported_services": {
			Type: schema.TypeSet, Optional: true, Computed: true, ForceNew: true, DiffSuppressFunc: same,
			Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(serviceProblem))},
			Description: "Services of the offering, such as `Dhcp`, `Dns`, `UserData`, `SourceNat`, `StaticNat`, " +
				"`PortForwarding`, `Lb` and `Vpn`. " + description,
		},
		"service_provider_list": {
			Type: schema.TypeMap, Optional: true, Computed: true, ForceNew: true, DiffSuppressFunc: same,
			Elem: &schema.Schema{Type: schema.TypeString},
			Description: "Provider of each service, such as `{ UserData = \"ConfigDrive\" }`. Separate several " +
				"providers of `Lb` by commas. A service that is not listed here gets the virtual router.",
		},
	}
}

func serviceProblem(text string) string {
	if name := serviceName(text); slices.Contains(serviceNames, name) || name == "Gateway" {
		return ""
	}
	return fmt.Sprintf("must be one of %s, not %q", strings.Join(serviceNames, ", "), text)
}

// validateProviders refuses a provider for a service that the offering would not have.
func validateProviders(config tf.Config, added ...string) (found diag.Diagnostics) {
	if !config.Known("supported_services") || config.Given("for_nsx") || config.Given("network_provider") {
		return nil
	}
	services := newServiceMap(slices.Concat(config.Strings("supported_services"), added), nil)
	for _, name := range slices.Sorted(maps.Keys(config.StringMap("service_provider_list"))) {
		if !services.has(serviceName(name)) && serviceName(name) != "Gateway" {
			found = append(found, diag.Errorf("service_provider_list has a provider for %q, which is not in "+
				"supported_services. Add it there, or remove the provider", name)...)
		}
	}
	return found
}

// flattenServices keeps the services as they were written for as long as they mean what the server has.
func flattenServices(d tf.Getter, complete completion, reported []service) tf.Values {
	actual := providersOf(reported)
	values := flattenProviders(actual)
	written := complete(d, servicesOf(d))
	if !isExternal(d) && !written.equal(complete(d, newServiceMap(slices.Collect(maps.Keys(actual)), actual))) {
		return values
	}
	if len(tf.Strings(d, "supported_services")) > 0 {
		delete(values, "supported_services")
	}
	if len(tf.StringMap(d, "service_provider_list")) > 0 {
		delete(values, "service_provider_list")
	}
	return values
}
