package vpclink

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type route struct {
	cloudstack.StaticRoute
	// GatewayID is what releases before 4.21 send in place of vpcgatewayid.
	GatewayID string `json:"gatewayid"`
}

// StaticRoute is the cloudstack_static_route resource.
func StaticRoute() *schema.Resource {
	id := func(resource, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, Optional: true, ForceNew: true, Description: description,
			ValidateDiagFunc: tf.UUID("Use the id of a " + resource),
		}
	}
	return tf.Resource{
		Description: "A route of a VPC's router. It sends a range through a private gateway, or to a next hop.",
		Schema: tf.Merge(tf.ProjectSchema(), tf.Schema{
			"cidr": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Check(destinationProblem)), DiffSuppressFunc: ipv4.SamePrefix,
				Description: "The IPv4 range to route. It must overlap neither the VPC nor another of its routes.",
			},
			"gateway_id": id("cloudstack_private_gateway",
				"ID of the private gateway. Set either this, or both `nexthop` and `vpc_id`."),
			"vpc_id": id("cloudstack_vpc", "ID of the VPC, for a route with a `nexthop`."),
			"nexthop": addressSchema(schema.Schema{
				Optional: true,
				Description: "The address that gets the traffic. It must be in the VPC, or in the subnet of one of " +
					"its private gateways or public addresses.",
			}),
		}),
		Kind: kinds.StaticRoute, Since: map[string]api.Release{"nexthop": "4.21"},
		Needs: []tf.Need{
			tf.ProjectNeed, {Path: "gateway_id", Kind: kinds.PrivateGateway, Ownership: tf.SameOwner},
			{Path: "vpc_id", Kind: kinds.VPC, Ownership: tf.SameOwner},
		},
		Create: createRoute, Read: readRoute, Delete: deleteRoute, Import: tf.Import(kinds.StaticRoute),
		Validate: validateRoute, Plan: planRoute, Timeout: defaultTimeout, TagType: "StaticRoute",
	}.Build()
}

var linkLocal = netip.MustParsePrefix("169.254.0.0/16")

func destinationProblem(text string) string {
	if ipv4.Prefix(text).Overlaps(linkLocal) {
		return fmt.Sprintf("overlaps %s, which the router uses itself. Choose a range outside it", linkLocal)
	}
	return ipv4.PrefixProblem(text)
}

func validateRoute(config tf.Config) diag.Diagnostics {
	both := config.String("gateway_id") != "" && config.String("nexthop")+config.String("vpc_id") != ""
	if both || !config.Given("gateway_id") && (!config.Given("nexthop") || !config.Given("vpc_id")) {
		return diag.Errorf("Set either gateway_id, or both nexthop and vpc_id")
	}
	return nil
}

// planRoute refuses a replacement that the server would refuse after the old route is gone.
func planRoute(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if tf.Replaces(ctx) == "" {
		return tf.KeepUnwritten(d, "tags")
	}
	config := tf.ConfigOf(d)
	vpcID := config.String("vpc_id")
	if id := config.String("gateway_id"); id != "" {
		g, err := gateways.Get(ctx, m.Client, id)
		if err != nil {
			return err
		}
		vpcID = g.Vpcid
	}
	if vpcID == "" {
		return nil
	}
	vpc, err := vpcs.Get(ctx, m.Client, vpcID)
	if err == nil && ipv4.Prefix(config.String("cidr")).Overlaps(ipv4.Prefix(vpc.Cidr)) {
		return fmt.Errorf("cidr: %s overlaps %s, the range of the VPC %q. Choose a range outside it",
			config.String("cidr"), vpc.Cidr, vpc.Name)
	}
	return err
}

// lockRoutes runs changes to routes one at a time. The server's check for overlapping routes holds no lock.
func lockRoutes(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (unlock func(), err error) {
	parentID := cmp.Or(tf.Get[string](d, "gateway_id"), tf.Get[string](d, "vpc_id"))
	return m.Client.Lock(ctx, "the routes of "+parentID)
}

func createRoute(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if _, err := m.Owner(ctx, d); err != nil {
		return err
	}
	unlock, err := lockRoutes(ctx, d, m)
	if err != nil {
		return err
	}
	defer unlock()
	// The server keeps host bits, and the router then fails to add the route.
	p := api.SDK.VPC.NewCreateStaticRouteParams(ipv4.Prefix(tf.Get[string](d, "cidr")).String())
	tf.SetGiven(p.SetGatewayid, tf.Get[string](d, "gateway_id"))
	tf.SetGiven(p.SetVpcid, tf.Get[string](d, "vpc_id"))
	tf.SetGiven(p.SetNexthop, expandAddress(d, "nexthop"))
	_, err = tf.Create(ctx, d, m, api.Creation[route]{
		Kind: routes, Request: api.Build(api.SDK.VPC.CreateStaticRoute, p), Async: true,
	})
	return err
}

func readRoute(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	r, err := tf.Fetch(ctx, d, m, routes)
	if err != nil {
		return err
	}
	values := tf.Values{"cidr": r.Cidr, "gateway_id": cmp.Or(r.Vpcgatewayid, r.GatewayID)}
	if r.Nexthop != "" {
		values = tf.Values{"cidr": r.Cidr, "vpc_id": r.Vpcid, "nexthop": r.Nexthop}
	}
	return tf.Set(d, tf.Merge(values, tf.FlattenProject(d, r.Projectid, r.Project), tf.FlattenTags(d, m, r.Tags)))
}

func deleteRoute(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := lockRoutes(ctx, d, m)
	if err != nil {
		return err
	}
	defer unlock()
	p := api.SDK.VPC.NewDeleteStaticRouteParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.VPC.DeleteStaticRoute, p))
}
