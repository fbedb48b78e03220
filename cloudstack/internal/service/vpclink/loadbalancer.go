package vpclink

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/ipv4"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	schemeInternal = "Internal"
	maxDescription = 4096
)

// LoadBalancer is the cloudstack_loadbalancer resource.
func LoadBalancer() *schema.Resource {
	return tf.Resource{
		Description: "An internal load balancer: it spreads the TCP connections to a private address of a VPC's " +
			"tier over instances. The tier's offering must have `InternalLbVm` as its `Lb` provider, as " +
			"`DefaultIsolatedNetworkOfferingForVpcNetworksWithInternalLB` does. " +
			"For a public address, use `cloudstack_loadbalancer_rule`.",
		Schema: balancerSchema(), Kind: kinds.InternalLoadBalancer,
		Needs: []tf.Need{
			tf.ProjectNeed, {Path: "networkid", Kind: kinds.Network, Ownership: tf.SameOwner},
			{Path: "sourceipaddressnetworkid", Kind: kinds.Network}, {Path: "virtualmachineids", Kind: kinds.Instance},
		},
		Create: createBalancer, Read: readBalancer, Update: updateBalancer, Delete: deleteBalancer,
		Import: tf.Import(kinds.InternalLoadBalancer), Plan: planBalancer, Timeout: defaultTimeout,
		TagType: "LoadBalancer",
	}.Build()
}

func balancerSchema() tf.Schema {
	port := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Between(1, 65535)),
			Description: description,
		}
	}
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"name": tf.ForceNew(tf.RequiredText("Name of the load balancer.")),
		"description": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(maxDescription), DiffSuppressFunc: tf.SameJSON,
			Description: "Description of the load balancer. If you leave it out, an existing one keeps its " +
				"description.",
		},
		"algorithm": {
			Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.NonZero(tf.OneOf("roundrobin", "leastconn", "source")),
			Description:      "How an instance is chosen for a connection: `roundrobin`, `leastconn` or `source`.",
		},
		"scheme": {
			Type: schema.TypeString, Optional: true, ForceNew: true, Default: schemeInternal,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(schemeInternal)), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Scheme of the load balancer. CloudStack supports only `Internal` here.",
		},
		"networkid":    rulelist.ParentSchema("tier that holds the instances", "cloudstack_network"),
		"sourceport":   port("The port that clients connect to."),
		"instanceport": port("The port of the instances that gets the traffic."),
		"sourceipaddress": addressSchema(schema.Schema{
			Optional: true, Computed: true,
			Description: "The address that clients connect to. Load balancers with different ports can share one, " +
				"except on CloudStack 4.23. If you leave it out, CloudStack chooses a free one, and chooses again " +
				"for a replacement.",
		}),
		"sourceipaddressnetworkid": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_network"),
			Description: "ID of the network that `sourceipaddress` is in. " +
				"If you leave it out, `networkid` is used.",
		},
		"virtualmachineids": {
			Type: schema.TypeSet, Optional: true, Computed: true,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
			},
			Description: "IDs of the instances that get the traffic. New ones are added before old ones are removed. " +
				"If you leave this out, the members stay as they are. Set it to `[]` to remove them all.",
		},
	})
}

// planBalancer refuses a replacement that the server would refuse after the old load balancer is gone.
func planBalancer(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	networkID := cmp.Or(config.String("sourceipaddressnetworkid"), config.String("networkid"))
	address := ipv4.Address(config.String("sourceipaddress"))
	if tf.Replaces(ctx) == "" || networkID == "" || !address.IsValid() || !config.Known("sourceipaddressnetworkid") {
		return tf.KeepUnwritten(d, "tags", "virtualmachineids")
	}
	n, err := networks.Get(ctx, m.Client, networkID)
	if err == nil && !ipv4.Prefix(n.Cidr).Contains(address) {
		return fmt.Errorf("sourceipaddress must be in %s, the subnet of the network %q, and %s is not",
			n.Cidr, n.Name, address)
	}
	return err
}

// lockBalancers runs the changes within a tier one at a time. Load balancers that share an address share a system VM,
// which the first member starts and the last load balancer takes with it.
func lockBalancers(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (unlock func(), err error) {
	return m.Client.Lock(ctx, "the load balancers of network "+tf.Get[string](d, "networkid"))
}

func createBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if _, err := m.Owner(ctx, d); err != nil {
		return err
	}
	unlock, err := lockBalancers(ctx, d, m)
	if err != nil {
		return err
	}
	defer unlock()
	networkID := tf.Get[string](d, "networkid")
	p := api.SDK.LoadBalancer.NewCreateLoadBalancerParams(strings.ToLower(tf.Get[string](d, "algorithm")),
		tf.Get[int](d, "instanceport"), tf.Get[string](d, "name"), networkID, schemeInternal,
		cmp.Or(tf.Get[string](d, "sourceipaddressnetworkid"), networkID), tf.Get[int](d, "sourceport"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	tf.SetGiven(p.SetSourceipaddress, expandAddress(d, "sourceipaddress"))
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.LoadBalancer]{
		Kind: balancers, Request: api.Build(api.SDK.LoadBalancer.CreateLoadBalancer, p), Async: true,
	})
	if api.Refused(err, 0, "is not supported by the network offering", "LB service is not supported") {
		return fmt.Errorf("networkid: the tier has no internal load balancing. Use a tier whose offering has "+
			"InternalLbVm as its Lb provider: %w", err)
	}
	if api.Refused(err, api.CodeRuleConflict, "for a different network") {
		return fmt.Errorf("sourceipaddress: another load balancer has this address, and the server does not let "+
			"them share it. Choose another address: %w", err)
	}
	if err != nil {
		return err
	}
	return changeMembers(ctx, d, m, nil)
}

func readBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := tf.Fetch(ctx, d, m, balancers)
	if err != nil {
		return err
	}
	values := tf.Values{
		"name": b.Name, "description": b.Description, "algorithm": b.Algorithm, "networkid": b.Networkid,
		"sourceipaddress": b.Sourceipaddress, "virtualmachineids": flattenMembers(b),
		// The server repeats networkid in this field, whatever it was given.
		"sourceipaddressnetworkid": cmp.Or(tf.Get[string](d, "sourceipaddressnetworkid"), b.Sourceipaddressnetworkid),
	}
	for _, rule := range b.Loadbalancerrule {
		values["sourceport"], values["instanceport"] = rule.Sourceport, rule.Instanceport
	}
	return tf.Set(d, tf.Merge(values, tf.FlattenProject(d, b.Projectid, b.Project), tf.FlattenTags(d, m, b.Tags)))
}

func flattenMembers(b *cloudstack.LoadBalancer) []string {
	ids := make([]string, len(b.Loadbalancerinstance))
	for i, member := range b.Loadbalancerinstance {
		ids[i] = member.Id
	}
	return ids
}

func updateBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChange("virtualmachineids") {
		return nil
	}
	unlock, err := lockBalancers(ctx, d, m)
	if err != nil {
		return err
	}
	defer unlock()
	b, err := tf.Fetch(ctx, d, m, balancers)
	if err != nil {
		return err
	}
	return changeMembers(ctx, d, m, flattenMembers(b))
}

func changeMembers(ctx context.Context, d *schema.ResourceData, m *tf.Meta, present []string) error {
	slices.Sort(present)
	return rulelist.ChangeMembers(d.Id(), present, tf.Strings(d, "virtualmachineids"),
		func(r api.Request) error { return m.Client.Exec(ctx, r) })
}

func deleteBalancer(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := lockBalancers(ctx, d, m)
	if err != nil {
		return err
	}
	defer unlock()
	p := api.SDK.LoadBalancer.NewDeleteLoadBalancerParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.LoadBalancer.DeleteLoadBalancer, p))
}
