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
		return fmt.Sprintf(`must be an IPv4 address without spaces or a prefix length, `+
			`such as "192.0.2.10", not %q`, text)
	}
	return ""
})

func addressSchema() tf.Schema {
	return tf.Merge(tf.ProjectSchema(), tf.Reference("zone", schema.Schema{
		Optional: true, Computed: true, ForceNew: true,
		Description: "Name or ID of the zone. If you set only `zone`, your one isolated network in that zone is used.",
	}), tf.Schema{
		"network_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && tf.ConfigOf(d).Given("vpc_id")
			},
			Description: "ID of the guest network that gets the address. For a tier of a VPC, set `vpc_id` instead. " +
				"An address cannot have both.",
		},
		"vpc_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_vpc"),
			Description:      "ID of the VPC that gets the address.",
		},
		"ip_address": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validIPv4,
			Description: "The public IP address. If you leave it out, CloudStack chooses a free one.",
		},
		"is_portable": {
			Type: schema.TypeBool, Optional: true, Default: false, ForceNew: true,
			Description: "Whether the address comes from the region's portable range. A `cloudstack_static_nat` can " +
				"move such an address to another network, if the address has no rules.",
		},
		"is_source_nat": tf.Computed(schema.TypeBool,
			"Whether the outgoing traffic of the network or VPC comes from this address."),
		"allocated_at": allocatedAtSchema(),
	})
}

// IPAddress is the resource cloudstack_ipaddress.
func IPAddress() *schema.Resource {
	return tf.Resource{
		Description: "A public IP address of a network or a VPC.\n\n" +
			"If a network has no address yet, CloudStack makes its first one the source NAT address. That address " +
			"cannot be used for static NAT, and is released only together with the network. To get an ordinary " +
			"address, set `source_nat_ip = true` on the network, or make this resource depend on an instance in it.",
		Schema: addressSchema(), Kind: kinds.PublicAddress, NamedBy: []string{"ip_address"},
		Needs: []tf.Need{
			tf.ProjectNeed, tf.ZoneNeed,
			{Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner},
			{Path: "network_id", Kind: kinds.Network, Ownership: tf.SameProject, Check: checkAddressNetwork},
		},
		Create: createAddress, Read: readAddress, Delete: deleteAddress, Import: tf.Import(kinds.PublicAddress),
		Plan: planAddress, Validate: validateAddress, Timeout: defaultTimeout, TagType: "PublicIpAddress",
		List: addressListing, RefusesIgnored: true,
	}.Build()
}

func validateAddress(config tf.Config) diag.Diagnostics {
	if !config.Given("network_id") && !config.Given("vpc_id") && !config.Given("zone") {
		return diag.Errorf("the address needs a network or a VPC. Set network_id or vpc_id")
	}
	return nil
}

func planAddress(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	return errors.Join(planNetworkBesideVPC(ctx, d), planPortable(ctx, d))
}

var errNetworkBesideVPC = errors.New("network_id has no effect beside vpc_id, because the address of a VPC joins a " +
	"tier only with its first rule there. Remove network_id")

// planNetworkBesideVPC lets a vpc_id pass that is not known yet and may be empty, unless the state has both arguments.
// The apply checks it again.
func planNetworkBesideVPC(ctx context.Context, d *schema.ResourceDiff) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	hadBoth := state.Given("network_id") && state.Given("vpc_id")
	if config.Given("network_id") && config.Given("vpc_id") && (config.Known("vpc_id") || hadBoth) {
		return tf.Ignored(ctx, d, "network_id", errNetworkBesideVPC, "vpc_id")
	}
	return nil
}

var errChosenPortable = errors.New("ip_address cannot choose a portable address, because CloudStack takes the first " +
	"free one. Remove ip_address")

// planPortable does not refuse a plain creation. Generated configuration has both arguments, and it must still be
// possible to destroy that configuration after someone has released the address.
func planPortable(ctx context.Context, d *schema.ResourceDiff) error {
	if config := tf.ConfigOf(d); d.Id() != "" || !config.Bool("is_portable") || !config.Given("ip_address") {
		return nil
	}
	if tf.Replaces(ctx) != "" {
		return errChosenPortable
	}
	tf.Warn(ctx, "The portable address cannot be acquired", "The apply will fail: %s.", errChosenPortable)
	return nil
}

func checkAddressNetwork(ctx context.Context, m *tf.Meta, config tf.Config, id string, _ api.Params) error {
	if config.Given("vpc_id") {
		return nil
	}
	_, err := addressNetwork(ctx, m, config, id)
	return err
}

// addressNetwork returns the network, if it can take an address of the configured owner.
func addressNetwork(ctx context.Context, m *tf.Meta, config tf.Config, id string) (*cloudstack.Network, error) {
	network, err := networks.GetOnce(ctx, m.Client, id)
	switch {
	case err != nil:
		return nil, err
	case network.Vpcid != "":
		return nil, fmt.Errorf("this network is a tier, whose addresses belong to its VPC. Set vpc_id = %q instead",
			network.Vpcid)
	case network.Type != "Shared" && network.Projectid == "" && config.Given("project"):
		return nil, errors.New("this network is outside any project. Remove project, which is inherited")
	}
	return network, nil
}

func createAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	request, err := expandAddress(ctx, d, m)
	if err != nil {
		return err
	}
	// Two first addresses of one network would both become its source NAT address.
	parent := cmp.Or(tf.Get[string](d, "vpc_id"), tf.Get[string](d, "network_id"), "a zone")
	unlock, err := m.Client.Lock(ctx, "the addresses of "+parent)
	if err != nil {
		return err
	}
	defer unlock()
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.PublicIpAddress]{
		Kind: addresses, Request: request, Key: "ipaddress", Async: true,
	})
	// A failed job releases the address. Its ID must leave the state, because the next address may get the same one.
	if id := d.Id(); id != "" && api.Refused(err, 0) {
		if _, missing := heldAddress(ctx, d, m, id); api.IsNotFound(missing, id) {
			d.SetId("")
		}
	}
	return err
}

func expandAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Request, error) {
	config, p := tf.ConfigOf(d), api.SDK.Address.NewAssociateIpAddressParams()
	if config.Given("ip_address") && config.Bool("is_portable") {
		return api.Request{}, errChosenPortable
	}
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return api.Request{}, err
	}
	p.SetIsportable(config.Bool("is_portable"))
	tf.SetGiven(p.SetIpaddress, config.String("ip_address"))
	tf.SetGiven(p.SetVpcid, config.String("vpc_id"))
	if zone := config.String("zone"); zone != "" {
		id, err := lookup.ID(ctx, m.Client, kinds.Zone, zone, nil)
		if err != nil {
			return api.Request{}, err
		}
		p.SetZoneid(id)
	}
	if id := config.String("network_id"); id != "" {
		network, err := addressNetwork(ctx, m, config, id)
		if err != nil {
			return api.Request{}, fmt.Errorf("network_id: %w", err)
		}
		p.SetNetworkid(id)
		// Only a shared network takes an address of another owner, such as the provider's project.
		if network.Type != "Shared" {
			owner = tf.Owner{ProjectID: network.Projectid}
		}
	}
	return api.Build(api.SDK.Address.AssociateIpAddress, p).With(owner.Params()), nil
}

func readAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ip, err := heldAddress(ctx, d, m, d.Id())
	if err != nil {
		return err
	}
	values := tf.Merge(flattenAddress(ip), tf.FlattenTags(d, m, ip.Tags),
		tf.FlattenReference(d, "project", projectOf(ip)),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: ip.Zoneid, Name: ip.Zonename}))
	// Neither a VPC's address nor a portable one stays with the network that it was asked for.
	if ip.Vpcid != "" || ip.Isportable && tf.Get[string](d, "network_id") != "" {
		delete(values, "network_id")
	}
	// A portable address can also move to another zone or VPC, which is no reason to release it.
	for _, key := range []string{"zone", "vpc_id"} {
		if ip.Isportable && tf.Get[string](d, key) != "" {
			delete(values, key)
		}
	}
	return tf.Set(d, values)
}

func deleteAddress(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	ip, err := heldAddress(ctx, d, m, d.Id())
	if err != nil {
		return err
	}
	p := api.SDK.Address.NewDisassociateIpAddressParams(ip.Id)
	err = m.Client.Exec(ctx, api.Build(api.SDK.Address.DisassociateIpAddress, p))
	// Failing here would block the deletion of the network, which is the only way to release it.
	if api.Refused(err, 0, "used for source nat") {
		tf.Warn(ctx, "The source NAT address stays allocated",
			"CloudStack releases %s only together with its network or VPC. Terraform no longer manages it.",
			ip.Ipaddress)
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
		"ip_address": tf.ComputedText("The public IP address."),
		"network_id": tf.ComputedText(
			"ID of the guest network. For the address of a VPC, it is the tier in which the address has rules, if " +
				"any."),
		"vpc_id":       tf.ComputedText("ID of the VPC, if the address belongs to one."),
		"allocated_at": tf.ComputedText("When the address was acquired, in RFC 3339 format."),
		"zone":         tf.ComputedText("Name of the zone."),
		"is_portable":  tf.Computed(schema.TypeBool, "Whether the address comes from the region's portable range."),
		"tags":         {Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}},
	})
	return datasource.Source[cloudstack.PublicIpAddress]{
		Kind: addresses, Attributes: attributes,
		Flatten: func(ip *cloudstack.PublicIpAddress) tf.Values {
			return tf.Merge(flattenAddress(ip), tf.Values{"network_id": ip.Associatednetworkid})
		},
		Keys: map[string]string{
			"ip_address": "ipaddress", "network_id": "associatednetworkid", "vpc_id": "vpcid", "zone_id": "zoneid",
			"is_source_nat": "",
		},
		Options: tf.Schema{
			"tags": datasource.TagsOption(
				"Tags of the address. If you set this, only addresses that have all these tags match."),
		},
		Keep: func(d *schema.ResourceData, ip *cloudstack.PublicIpAddress) bool {
			return datasource.HasWantedTags(d, tf.TagMap(ip.Tags))
		},
	}.Singular("Finds one allocated public IP address, such as the source NAT address of a network or a VPC.")
}
