package infrastructure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	virtualRouter  = "VirtualRouter"
	gatewayService = "Gateway"
)

var (
	// builtInProviders are those that the server adds to a physical network itself.
	builtInProviders = []string{
		virtualRouter, "VpcVirtualRouter", "InternalLbVm", "SecurityGroupProvider", "ConfigDrive", "Ovs", "Tungsten",
		"Nsx", "Netris", "BaremetalDhcpProvider", "BaremetalPxeProvider", "BaremetalUserdataProvider",
	}
	serviceNames = []string{
		"Vpn", "Dhcp", "Dns", gatewayService, "Firewall", "Lb", "SourceNat", "StaticNat", "PortForwarding",
		"NetworkACL", "UserData", "SecurityGroup", "Connectivity", "BaremetalPxeService", "CustomAction",
	}
)

// ServiceProvider is the cloudstack_network_service_provider resource.
func ServiceProvider() *schema.Resource {
	return tf.Resource{
		Description: "A provider of network services on a physical network. Only root admins may manage it.\n\n" +
			"CloudStack adds its own providers, such as `VirtualRouter` and `ConfigDrive`, to every physical " +
			"network. This resource takes such a provider over, and disables it on destroy. Any other provider is " +
			"added and deleted. A destroy is refused while guest networks use the provider.",
		Kind: kinds.ServiceProvider, Timeout: timeout,
		Needs: []tf.Need{physicalNetworkNeed, {Path: "destination_physical_network_id", Kind: kinds.PhysicalNetwork}},
		Schema: tf.Merge(providerSchema(), tf.Schema{
			"state": tf.OrComputed(tf.Choice("`Enabled` or `Disabled`. If you leave this out, one of CloudStack's own "+
				"providers is enabled when it is taken over, and any other starts disabled.", enabled, disabled)),
			"destination_physical_network_id": tf.ForceNew(optionalID("cloudstack_physical_network",
				"ID of a physical network that the provider bridges to. CloudStack's own providers have none.")),
			"service_list": {
				Type: schema.TypeList, Optional: true, Computed: true, DiffSuppressFunc: suppressSameServices,
				Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.OneOf(serviceNames...))},
				Description: "Services that the provider offers, such as `Dhcp` and `Lb`, in any order. If you leave " +
					"this out, a new provider offers all that it can. `Gateway` comes with `SourceNat`.",
			},
		}),
		Create: createProvider, Read: readProvider, Update: updateProvider, Delete: deleteProvider,
		Import: tf.Import(kinds.ServiceProvider),
		List:   tf.Listing{Keep: []tf.RowTest{tf.Where("state", enabled)}, Note: "Disabled providers are left out."},
	}.Build()
}

func providerSchema() tf.Schema {
	name := tf.ForceNew(tf.RequiredText("Name of the provider, such as `VirtualRouter`, `VpcVirtualRouter` or " +
		"`InternalLbVm`."))
	name.DiffSuppressFunc = tf.IgnoreCase
	return tf.Schema{
		"name": name, "physical_network_id": parentID("cloudstack_physical_network", "ID of the physical network."),
	}
}

// services returns a list in the server's spelling, sorted, and without Gateway, which the server adds itself.
func services(list []string) (names []string) {
	for _, name := range list {
		if name = tf.Canonical(name, serviceNames...); name != gatewayService {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func suppressSameServices(_, _, _ string, d *schema.ResourceData) bool {
	written, stored := tf.ConfigOf(d).Strings("service_list"), tf.Strings(tf.Old(d), "service_list")
	return d.Id() != "" && slices.Equal(services(written), services(stored))
}

// providerName returns the name argument as the server spells it, and whether the server makes that provider itself.
func providerName(d tf.Getter) (name string, builtIn bool) {
	name = tf.Chosen(d, "name", builtInProviders...)
	return name, slices.Contains(builtInProviders, name)
}

// findProvider returns the provider that the arguments name, or nil.
func findProvider(ctx context.Context, d tf.Getter, c *api.Client) (*cloudstack.NetworkServiceProvider, error) {
	name, _ := providerName(d)
	found, err := providers.List(ctx, c,
		api.Params{"physicalnetworkid": tf.Get[string](d, "physical_network_id"), "name": name})
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

func createProvider(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := findProvider(ctx, d, m.Client)
	if err != nil {
		return err
	}
	name, builtIn := providerName(d)
	wanted, state := services(tf.Strings(d, "service_list")), stateOf(d, "state")
	destination := tf.Get[string](d, "destination_physical_network_id")
	if builtIn {
		state = cmp.Or(state, enabled)
	}
	if provider == nil || !builtIn || destination != provider.Destinationphysicalnetworkid {
		p := api.SDK.Network.NewAddNetworkServiceProviderParams(name, tf.Get[string](d, "physical_network_id"))
		tf.SetGiven(p.SetDestinationphysicalnetworkid, destination)
		if len(wanted) > 0 {
			p.SetServicelist(wanted)
		}
		provider, err = tf.Create(ctx, d, m, api.Creation[cloudstack.NetworkServiceProvider]{
			Kind: providers, Request: api.Build(api.SDK.Network.AddNetworkServiceProvider, p), Async: true,
		})
		if err != nil {
			return err
		}
	}
	// A provider that is taken over enters the state last. Tainted, it would be disabled by the next apply.
	if err := changeProvider(ctx, m.Client, provider, state, wanted); err != nil {
		return err
	}
	d.SetId(provider.Id)
	return nil
}

func readProvider(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := providers.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := tf.Values{
		"name": provider.Name, "physical_network_id": provider.Physicalnetworkid, "state": provider.State,
		"destination_physical_network_id": provider.Destinationphysicalnetworkid, "service_list": provider.Servicelist,
	}
	return tf.Set(d, values)
}

func updateProvider(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := providers.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return changeProvider(ctx, m.Client, provider, stateOf(d, "state"), services(tf.Strings(d, "service_list")))
}

// changeProvider gives a provider a state and a list of services. An empty one is left as it is.
func changeProvider(
	ctx context.Context, c *api.Client, provider *cloudstack.NetworkServiceProvider, state string, wanted []string,
) error {
	params := api.Params{}
	if len(wanted) > 0 && !slices.Equal(wanted, services(provider.Servicelist)) {
		if slices.Contains(wanted, "SourceNat") {
			wanted = append(wanted, gatewayService)
		}
		params["servicelist"] = strings.Join(wanted, ",")
	}
	if state != "" && state != provider.State {
		params["state"] = state
	}
	if params["state"] == enabled {
		if err := enableElement(ctx, c, provider); err != nil {
			return err
		}
	}
	if len(params) == 0 {
		return nil
	}
	p := api.SDK.Network.NewUpdateNetworkServiceProviderParams(provider.Id)
	return c.Exec(ctx, api.Build(api.SDK.Network.UpdateNetworkServiceProvider, p).With(params))
}

func deleteProvider(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if _, builtIn := providerName(d); builtIn {
		return disableProvider(ctx, d, m)
	}
	provider, err := providers.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if err := refuseWhileServing(ctx, m, provider); err != nil {
		return err
	}
	p := api.SDK.Network.NewDeleteNetworkServiceProviderParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Network.DeleteNetworkServiceProvider, p))
}
