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
		Description: "A virtual private cloud: a router with a private address range, which `cloudstack_network` divides into tiers.",
		Schema:      vpcSchema(),
		Create:      createVPC, Read: readVPC, Update: updateVPC, Delete: deleteVPC,
		Import: tf.Import(vpcs.Kind), Timeout: defaultTimeout, TagType: "Vpc",
	}.Build()
}

func vpcSchema() tf.Schema {
	offering := tf.Reference("vpc_offering", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the VPC offering."})
	return tf.Merge(zoneSchema(), offering, tf.ProjectSchema(), tf.Schema{
		"name":         tf.RequiredText("Name of the VPC."),
		"display_text": textSchema("Description. Defaults to the name."),
		"cidr": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(ipv4.validateCIDR()), DiffSuppressFunc: samePrefix,
			Description: "The private IPv4 range in which all tiers lie.",
		},
		"network_domain": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validateDomain, DiffSuppressFunc: tf.IgnoreCase,
			Description: "DNS domain of its tiers. By default CloudStack makes one up.",
		},
		"source_nat_ip": tf.Computed(schema.TypeString, "The public address of outgoing traffic."),
	})
}

func vpcOwner(v *cloudstack.VPC) owner { return owner{v.Account, v.Domainid, v.Projectid} }

func createVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	offeringID, err := lookup.ID(ctx, m.Client, vpcOfferings.Kind, tf.Get[string](d, "vpc_offering"), nil)
	if err != nil {
		return err
	}
	zoneID, err := lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil)
	if err != nil {
		return err
	}
	projectID, err := m.ProjectID(ctx, d)
	if err != nil {
		return err
	}
	name, cidr := tf.Get[string](d, "name"), strings.TrimSpace(tf.Get[string](d, "cidr"))
	p := api.SDK.VPC.NewCreateVPCParams(cidr, cmp.Or(tf.Get[string](d, "display_text"), name), name, offeringID, zoneID)
	tf.SetGiven(p.SetNetworkdomain, tf.Get[string](d, "network_domain"))
	tf.SetGiven(p.SetProjectid, projectID)
	id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.VPC.CreateVPC, p), vpcs.Key)
	d.SetId(id)
	return err
}

func readVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := get(ctx, d, m, vpcs)
	if err != nil {
		return err
	}
	ip, err := findSourceNAT(ctx, d, m, vpcOwner(v), v.Id, "")
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenVPC(v), tf.Values{"source_nat_ip": ip.Address}, tf.FlattenTags(d, m, v.Tags),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: v.Zoneid, Name: v.Zonename}),
		tf.FlattenReference(d, "vpc_offering", lookup.Ref{ID: v.Vpcofferingid, Name: v.Vpcofferingname}),
		flattenProject(d, v)))
}

func flattenVPC(v *cloudstack.VPC) tf.Values {
	return tf.Values{
		"name": v.Name, "display_text": v.Displaytext, "cidr": v.Cidr, "network_domain": v.Networkdomain,
		"zone_id": v.Zoneid, "zone_name": v.Zonename, "project_id": v.Projectid, "project_name": v.Project,
		"vpc_offering_id": v.Vpcofferingid, "vpc_offering_name": v.Vpcofferingname,
	}
}

func projectOfVPC(v *cloudstack.VPC) lookup.Ref { return lookup.Ref{ID: v.Projectid, Name: v.Project} }

func flattenProject(d *schema.ResourceData, v *cloudstack.VPC) tf.Values {
	return tf.FlattenReference(d, "project", projectOfVPC(v))
}

func updateVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "display_text") {
		return nil
	}
	p := api.SDK.VPC.NewUpdateVPCParams(d.Id())
	setChanged(d, "name", p.SetName)
	setChanged(d, "display_text", p.SetDisplaytext)
	_, err := m.Client.RunJob(ctx, api.Build(api.SDK.VPC.UpdateVPC, p))
	return err
}

func deleteVPC(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server erases the tags before it looks for tiers, so it is not asked to do what it would refuse.
	v, err := get(ctx, d, m, vpcs)
	if err != nil {
		return err
	}
	if tiers := tierNames(v, func(*network) bool { return true }); tiers != "" {
		return fmt.Errorf("the VPC %q still has these tiers: %s. Delete them first", v.Name, tiers)
	}
	return remove(ctx, d, m, vpcs, api.Build(api.SDK.VPC.DeleteVPC, api.SDK.VPC.NewDeleteVPCParams(d.Id())))
}

func tierNames(v *cloudstack.VPC, chosen func(*network) bool) string {
	var names []string
	for _, tier := range v.Network {
		if chosen(tier) {
			names = append(names, fmt.Sprintf("%s (%s)", tier.Name, tier.Id))
		}
	}
	return tf.Enumerate(names)
}
