package gpu

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	profilesBelongToCards = "vGPU profiles belong to a card, not to a host: every host with that card shares them. "
	tenantRemedy          = "Other roles find GPUs with the cloudstack_service_offering data source"
	forTenants            = "By default only root admins may list GPU cards and vGPU profiles. " + tenantRemedy
)

// CardSource is the cloudstack_gpu_card data source.
func CardSource() *schema.Resource {
	return cardSource().Singular("Finds one GPU card, which is a model of GPU. " + profilesBelongToCards +
		forTenants + ".")
}

// CardsSource is the cloudstack_gpu_cards data source.
func CardsSource() *schema.Resource {
	return cardSource().Plural("gpu_cards", "Lists GPU cards, which are models of GPU. "+profilesBelongToCards+
		forTenants+".")
}

// ProfileSource is the cloudstack_vgpu_profile data source.
func ProfileSource() *schema.Resource {
	return profileSource().Singular("Finds one vGPU profile, for the `gpu` block of a service offering. " +
		profilesBelongToCards + "Every card has a profile named `passthrough`, which gives an instance the whole " +
		"GPU. To find that one, set `gpu_card_id` too. " + forTenants + ".")
}

// ProfilesSource is the cloudstack_vgpu_profiles data source.
func ProfilesSource() *schema.Resource {
	return profileSource().Plural("vgpu_profiles", "Lists vGPU profiles. "+profilesBelongToCards+
		"`cloudstack_gpu_capacity` tells on which hosts one is free. "+forTenants+".")
}

func cardSource() datasource.Source[cloudstack.GpuCard] {
	return datasource.Source[cloudstack.GpuCard]{
		Kind: cards, Attributes: cardSchema(), Flatten: flattenCard,
		Options: activeOnly("cards"), Scope: activeScope, IfForbidden: forTenants,
		Keys: map[string]string{
			"name": "", "vendor_id": "vendorid", "vendor_name": "vendorname",
			"device_id": "deviceid", "device_name": "devicename",
		},
		TextParams: []string{"vendorid", "deviceid"},
	}
}

func profileSource() datasource.Source[cloudstack.VgpuProfile] {
	return datasource.Source[cloudstack.VgpuProfile]{
		Kind: profiles, Attributes: profileSchema(), Flatten: flattenProfile,
		Options: activeOnly("profiles"), Scope: activeScope, IfForbidden: forTenants,
		Keys: map[string]string{"name": "name", "gpu_card_id": "gpucardid", "gpu_card_name": ""},
	}
}

func activeOnly(what string) tf.Schema {
	return tf.Schema{"active_only": {
		Type: schema.TypeBool, Optional: true,
		Description: "Whether to search only the " + what + " that a host has a device of. The device may be in use.",
	}}
}

func activeScope(_ context.Context, d *schema.ResourceData, _ *tf.Meta) (api.Params, error) {
	if tf.Get[bool](d, "active_only") {
		return api.Params{"activeonly": "true"}, nil
	}
	return api.Params{}, nil
}
