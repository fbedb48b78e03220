package infrastructure

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ServiceProviderState is the cloudstack_network_service_provider_state resource. Its ID is the provider's.
func ServiceProviderState() *schema.Resource {
	return tf.Resource{
		Description: "Enables or disables a provider of network services that a physical network already has. Only " +
			"root admins may manage it.\n\nA zone needs `VirtualRouter` for isolated and shared networks, and " +
			"`VpcVirtualRouter` for VPCs. Destroying this resource disables the provider. That is refused while " +
			"guest networks use it.",
		Needs: []tf.Need{physicalNetworkNeed}, Timeout: timeout,
		Schema: tf.Merge(providerSchema(), tf.Schema{
			"enabled": {Type: schema.TypeBool, Required: true, Description: "Whether the provider is enabled."},
		}),
		Create: writeProviderState, Read: readProviderState, Update: writeProviderState, Delete: disableProvider,
		Import: tf.Import(kinds.ServiceProvider),
		List:   tf.Listing{Unlisted: "Providers are listed as `cloudstack_network_service_provider`."},
	}.Build()
}

func writeProviderState(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := findProvider(ctx, d, m.Client)
	if err != nil {
		return err
	}
	if provider == nil {
		names, err := namesOf(ctx, m.Client, kinds.ServiceProvider,
			api.Params{"physicalnetworkid": tf.Get[string](d, "physical_network_id")})
		if err != nil {
			return err
		}
		return fmt.Errorf("name: the physical network has no provider %q. Add it with "+
			"cloudstack_network_service_provider, or use one of these: %s", tf.Get[string](d, "name"),
			strings.ReplaceAll(strings.Join(names, ", "), kinds.ServiceProvider.Noun+" ", ""))
	}
	state := disabled
	if tf.Get[bool](d, "enabled") {
		state = enabled
	}
	if err := changeProvider(ctx, m.Client, provider, state, nil); err != nil {
		return err
	}
	d.SetId(provider.Id)
	return nil
}

func readProviderState(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := providers.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{
		"name": provider.Name, "physical_network_id": provider.Physicalnetworkid, "enabled": provider.State == enabled,
	})
}

func disableProvider(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	provider, err := providers.Get(ctx, m.Client, d.Id())
	if err != nil || provider.State != enabled {
		return err
	}
	if err := refuseWhileServing(ctx, m, provider); err != nil {
		return err
	}
	return changeProvider(ctx, m.Client, provider, disabled, nil)
}

// refuseWhileServing protects the networks of a provider. Without it, their instances can neither start nor stop.
func refuseWhileServing(ctx context.Context, m *tf.Meta, provider *cloudstack.NetworkServiceProvider) error {
	physical, err := physicalNetworks.Get(ctx, m.Client, provider.Physicalnetworkid)
	if err != nil {
		return err
	}
	isThis := func(p cloudstack.NetworkServiceInternalProvider) bool { return p.Name == provider.Name }
	return refuseWhileUsed(ctx, m, "provider "+provider.Name, func() ([]string, error) {
		return networksOn(ctx, m.Client, physical, func(network *cloudstack.Network) bool {
			return slices.ContainsFunc(network.Service, func(service cloudstack.NetworkServiceInternal) bool {
				return slices.ContainsFunc(service.Provider, isThis)
			})
		})
	})
}

// An elementType is the part of a provider that has to be switched on before the provider can be.
type elementType struct {
	// subject is the middle of its commands' names, and key holds its rows in their replies.
	subject, key string
	// creatable is false where the API cannot make a new element.
	creatable bool
}

var elementTypes = map[string]elementType{
	virtualRouter:      {"VirtualRouter", "virtualrouterelement", true},
	"VpcVirtualRouter": {"VirtualRouter", "virtualrouterelement", false},
	"InternalLbVm":     {"InternalLoadBalancer", "internalloadbalancerelement", true},
}

func enableElement(ctx context.Context, c *api.Client, provider *cloudstack.NetworkServiceProvider) error {
	element, needed := elementTypes[provider.Name]
	if !needed {
		return nil
	}
	of := api.Params{"nspid": provider.Id}
	found, err := api.List[lookup.Row](ctx, c, api.Command("list"+element.subject+"Elements", of), element.key)
	if err != nil {
		return err
	}
	// A provider that was deleted and added again has no element.
	if len(found) == 0 {
		if !element.creatable {
			return fmt.Errorf("the provider %s cannot be enabled, because it was deleted once, and CloudStack's API "+
				"cannot make its element again. Use a new physical network", provider.Name)
		}
		made, err := api.Call[lookup.Row](ctx, c, api.Command("create"+element.subject+"Element", of), element.key)
		if err != nil {
			return err
		}
		found = append(found, made)
	}
	on := api.Params{"id": found[0].ID, "enabled": "true"}
	return c.Exec(ctx, api.Command("configure"+element.subject+"Element", on))
}
