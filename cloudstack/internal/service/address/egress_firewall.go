package address

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var egressRules = api.ListerOf[firewallRow](kinds.EgressRule)

// EgressFirewall is the cloudstack_egress_firewall resource.
func EgressFirewall() *schema.Resource {
	block := tf.Merge(tf.Schema{
		"cidr_list": rulelist.StringSet(rules.CIDRProblem, "The CIDRs inside the network that the traffic comes from. "+
			"No value, an empty list and `0.0.0.0/0` all mean the whole network."),
		"dest_cidr_list": rulelist.StringSet(rules.CIDRProblem,
			"The CIDRs that the traffic goes to. No value and an empty list mean any destination."),
	}, rulelist.TrafficSchema(tf.OneOf("tcp", "udp", "icmp", "all"), "`tcp`, `udp`, `icmp` or `all`.",
		"The key is the port as it is written, or else `icmp`, `all` or `all_ports`."))
	return rulelist.List[firewallRule]{
		Description: "Rules for traffic that leaves an isolated network outside a VPC. Normally the rules allow that " +
			"traffic. If the network's offering allows all outgoing traffic by default, the rules block it instead. " +
			howPortsChange + "\n\nAn import takes every egress rule of the network.",
		Parent: "network_id", ParentKind: kinds.Network, Block: "rule",
		Holders: []tf.RowTest{tf.Where("type", "Isolated"), tf.Where("vpcid", "")},
		Schema: tf.Schema{
			"network_id": rulelist.ParentSchema("network", "cloudstack_network"),
			"network_cidr": tf.ComputedText(
				"The CIDR of the network. A rule without `cidr_list` applies to it."),
			"managed":     rulelist.ManagedSchema("egress rule of the network"),
			"parallelism": rulelist.ParallelismSchema(),
			"rule":        rulelist.TrafficBlocks(block, "Outgoing traffic to allow, or to block."),
		},
		Format: firewallFormat(expandEgressRules, checkEgress), Open: openEgress,
	}.Build()
}

func checkEgress(block tf.Config) (problem string) {
	destinations := tf.SplitList(rules.CIDRs(block.Strings("dest_cidr_list")))
	if len(destinations) > 1 && slices.Contains(destinations, everywhere) {
		return `dest_cidr_list has "0.0.0.0/0" beside other CIDRs, and the router then applies only the others. ` +
			`Remove either "0.0.0.0/0" or the others`
	}
	return rulelist.CheckTraffic(block)
}

// expandEgressRules spells "the whole network" as the server stores it.
func expandEgressRules(d tf.Getter, block tf.Config) []firewallRule {
	whole, sources := tf.Get[string](d, "network_cidr"), block.Strings("cidr_list")
	if len(sources) == 0 {
		sources = []string{whole}
	}
	for i, source := range sources {
		if strings.TrimSpace(source) == everywhere {
			sources[i] = whole
		}
	}
	return expandFirewallRules(block, sources)
}

func openEgress(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string,
) (rulelist.Remote[firewallRule], error) {
	network, err := networks.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		return rulelist.Remote[firewallRule]{}, err
	}
	router := &rulelist.Router{Client: m.Client, NetworkID: id, ProjectID: network.Projectid}
	parent := rulelist.Parent{Scope: within(network.Projectid), Param: "networkid", ID: id}
	return rulelist.Remote[firewallRule]{
		Project: lookup.Ref{ID: network.Projectid, Name: network.Project},
		Values:  tf.Values{"network_cidr": network.Cidr},
		List: func(ctx context.Context, expected ...string) ([]rules.Existing[firewallRule], error) {
			existing, err := listFirewall(ctx, m, egressRules, parent, expected)
			for i, e := range existing {
				// The server stores an empty list as it was sent.
				existing[i].Rule.sources = cmp.Or(e.Rule.sources, network.Cidr)
			}
			return existing, err
		},
		Create: func(ctx context.Context, r firewallRule) (string, error) {
			p := api.SDK.Firewall.NewCreateEgressFirewallRuleParams(id, r.Protocol)
			request := api.Build(api.SDK.Firewall.CreateEgressFirewallRule, p).With(r.params())
			return rulelist.Create(ctx, router, egressRules, request)
		},
		Delete: func(ctx context.Context, e rules.Existing[firewallRule]) error {
			p := api.SDK.Firewall.NewDeleteEgressFirewallRuleParams(e.ID)
			request := api.Build(api.SDK.Firewall.DeleteEgressFirewallRule, p)
			return rulelist.Delete(ctx, router, egressRules, e.ID, request)
		},
	}, nil
}
