package vpn

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Gateway is the cloudstack_vpn_gateway resource.
func Gateway() *schema.Resource {
	return tf.Resource{
		Description: "The VPC's end of site-to-site VPNs. A VPC has at most one, on its source NAT address. " +
			"A `cloudstack_vpn_connection` joins it to a `cloudstack_vpn_customer_gateway`.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"vpc_id":    rulelist.ParentSchema("VPC", "cloudstack_vpc"),
			"public_ip": tf.ComputedText("The public address that the remote end connects to."),
		}),
		Kind:   kinds.VPNGateway,
		Needs:  []tf.Need{tf.ProjectNeed, {Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner}},
		Create: createGateway, Read: readGateway, Delete: deleteGateway,
		Import: tf.Import(kinds.VPNGateway), Timeout: defaultTimeout,
	}.Build()
}

func createGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	vpcID := tf.Get[string](d, "vpc_id")
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.VpnGateway]{
		Kind: gateways, Async: true,
		Request: api.Build(api.SDK.VPN.CreateVpnGateway, api.SDK.VPN.NewCreateVpnGatewayParams(vpcID)),
		Filters: owner.Scope().With(api.Params{"vpcid": vpcID}),
		Matches: func(g *cloudstack.VpnGateway) bool { return g.Vpcid == vpcID },
	})
	return err
}

func readGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	g, err := tf.Fetch(ctx, d, m, gateways)
	if err != nil {
		return err
	}
	values := tf.Values{"vpc_id": g.Vpcid, "public_ip": g.Publicip}
	return tf.Set(d, tf.Merge(values, tf.FlattenProject(d, g.Projectid, g.Project)))
}

func deleteGateway(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.VPN.NewDeleteVpnGatewayParams(d.Id())
	return nameConnections(ctx, d, m, m.Client.Exec(ctx, api.Build(api.SDK.VPN.DeleteVpnGateway, p)))
}
