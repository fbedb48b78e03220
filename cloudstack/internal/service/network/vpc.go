package network

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// VPC is cloudstack_vpc.
func VPC() *schema.Resource {
	return tf.Resource{
		Description: "A virtual private cloud (VPC): a router with a private address range. " +
			"Use `cloudstack_network` to divide that range into tiers.",
		Schema: vpcSchema(), Kind: kinds.VPC,
		Needs:  []tf.Need{tf.ProjectNeed, tf.ZoneNeed, {Path: "vpc_offering", Kind: kinds.VPCOffering}},
		Create: createVPC, Read: readVPC, Update: updateVPC, Delete: deleteVPC,
		Import: tf.Import(kinds.VPC), Timeout: defaultTimeout, TagType: "Vpc",
	}.Build()
}

func vpcSchema() tf.Schema {
	offering := tf.Reference("vpc_offering", schema.Schema{
		Required: true, ForceNew: true,
		Description: "Name or ID of the VPC offering. If an admin moves the VPC to another offering, the provider " +
			"warns and leaves it there.",
	})
	return tf.Merge(zoneSchema(), offering, tf.ProjectSchema(), tf.Schema{
		"name": tf.RequiredText("Name of the VPC."),
		"display_text": tf.OrComputed(tf.OptionalText(
			"Description of the VPC. If you leave it out, the name is used.")),
		"cidr": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(ipv4.validateCIDR()), DiffSuppressFunc: samePrefix,
			Description: "The private IPv4 range that holds the subnets of all tiers.",
		},
		"network_domain": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: validateDomain, DiffSuppressFunc: tf.IgnoreCase,
			Description: "DNS domain of the tiers. If you leave it out, CloudStack chooses one.",
		},
		"source_nat_ip": tf.ComputedText("The public address that outgoing traffic comes from."),
	})
}

func ownerOfVPC(v *cloudstack.VPC) tf.Owner {
	return tf.Owner{ProjectID: v.Projectid, Account: v.Account, DomainID: v.Domainid}
}

func createVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	offeringID, err := lookup.ID(ctx, m.Client, kinds.VPCOffering, tf.Get[string](d, "vpc_offering"), nil)
	if err != nil {
		return err
	}
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	name, cidr := tf.Get[string](d, "name"), strings.TrimSpace(tf.Get[string](d, "cidr"))
	p := api.SDK.VPC.NewCreateVPCParams(cidr, cmp.Or(tf.Get[string](d, "display_text"), name), name, offeringID, zoneID)
	tf.SetGiven(p.SetNetworkdomain, tf.Get[string](d, "network_domain"))
	request := api.Build(api.SDK.VPC.CreateVPC, p).With(owner.Params())
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.VPC]{Kind: vpcs, Request: request, Async: true})
	return err
}

func readVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := tf.Fetch(ctx, d, m, vpcs)
	if err != nil {
		return err
	}
	ip, err := findSourceNAT(ctx, d, m, ownerOfVPC(v), v.Id, "")
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenVPC(v), tf.Values{"source_nat_ip": ip.Address}, tf.FlattenTags(d, m, v.Tags),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: v.Zoneid, Name: v.Zonename}),
		flattenVPCOfferingRef(ctx, d, v),
		tf.FlattenProject(d, v.Projectid, v.Project)))
}

// flattenVPCOfferingRef keeps vpc_offering as it was written if an admin has migrated the VPC to another offering.
// The plan would otherwise replace the VPC with all its tiers.
func flattenVPCOfferingRef(ctx context.Context, d *schema.ResourceData, v *cloudstack.VPC) tf.Values {
	offering := lookup.Ref{ID: v.Vpcofferingid, Name: v.Vpcofferingname}
	values := tf.FlattenReference(d, "vpc_offering", offering)
	if before := stored(d, "vpc_offering_id"); before != "" && before != offering.ID {
		values["vpc_offering"] = stored(d, "vpc_offering")
		tf.Warn(ctx, fmt.Sprintf("The VPC %q has another offering", v.Name),
			"It was moved to %q outside Terraform, and stays there. Write that offering in vpc_offering.",
			offering.Name)
	}
	return values
}

func flattenVPC(v *cloudstack.VPC) tf.Values {
	return tf.Values{
		"name": v.Name, "display_text": v.Displaytext, "cidr": v.Cidr, "network_domain": v.Networkdomain,
		"zone_id": v.Zoneid, "zone_name": v.Zonename, "project_id": v.Projectid, "project_name": v.Project,
		"vpc_offering_id": v.Vpcofferingid, "vpc_offering_name": v.Vpcofferingname,
	}
}

func updateVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "display_text") {
		return nil
	}
	p := api.SDK.VPC.NewUpdateVPCParams(d.Id())
	setChanged(d, "name", p.SetName)
	setChanged(d, "display_text", p.SetDisplaytext)
	return m.Client.Exec(ctx, api.Build(api.SDK.VPC.UpdateVPC, p))
}

func deleteVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server erases the tags before it looks for tiers, so it is not asked to do what it would refuse.
	v, err := tf.Fetch(ctx, d, m, vpcs)
	if err != nil {
		return err
	}
	if len(v.Network) > 0 {
		tiers := make([]string, len(v.Network))
		for i, tier := range v.Network {
			tiers[i] = fmt.Sprintf("%s (%s)", tier.Name, tier.Id)
		}
		return fmt.Errorf("the VPC %q still has these tiers: %s. Delete them first", v.Name, tf.Enumerate(tiers))
	}
	return m.Client.Exec(ctx, api.Build(api.SDK.VPC.DeleteVPC, api.SDK.VPC.NewDeleteVPCParams(d.Id())))
}
