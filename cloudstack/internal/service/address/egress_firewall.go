package address

import (
	"cmp"
	"context"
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

// EgressFirewall is the resource cloudstack_egress_firewall.
func EgressFirewall() *schema.Resource {
	block := tf.Merge(tf.Schema{
		"cidr_list": rulelist.StringSet(rules.CIDRProblem,
			"CIDRs inside the network that the traffic comes from. Left out, empty, or as `0.0.0.0/0`, it is the whole network."),
		"dest_cidr_list": rulelist.StringSet(rules.CIDRProblem, "CIDRs that the traffic goes to. Left out or empty, it is anywhere."),
	}, rulelist.TrafficSchema(tf.OneOf("tcp", "udp", "icmp", "all"),
		"`tcp`, `udp`, `icmp` or `all`.", "Left out, the rule is for all ports. A new rule cannot have an empty list.", "port, `icmp`, `all` or `all_ports`"))
	return rulelist.List[firewallRule]{
		Description: "Rules for traffic that leaves an isolated network outside a VPC. They allow that traffic, or block it if the network's " +
			"offering allows egress by default. Each port is a rule of its own in CloudStack, so adding or removing one leaves the others " +
			"alone. An import takes every egress rule of the network.",
		Parent: "network_id", Block: "rule", ImportNames: kinds.Network,
		Schema: tf.Schema{
			"network_id":   rulelist.ParentSchema("network", "cloudstack_network"),
			"network_cidr": tf.Computed(schema.TypeString, "CIDR of the network, which a rule without `cidr_list` stands for."),
			"managed":      rulelist.ManagedSchema("egress rule of the network"),
			"parallelism":  rulelist.ParallelismSchema(),
			"rule":         rulelist.TrafficBlocks(block, "Outgoing traffic."),
		},
		Format: firewallFormat(expandEgressRules, rulelist.CheckTraffic), Open: openEgress,
	}.Build()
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

func openEgress(ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string) (rulelist.Remote[firewallRule], error) {
	network, err := networks.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		return rulelist.Remote[firewallRule]{}, err
	}
	return rulelist.Remote[firewallRule]{
		Project: lookup.Ref{ID: network.Projectid, Name: network.Project}, Values: tf.Values{"network_cidr": network.Cidr},
		List: func(ctx context.Context) ([]rules.Existing[firewallRule], error) {
			existing, err := listFirewall(ctx, m, egressRules, within(network.Projectid).With(api.Params{"networkid": id}))
			for i, e := range existing {
				existing[i].Rule.sources = cmp.Or(e.Rule.sources, network.Cidr) // An empty list is stored as it was sent.
			}
			return existing, err
		},
		Create: func(ctx context.Context, r firewallRule) (string, error) {
			p := api.SDK.Firewall.NewCreateEgressFirewallRuleParams(id, r.Protocol)
			return m.Client.RunCreateJob(ctx, api.Build(api.SDK.Firewall.CreateEgressFirewallRule, p).With(r.params()), egressRules.Key)
		},
		Delete: func(ctx context.Context, e rules.Existing[firewallRule]) error {
			p := api.SDK.Firewall.NewDeleteEgressFirewallRuleParams(e.ID)
			return egressRules.Delete(ctx, m.Client, e.ID, network.Projectid, api.Build(api.SDK.Firewall.DeleteEgressFirewallRule, p))
		},
	}, nil
}
