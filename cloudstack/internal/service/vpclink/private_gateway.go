package vpclink

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// PrivateGateway is the cloudstack_private_gateway resource.
func PrivateGateway() *schema.Resource {
	return tf.Resource{
		Description: "An interface of a VPC's router in a private network. A root admin can put it on any VLAN. " +
			"Every user can put it on one of their own networks, with `associated_network_id`. " +
			"Use `cloudstack_static_route` to reach the ranges behind it.",
		Schema: gatewaySchema(), Kind: kinds.PrivateGateway,
		Needs: []tf.Need{
			tf.ProjectNeed, {Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner},
			{Path: "acl_id", Kind: kinds.ACLList}, {Path: "associated_network_id", Kind: kinds.Network},
			{Path: "physical_network_id", Kind: kinds.PhysicalNetwork},
			{Path: "network_offering", Kind: kinds.NetworkOffering},
		},
		Create: createGateway, Read: readGateway, Update: updateGateway, Delete: deleteGateway,
		Import: tf.Import(kinds.PrivateGateway), Validate: validateGateway, Timeout: defaultTimeout,
		List: tf.Listing{
			KeepState: func(state tf.Config) bool {
				return state.Given("vlan") || state.Given("associated_network_id")
			},
			Note: "A gateway on a VLAN is listed only for a root admin, since nobody else can see the VLAN.",
		},
	}.Build()
}

func gatewaySchema() tf.Schema {
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"vpc_id": rulelist.ParentSchema("VPC", "cloudstack_vpc"),
		"ip_address": addressSchema(schema.Schema{
			Required: true, Description: "The address of the VPC's router in the private network.",
		}),
		"gateway": addressSchema(schema.Schema{
			Required: true, Description: "The address of the other router, to which static routes send traffic.",
		}),
		"netmask": addressSchema(schema.Schema{
			Required: true, Description: "Netmask of the private network, such as `255.255.255.0`.",
		}),
		"vlan": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Check(vlanProblem),
			DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
				return old != "" && bareVLAN(old) == bareVLAN(planned)
			},
			Description: "VLAN of the private network, such as `200` or `vlan://200`. Only a root admin can set it. " +
				"Set either this or `associated_network_id`.",
		},
		"associated_network_id": {
			Type: schema.TypeString, Optional: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
			Description:      "ID of an L2 or isolated network of the VPC's owner, whose VLAN the gateway joins.",
		},
		"acl_id": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network_acl"),
			Description: "ID of the ACL list that filters the gateway's traffic. If you leave it out, a new gateway " +
				"gets `default_deny`, which lets nothing in.",
		},
		"source_nat": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether the traffic that leaves through the gateway gets `ip_address` as its source.",
		},
		"physical_network_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_physical_network"),
			Description:      "ID of the physical network that carries the VLAN. Only a root admin can set it.",
		},
		"network_offering": {
			Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: tf.IgnoreCase,
			Description: "Name or ID of an isolated offering for the private network, in place of the built-in one. " +
				"CloudStack does not report it, so an import accepts whatever is written here.",
		},
		"bypass_vlan_overlap_check": {
			Type: schema.TypeBool, Optional: true, DiffSuppressFunc: tf.AfterCreation,
			Description: "If true, `vlan` may be in the zone's range of guest VLANs, or in use by another network. " +
				"It matters only when the gateway is created.",
		},
	})
}

func bareVLAN(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "vlan://")
}

func vlanProblem(text string) string {
	vlan := bareVLAN(text)
	if number, _ := strconv.Atoi(vlan); 1 <= number && number <= 4094 || vlan == "untagged" ||
		strings.HasPrefix(vlan, "lswitch:") {
		return ""
	}
	return fmt.Sprintf(`must be a number from 1 to 4094, or "untagged", not %q`, text)
}

func validateGateway(config tf.Config) diag.Diagnostics {
	var found diag.Diagnostics
	vlan, associated := config.Given("vlan"), config.Given("associated_network_id")
	if !vlan && !associated || config.String("vlan") != "" && config.String("associated_network_id") != "" {
		found = diag.Errorf("Set exactly one of vlan and associated_network_id. Only a root admin can set vlan")
	}
	return append(found, diag.FromErr(checkSubnet(config))...)
}

// checkSubnet refuses addresses with which the router could not reach the other one. The server takes them.
func checkSubnet(config tf.Config) error {
	own, other := ipv4.Address(config.String("ip_address")), ipv4.Address(config.String("gateway"))
	mask := ipv4.Address(config.String("netmask"))
	bits, _ := net.IPMask(mask.AsSlice()).Size()
	switch {
	case mask.IsValid() && bits == 0:
		return fmt.Errorf(`netmask must be a netmask, such as "255.255.255.0", not %q`, mask)
	case !own.IsValid() || !other.IsValid() || !mask.IsValid():
		return nil
	case own == other:
		return errors.New("ip_address and gateway are the same. Give the VPC's router an address of its own")
	}
	if subnet := netip.PrefixFrom(other, bits).Masked(); !subnet.Contains(own) {
		return fmt.Errorf("ip_address must be in %s, the subnet of gateway and netmask, and %s is not", subnet, own)
	}
	return nil
}

func createGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if _, err := m.Owner(ctx, d); err != nil {
		return err
	}
	p := api.SDK.VPC.NewCreatePrivateGatewayParams(expandAddress(d, "gateway"), expandAddress(d, "ip_address"),
		expandAddress(d, "netmask"), tf.Get[string](d, "vpc_id"))
	tf.SetGiven(p.SetVlan, bareVLAN(tf.Get[string](d, "vlan")))
	tf.SetGiven(p.SetAssociatednetworkid, tf.Get[string](d, "associated_network_id"))
	tf.SetGiven(p.SetAclid, tf.Get[string](d, "acl_id"))
	tf.SetGiven(p.SetSourcenatsupported, tf.Get[bool](d, "source_nat"))
	tf.SetGiven(p.SetPhysicalnetworkid, tf.Get[string](d, "physical_network_id"))
	tf.SetGiven(p.SetBypassvlanoverlapcheck, tf.Get[bool](d, "bypass_vlan_overlap_check"))
	if offering := tf.Get[string](d, "network_offering"); offering != "" {
		id, err := lookup.ID(ctx, m.Client, kinds.NetworkOffering, offering, nil)
		if err != nil {
			return err
		}
		p.SetNetworkofferingid(id)
	}
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.PrivateGateway]{
		Kind: gateways, Request: api.Build(api.SDK.VPC.CreatePrivateGateway, p), Async: true,
	})
	// For anyone else the server drops the parameter, and then misses it.
	if api.Refused(err, api.CodeInvalid, "One of vlanId and associatedNetworkId") {
		return fmt.Errorf("vlan: only a root admin can choose a VLAN. Use associated_network_id instead: %w", err)
	}
	return err
}

func readGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := tf.Fetch(ctx, d, m, gateways)
	if err != nil {
		return err
	}
	values := tf.Values{
		"vpc_id": g.Vpcid, "ip_address": g.Ipaddress, "gateway": g.Gateway, "netmask": g.Netmask, "acl_id": g.Aclid,
		"associated_network_id": g.Associatednetworkid, "source_nat": g.Sourcenatsupported,
		"physical_network_id": g.Physicalnetworkid,
	}
	// Only a root admin sees the VLAN, and sees that of an associated network too.
	if g.Vlan != "" && g.Associatednetworkid == "" && bareVLAN(g.Vlan) != bareVLAN(tf.Get[string](d, "vlan")) {
		values["vlan"] = bareVLAN(g.Vlan)
	}
	if g.Vlan == "" && g.Associatednetworkid == "" {
		tf.Adopt(ctx, map[string]string{"vlan": ""})
	}
	tf.Adopt(ctx, map[string]string{"network_offering": ""})
	return tf.Set(d, tf.Merge(values, tf.FlattenProject(d, g.Projectid, g.Project)))
}

func updateGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChange("acl_id") {
		return nil
	}
	p := api.SDK.NetworkACL.NewReplaceNetworkACLListParams(tf.Get[string](d, "acl_id"))
	p.SetGatewayid(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.NetworkACL.ReplaceNetworkACLList, p))
}

func deleteGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.VPC.NewDeletePrivateGatewayParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.VPC.DeletePrivateGateway, p))
	if !api.Refused(err, api.CodeInternal) {
		return err
	}
	scope := tf.Owner{ProjectID: tf.Get[string](d, "project_id")}.Scope()
	left, _ := routes.List(ctx, m.Client, scope.With(api.Params{"gatewayid": d.Id()}))
	if len(left) == 0 {
		return err
	}
	names := make([]string, len(left))
	for i, r := range left {
		names[i] = fmt.Sprintf("%s (%s)", r.Cidr, r.Id)
	}
	return fmt.Errorf("the private gateway still has these static routes: %s. Delete them first. The server said: %w",
		tf.Enumerate(names), err)
}
