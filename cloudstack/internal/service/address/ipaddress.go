package address

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var validIPv4 = tf.Check(func(text string) string {
	if ip, err := netip.ParseAddr(text); err != nil || !ip.Is4() {
		return fmt.Sprintf(`must be an IPv4 address without spaces or a prefix length, such as "192.0.2.10", not %q`, text)
	}
	return ""
})

func addressSchema() tf.Schema {
	return tf.Merge(tf.ProjectSchema(), tf.Reference("zone", schema.Schema{
		Optional: true, Computed: true, ForceNew: true,
		Description: "Name or ID of the zone. Alone, it stands for the owner's only isolated network there.",
	}), tf.Schema{
		"network_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && tf.ConfigOf(d).Given("vpc_id")
			},
			Description: "ID of the guest network, outside a VPC.",
		},
		"vpc_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_vpc"),
			Description: "ID of the VPC.",
		},
		"ip_address": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validIPv4,
			Description: "The address. Left out, CloudStack picks a free one.",
		},
		"is_portable": {
			Type: schema.TypeBool, Optional: true, Default: false, ForceNew: true,
			Description: "Whether the address comes from the region's portable range. A `cloudstack_static_nat` can move such an address " +
				"to another network, if it has no rules. Defaults to `false`.",
		},
		"is_source_nat": tf.Computed(schema.TypeBool, "Whether outgoing traffic of the network or VPC comes from this address."),
	})
}

// IPAddress is the resource cloudstack_ipaddress.
func IPAddress() *schema.Resource {
	return tf.Resource{
		Description: "A public IP address of a network or a VPC. The first address of a network that has never run an instance becomes its " +
			"source NAT address, which cannot be used for static NAT and is released only with the network. " +
			"To get an ordinary one, make this resource depend on an instance in the network.",
		Schema: addressSchema(), Create: createAddress, Read: readAddress, Delete: deleteAddress, Import: tf.Import(kinds.PublicAddress),
		Validate: validateAddress, Timeout: defaultTimeout, TagType: "PublicIpAddress",
	}.Build()
}

func validateAddress(config tf.Config) diag.Diagnostics {
	switch {
	case !config.Given("network_id") && !config.Given("vpc_id") && !config.Given("zone"):
		return diag.Errorf("the address has nowhere to go. Set network_id or vpc_id")
	case config.Bool("is_portable") && config.String("ip_address") != "":
		return diag.Diagnostics{tf.Warning("ip_address", "ip_address cannot choose a portable address", "CloudStack picks a portable address itself, so a new one cannot have both.")}
	case config.String("network_id") != "" && config.String("vpc_id") != "":
		return diag.Diagnostics{tf.Warning("network_id", "network_id has no effect beside vpc_id", "A VPC's address joins a tier with its first rule.")}
	}
	return nil
}

func createAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p, err := expandAddress(ctx, d, m)
	if err != nil {
		return err
	}
	// Two first addresses of one network would both become its source NAT address.
	unlock, err := m.Client.Lock(ctx, "the addresses of "+cmp.Or(tf.Get[string](d, "vpc_id"), tf.Get[string](d, "network_id"), "a zone"))
	if err != nil {
		return err
	}
	defer unlock()
	id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.Address.AssociateIpAddress, p), "ipaddress")
	// A failed job gives the address back, and with it the ID, which the network's next address may well get.
	if id != "" && api.Refused(err, 0) {
		if _, missing := heldAddress(ctx, d, m, id); api.IsNotFound(missing, id) {
			return err
		}
	}
	d.SetId(id)
	return err
}

func expandAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*cloudstack.AssociateIpAddressParams, error) {
	p := api.SDK.Address.NewAssociateIpAddressParams()
	p.SetIsportable(tf.Get[bool](d, "is_portable"))
	ip := tf.ConfigOf(d).String("ip_address")
	if ip != "" && tf.Get[bool](d, "is_portable") {
		return nil, errors.New("ip_address cannot choose a portable address, since CloudStack takes the first free one. Remove ip_address")
	}
	tf.SetGiven(p.SetIpaddress, ip)
	if zone := tf.Get[string](d, "zone"); zone != "" {
		id, err := lookup.ID(ctx, m.Client, kinds.Zone, zone, nil)
		if err != nil {
			return nil, err
		}
		p.SetZoneid(id)
	}
	projectID, err := placeAddress(ctx, d, m, p)
	tf.SetGiven(p.SetProjectid, projectID)
	return p, err
}

var vpcs = api.ListerOf[cloudstack.VPC](kinds.VPC)

// placeAddress names the VPC or the network in p, and returns the project that the address has to be in.
func placeAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta, p *cloudstack.AssociateIpAddressParams) (string, error) {
	if id := tf.Get[string](d, "vpc_id"); id != "" {
		p.SetVpcid(id)
		vpc, err := vpcs.Get(ctx, m.Client, id)
		if err != nil {
			return "", err
		}
		return vpc.Projectid, tf.CheckInheritedProject(d, lookup.Ref{ID: vpc.Projectid, Name: vpc.Project}, "vpc_id")
	}
	id := tf.Get[string](d, "network_id")
	if id == "" {
		return m.ProjectID(ctx, d)
	}
	p.SetNetworkid(id)
	network, err := networks.Get(ctx, m.Client, id)
	switch {
	case err != nil:
		return "", err
	case network.Vpcid != "":
		return "", fmt.Errorf("network_id names a tier, whose addresses belong to its VPC. Set vpc_id = %q instead", network.Vpcid)
	case network.Type == "Shared":
		return m.ProjectID(ctx, d)
	}
	return network.Projectid, tf.CheckInheritedProject(d, lookup.Ref{ID: network.Projectid, Name: network.Project}, "network_id")
}

func readAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ip, err := heldAddress(ctx, d, m, d.Id())
	if err != nil {
		return err
	}
	values := tf.Merge(flattenAddress(ip), tf.FlattenTags(d, m, ip.Tags), tf.FlattenReference(d, "project", projectOf(ip)),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: ip.Zoneid, Name: ip.Zonename}))
	// Neither a VPC's address nor a portable one stays with the network that it was asked for.
	if ip.Vpcid != "" || ip.Isportable && tf.Get[string](d, "network_id") != "" {
		delete(values, "network_id")
	}
	return tf.Set(d, values)
}

func deleteAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ip, err := heldAddress(ctx, d, m, d.Id())
	if err != nil {
		return err
	}
	p := api.SDK.Address.NewDisassociateIpAddressParams(ip.Id)
	err = addresses.Delete(ctx, m.Client, ip.Id, ip.Projectid, api.Build(api.SDK.Address.DisassociateIpAddress, p))
	// Failing here would block the deletion of the network, which is the only way to release it.
	if api.Refused(err, 0, "used for source nat") {
		tf.Warn(ctx, "The source NAT address stays allocated",
			"CloudStack releases %s only together with its network or VPC. Terraform no longer manages it.", ip.Ipaddress)
		return nil
	}
	return err
}

func flattenAddress(ip *cloudstack.PublicIpAddress) tf.Values {
	return tf.Merge(flattenHolder(ip), tf.Values{
		"id": ip.Id, "ip_address": ip.Ipaddress, "is_portable": ip.Isportable, "is_source_nat": ip.Issourcenat,
		"zone": ip.Zonename, "zone_id": ip.Zoneid, "zone_name": ip.Zonename,
		"project": ip.Project, "project_id": ip.Projectid, "project_name": ip.Project, "tags": tf.TagMap(ip.Tags),
	})
}

// IPAddressSource is the data source cloudstack_ipaddress.
func IPAddressSource() *schema.Resource {
	attributes := tf.Merge(addressSchema(), tf.Schema{
		"ip_address":  tf.Computed(schema.TypeString, "The address."),
		"network_id":  tf.Computed(schema.TypeString, "ID of the guest network. In a VPC it is the tier that the address has rules for, if any."),
		"zone":        tf.Computed(schema.TypeString, "Name of the zone."),
		"is_portable": tf.Computed(schema.TypeBool, "Whether the address comes from the region's portable range."),
		"tags":        {Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}},
	})
	return datasource.Source[cloudstack.PublicIpAddress]{
		Kind: addresses, Attributes: attributes,
		Flatten: func(ip *cloudstack.PublicIpAddress) tf.Values {
			return tf.Merge(flattenAddress(ip), tf.Values{"network_id": ip.Associatednetworkid})
		},
		Keys: map[string]string{"ip_address": "ipaddress", "network_id": "associatednetworkid", "vpc_id": "vpcid", "zone_id": "zoneid", "is_source_nat": ""},
		Options: tf.Schema{
			"tags": {
				Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true,
				Description: "Tags. As an argument, those that the address must have.",
			},
		},
		Keep: func(d *schema.ResourceData, ip *cloudstack.PublicIpAddress) bool {
			return datasource.HasWantedTags(d, tf.TagMap(ip.Tags))
		},
		Complete: func(_ context.Context, d *schema.ResourceData, _ *tf.Meta, ip *cloudstack.PublicIpAddress) (tf.Values, error) {
			return tf.FlattenReference(d, "project", projectOf(ip)), nil
		},
	}.Singular("Finds one allocated public IP address, such as the source NAT address of a network or a VPC.")
}
