package network

import (
	"cmp"
	"context"
	"maps"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Source is the data source cloudstack_network.
func Source() *schema.Resource {
	attributes, reported := networkSchema(), flattenNetwork(&network{})
	maps.DeleteFunc(attributes, func(name string, _ *schema.Schema) bool { return reported[name] == nil })
	return datasource.Source[network]{
		Kind: networks, Options: searchOptions(), Scope: datasource.ZoneScope,
		Keys: map[string]string{"name": "keyword", "type": "type", "cidr": "", "vpc_id": "vpcid"},
		Attributes: tf.Merge(attributes, searchOptions(), describe(map[string]string{
			"project":        "Name of the project.",
			"display_text":   "Description of the network.",
			"network_domain": "DNS domain of the instances.",
			"cidr":           "The IPv4 subnet.",
			"gateway":        "The IPv4 gateway.",
			"ip6cidr":        "The IPv6 subnet.",
			"ip6gateway":     "The IPv6 gateway.",
			"ip6dns1":        "First IPv6 DNS server.",
			"vpc_id":         "ID of the VPC, if the network is a tier.",
			"acl_id":         "ID of the ACL list of a tier, or `none`.",
			"state": "State of the network. It is `Allocated` while it is unused and `Implemented` while it is in " +
				"use. A network with a fixed VLAN is always `Setup`.",
		}), tf.Schema{"vlan": tf.Computed(schema.TypeInt, "VLAN ID. Only the root admin sees it.")}),
		Flatten: func(n *network) tf.Values {
			return tf.Merge(flattenNetwork(n), tf.Values{
				"id": n.Id, "state": n.State, "zone": n.Zonename, "project": n.Project, "tags": tf.TagMap(n.Tags),
			})
		},
		Keep: func(d *schema.ResourceData, n *network) bool { return datasource.HasWantedTags(d, tf.TagMap(n.Tags)) },
		Complete: func(_ context.Context, d *schema.ResourceData, _ *tf.Meta, n *network) (tf.Values, error) {
			return zoneAsWritten(d, n.Zonename), nil
		},
	}.Singular("Finds one network that you can use.")
}

// VPCSource is the data source cloudstack_vpc.
func VPCSource() *schema.Resource {
	attributes, reported := vpcSchema(), flattenVPC(&cloudstack.VPC{})
	maps.DeleteFunc(attributes, func(name string, _ *schema.Schema) bool { return reported[name] == nil })
	return datasource.Source[cloudstack.VPC]{
		Kind: vpcs, Options: searchOptions(), Scope: datasource.ZoneScope,
		Keys: map[string]string{"name": "name", "cidr": "cidr"},
		Attributes: tf.Merge(attributes, searchOptions(), describe(map[string]string{
			"project":        "Name of the project.",
			"display_text":   "Description of the VPC.",
			"network_domain": "DNS domain of the tiers.",
			"source_nat_ip":  "The public address that outgoing traffic comes from.",
		})),
		Flatten: func(v *cloudstack.VPC) tf.Values {
			return tf.Merge(flattenVPC(v), tf.Values{
				"id": v.Id, "zone": v.Zonename, "project": v.Project, "tags": tf.TagMap(v.Tags),
			})
		},
		Keep: func(d *schema.ResourceData, v *cloudstack.VPC) bool {
			return datasource.HasWantedTags(d, tf.TagMap(v.Tags))
		},
		Complete: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta, v *cloudstack.VPC) (tf.Values, error) {
			ip, err := findSourceNAT(ctx, d, m, ownerOfVPC(v), v.Id, "")
			return tf.Merge(zoneAsWritten(d, v.Zonename), tf.Values{"source_nat_ip": ip.Address}), err
		},
	}.Singular("Finds one VPC.")
}

// describe returns read-only strings, by name and description.
func describe(descriptions map[string]string) tf.Schema {
	attributes := tf.Schema{}
	for name, description := range descriptions {
		attributes[name] = tf.ComputedText(description)
	}
	return attributes
}

func searchOptions() tf.Schema {
	return tf.Schema{
		"zone": tf.OrComputed(tf.OptionalText("Name or ID of the zone to search.")),
		"tags": datasource.TagsOption(
			"Tags of the object. If you set this, only objects that have all these tags match."),
	}
}

func zoneAsWritten(d *schema.ResourceData, name string) tf.Values {
	return tf.Values{"zone": cmp.Or(tf.Get[string](d, "zone"), name)}
}
