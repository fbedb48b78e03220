package network

import (
	"cmp"
	"context"
	"maps"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// NetworkSource is the data source cloudstack_network.
func NetworkSource() *schema.Resource {
	attributes, reported := networkSchema(), flattenNetwork(&network{})
	maps.DeleteFunc(attributes, func(name string, _ *schema.Schema) bool { return reported[name] == nil })
	return datasource.Source[network]{
		Kind: networks, Options: searchOptions(), Scope: searchScope,
		Keys: map[string]string{"name": "keyword", "type": "type", "cidr": "", "vpc_id": "vpcid"},
		Attributes: tf.Merge(attributes, searchOptions(), describe(map[string]string{
			"project":      "Name of the project.",
			"display_text": "Description.", "network_domain": "DNS domain of the instances.", "cidr": "The IPv4 subnet.",
			"gateway": "The IPv4 gateway.", "ip6cidr": "The IPv6 subnet.", "ip6gateway": "The IPv6 gateway.",
			"ip6dns1": "First IPv6 DNS server.", "acl_id": "ID of a tier's ACL list, or `none`.",
			"state": "`Allocated` while unused, `Implemented` in use, or `Setup` if it has a fixed VLAN.",
		}), tf.Schema{"vlan": tf.Computed(schema.TypeInt, "VLAN ID. Only the root admin sees it.")}),
		Flatten: func(n *network) tf.Values {
			return tf.Merge(flattenNetwork(n), tf.Values{"id": n.Id, "state": n.State, "zone": n.Zonename, "project": n.Project, "tags": tf.TagMap(n.Tags)})
		},
		Keep: func(d *schema.ResourceData, n *network) bool { return datasource.HasWantedTags(d, tf.TagMap(n.Tags)) },
		Complete: func(_ context.Context, d *schema.ResourceData, _ *tf.Meta, n *network) (tf.Values, error) {
			return keepOptions(d, n.Zonename, n.Project), nil
		},
	}.Singular("Finds one network that the caller can use.")
}

// VPCSource is the data source cloudstack_vpc.
func VPCSource() *schema.Resource {
	attributes, reported := vpcSchema(), flattenVPC(&cloudstack.VPC{})
	maps.DeleteFunc(attributes, func(name string, _ *schema.Schema) bool { return reported[name] == nil })
	return datasource.Source[cloudstack.VPC]{
		Kind: vpcs, Options: searchOptions(), Scope: searchScope, Keys: map[string]string{"name": "name", "cidr": "cidr"},
		Attributes: tf.Merge(attributes, searchOptions(), describe(map[string]string{
			"project":      "Name of the project.",
			"display_text": "Description.", "network_domain": "DNS domain of its tiers.", "source_nat_ip": "The public address of outgoing traffic.",
		})),
		Flatten: func(v *cloudstack.VPC) tf.Values {
			return tf.Merge(flattenVPC(v), tf.Values{"id": v.Id, "zone": v.Zonename, "project": v.Project, "tags": tf.TagMap(v.Tags)})
		},
		Keep: func(d *schema.ResourceData, v *cloudstack.VPC) bool {
			return datasource.HasWantedTags(d, tf.TagMap(v.Tags))
		},
		Complete: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta, v *cloudstack.VPC) (tf.Values, error) {
			ip, err := findSourceNAT(ctx, d, m, ownerOfVPC(v), v.Id, "")
			return tf.Merge(keepOptions(d, v.Zonename, v.Project), tf.Values{"source_nat_ip": ip.Address}), err
		},
	}.Singular("Finds one VPC.")
}

// describe returns read-only strings, by name and description.
func describe(descriptions map[string]string) tf.Schema {
	attributes := tf.Schema{}
	for name, description := range descriptions {
		attributes[name] = tf.Computed(schema.TypeString, description)
	}
	return attributes
}

func searchOptions() tf.Schema {
	return tf.Schema{
		"zone": textSchema("Name or ID of the zone to search."),
		"tags": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, Computed: true,
			Description: "Tags. As an argument, those that a match must have.",
		},
	}
}

func searchScope(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
	var err error
	scope := api.Params{}
	if zone := tf.Get[string](d, "zone"); zone != "" {
		scope["zoneid"], err = lookup.ID(ctx, m.Client, kinds.Zone, zone, nil)
	}
	return scope, err
}

// keepOptions leaves zone and project in the form in which they were written.
func keepOptions(d *schema.ResourceData, zone, project string) tf.Values {
	return tf.Values{"zone": cmp.Or(tf.Get[string](d, "zone"), zone), "project": cmp.Or(tf.Get[string](d, "project"), project)}
}
