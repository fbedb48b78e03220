package network

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var routerOfferings = kinds.ServiceOffering.With(api.Params{"issystem": "true", "systemvmtype": "domainrouter"})

// VPCOffering is the resource cloudstack_vpc_offering.
func VPCOffering() *schema.Resource {
	return tf.Resource{
		Description: "A VPC offering: the services that the tiers of a VPC can use, and who provides them." +
			replacementNote,
		Schema: vpcOfferingSchema(), Kind: kinds.VPCOffering,
		Needs: append(offeringNeeds(), tf.Need{Path: "service_offering_id", Kind: routerOfferings}),
		Since: tf.Merge(offeringReleases(), map[string]api.Release{
			"nsx_support_lb": "4.20", "network_provider": "4.21", "conserve_mode": "4.23",
		}),
		Create: createVPCOffering, Read: readVPCOffering, Update: updateVPCOffering, Delete: deleteVPCOffering,
		Import: tf.Import(kinds.VPCOffering), Validate: validateVPCOffering, Plan: planVPCOffering,
		List: builtInOfferings, Timeout: defaultTimeout,
	}.Build()
}

func vpcOfferingSchema() tf.Schema {
	services := servicesSchema(completeVPCServices, "A new offering needs at least one. CloudStack adds `NetworkACL` "+
		"and, unless the offering is routed, `SourceNat`, which shows no change.")
	return tf.Merge(offeringSchema(), services, tf.Schema{
		"network_provider": fixedChoice("The system that provides the services: `NSX` or `Netris`. CloudStack then "+
			"chooses the services itself.", offeringChoices["network_provider"]...),
		"nsx_support_lb": fixedFlag("Whether an offering for NSX has the service `Lb`."),
		"conserve_mode":  fixedFlag("Whether one public address can have rules in several tiers."),
		"service_offering_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "ID or name of the system service offering of the VPC's router. CloudStack does not report " +
				"it, so an import accepts whatever is written here.",
		},
	})
}

func validateVPCOffering(config tf.Config) diag.Diagnostics {
	found := validateProviders(config, "NetworkACL", "SourceNat")
	if newServiceMap(config.Strings("supported_services"), nil).has("SecurityGroup") {
		found = append(found, diag.Errorf("supported_services cannot have SecurityGroup in a VPC. Remove it")...)
	}
	provider := config.String("network_provider")
	if config.Bool("for_nsx") && provider != "" && !strings.EqualFold(provider, "NSX") {
		found = append(found,
			diag.Errorf("for_nsx is true, but network_provider is %q. Remove one of them", provider)...)
	}
	if config.Bool("nsx_support_lb") && !config.Given("for_nsx") && !config.Given("network_provider") {
		found = append(found, diag.Errorf("nsx_support_lb is only for NSX. Add Lb to supported_services instead")...)
	}
	return found
}

func planVPCOffering(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	ways := []string{"supported_services", "for_nsx", "network_provider"}
	if d.Id() == "" && !slices.ContainsFunc(ways, tf.ConfigOf(d).Given) {
		return errors.New("supported_services is needed to create a VPC offering. List at least one service")
	}
	return planOfferingScope(ctx, d, m, kinds.VPCOffering)
}

func createVPCOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	params := tf.Merge(expandOffering(d), expandFlags(config, "nsx_support_lb", "conserve_mode"),
		api.WithoutEmpty(api.Params{"provider": expandChoice(d, "network_provider")}),
		completeVPCServices(d, servicesOf(d)).params(), expandCapabilities(capabilitiesOf(config)))
	if offering := tf.Get[string](d, "service_offering_id"); offering != "" {
		var err error
		if params["serviceofferingid"], err = lookup.ID(ctx, m.Client, routerOfferings, offering, nil); err != nil {
			return err
		}
	}
	_, err := tf.Create(ctx, d, m, api.Creation[vpcOffering]{
		Kind: vpcOfferings, Request: api.Command("createVPCOffering", params), Async: true,
	})
	return err
}

func readVPCOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	o, err := vpcOfferings.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	scope, err := flattenAudience(ctx, d, m, o.Domainid, o.Zoneid)
	if err != nil {
		return err
	}
	services, provider := serviceMap(providersOf(o.Service)), ""
	switch {
	case services.uses("Nsx"):
		provider = "NSX"
	case services.uses("Netris"):
		provider = "Netris"
	}
	var capabilities []capability
	if o.Distributedvpcrouter {
		capabilities = append(capabilities, capability{"Connectivity", "DistributedRouter", "true"})
	}
	if o.SupportsregionLevelvpc {
		capabilities = append(capabilities, capability{"Connectivity", "RegionLevelVpc", "true"})
	}
	tf.Adopt(ctx, map[string]string{"service_offering_id": ""})
	return tf.Set(d, tf.Merge(flattenVPCOfferingSettings(o), scope, flattenServices(d, completeVPCServices, o.Service),
		flattenCapabilities(ctx, d, capabilities), tf.Values{
			"network_provider": provider, "nsx_support_lb": o.Fornsx && services.has("Lb"),
			"conserve_mode": o.ConserveMode,
		}))
}

func updateVPCOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := expandOfferingChanges(d)
	if len(params) == 0 {
		return nil
	}
	return m.Client.Exec(ctx, api.Command("updateVPCOffering", params.With(api.Params{"id": d.Id()})))
}

func deleteVPCOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := m.Client.Exec(ctx, api.Build(api.SDK.VPC.DeleteVPCOffering, api.SDK.VPC.NewDeleteVPCOfferingParams(d.Id())))
	return nameUsers(ctx, m, err, kinds.VPC, "vpcofferingid", d.Id())
}
