package address

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	everywhere6 = "::/0"
	inbound     = "ingress"
	outbound    = "egress"
)

type ipv6Rule struct {
	firewallRule
	direction string
}

func (r ipv6Rule) String() string { return r.direction + " " + r.firewallRule.String() }

type ipv6Row struct {
	firewallRow
	TrafficType string `json:"traffictype"`
}

var ipv6Rules = api.ListerOf[ipv6Row](kinds.IPv6FirewallRule)

// IPv6Firewall is the cloudstack_ipv6_firewall resource.
func IPv6Firewall() *schema.Resource {
	block := tf.Merge(tf.Schema{
		"traffic_type": {
			Type: schema.TypeString, Optional: true, Default: inbound,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(inbound, outbound)),
			Description:      "`ingress` for traffic into the network, or `egress` for traffic that leaves it.",
		},
		"cidr_list": rulelist.StringSet(ipv6CIDRProblem, "The IPv6 CIDRs that the traffic comes from. An ingress "+
			"rule needs them: write `::/0` for everyone. For an egress rule, no value means the whole network."),
		"dest_cidr_list": rulelist.StringSet(ipv6CIDRProblem,
			"The IPv6 CIDRs that the traffic goes to. No value means any destination."),
	}, rulelist.TrafficSchema(tf.OneOf("tcp", "udp", "icmp", "all"),
		"`tcp`, `udp`, `icmp`, which here means ICMPv6, or for an egress rule also `all`.",
		"The key is the port as it is written, or else `icmp`, `all` or `all_ports`."))
	return rulelist.List[ipv6Rule]{
		Description: "Rules for the IPv6 traffic of a dual-stack isolated network outside a VPC. Ingress rules let " +
			"traffic in. Egress rules allow traffic too, unless the network's offering allows all outgoing traffic " +
			"by default: then they block it. For a VPC tier, put IPv6 CIDRs into its ACL instead.\n\n" +
			"Each port is a separate rule in CloudStack, so adding or removing one leaves the others alone. An " +
			"import takes every IPv6 rule of the network.",
		Parent: "network_id", ParentKind: kinds.Network, Block: "rule",
		Holders: []tf.RowTest{tf.Where("type", "Isolated"), tf.Where("vpcid", ""), tf.Unless("ip6cidr", "")},
		Schema: tf.Schema{
			"network_id": rulelist.ParentSchema("network", "cloudstack_network"),
			"managed": {
				Type: schema.TypeBool, Optional: true, Default: false,
				Description: "If true, every IPv6 rule of the network that is not in this resource shows in the plan " +
					"and is deleted, whoever made it. If false, other rules are ignored.",
			},
			"rule": rulelist.TrafficBlocks(block, "Traffic to allow, or to block."),
		},
		Format: ipv6Format(), Open: openIPv6,
	}.Build()
}

func ipv6CIDRProblem(text string) string {
	if prefix, err := netip.ParsePrefix(strings.TrimSpace(text)); err != nil || !prefix.Addr().Is6() {
		return fmt.Sprintf(`must be an IPv6 CIDR, such as "2001:db8::/32" or "::/0", not %q`, text)
	}
	return ""
}

func ipv6Format() rulelist.Format[ipv6Rule] {
	plain := firewallFormat(nil, nil)
	return rulelist.Format[ipv6Rule]{
		Expand: expandIPv6Rules, Flatten: flattenIPv6Rules, Check: checkIPv6, CheckNew: plain.CheckNew,
		Computed: func(wanted []ipv6Rule, found []rules.Existing[ipv6Rule]) tf.Values {
			parts := make([]firewallRule, len(wanted))
			for i, rule := range wanted {
				parts[i] = rule.firewallRule
			}
			return plain.Computed(parts, goingIn(wanted[0].direction, found))
		},
		Key: func(r ipv6Rule) string { return r.direction + " " + plain.Key(r.firewallRule) },
		Accepts: func(wanted, existing ipv6Rule) bool {
			return plain.Accepts(wanted.firewallRule, existing.firewallRule)
		},
	}
}

func directionOf(block tf.Config) string {
	return strings.ToLower(cmp.Or(block.String("traffic_type"), inbound))
}

func checkIPv6(block tf.Config) (problem string) {
	fromZero := func(t rulelist.Traffic) bool { return t.Ports != nil && t.Ports.Start == 0 }
	switch isIngress := directionOf(block) == inbound; {
	case isIngress && !block.Given("cidr_list"):
		return `cidr_list is missing or empty, which CloudStack would read as everyone. Name a CIDR, such as "::/0", ` +
			`or remove the rule`
	case isIngress && rules.Protocol(block.String("protocol")) == rules.All:
		return `protocol "all" works only for egress. Write one rule each for tcp, udp and icmp`
	case slices.ContainsFunc(rulelist.ExpandTraffic(block), fromZero):
		return "ports starts at 0, which the router would read as every port. Start at 1"
	}
	return rulelist.CheckTraffic(block)
}

// expandIPv6Rules spells out "any address". For an empty list of sources, the router would turn an egress rule for all
// protocols into its opposite.
func expandIPv6Rules(_ tf.Getter, block tf.Config) (expanded []ipv6Rule) {
	for _, rule := range expandFirewallRules(block, block.Strings("cidr_list")) {
		rule.sources, rule.destinations = cmp.Or(rule.sources, everywhere6), cmp.Or(rule.destinations, everywhere6)
		expanded = append(expanded, ipv6Rule{rule, directionOf(block)})
	}
	return expanded
}

func flattenIPv6Rules(existing []rules.Existing[ipv6Rule]) (blocks []tf.Values) {
	for _, direction := range []string{inbound, outbound} {
		for _, block := range flattenFirewallRules(goingIn(direction, existing)) {
			blocks = append(blocks, tf.Merge(block, tf.Values{"traffic_type": direction}))
		}
	}
	return blocks
}

// goingIn returns the rules of one direction.
func goingIn(direction string, existing []rules.Existing[ipv6Rule]) (found []rules.Existing[firewallRule]) {
	for _, e := range existing {
		if e.Rule.direction == direction {
			found = append(found, rules.Existing[firewallRule]{ID: e.ID, Rule: e.Rule.firewallRule, Leaving: e.Leaving})
		}
	}
	return found
}

func (row *ipv6Row) existing() rules.Existing[ipv6Rule] {
	var ports *rules.Ports
	if row.StartPort != nil && *row.StartPort != 0 { // The router reads a range from 0 as every port.
		ports = &rules.Ports{Start: *row.StartPort, End: row.EndPort}
	}
	rule := firewallRule{
		Traffic:      rulelist.NewTraffic(row.Protocol, ports, row.ICMPType, row.ICMPCode),
		sources:      cmp.Or(rules.CIDRs(tf.SplitList(row.CIDRList)), everywhere6),
		destinations: cmp.Or(rules.CIDRs(tf.SplitList(row.DestCIDRList)), everywhere6),
	}
	return rules.Existing[ipv6Rule]{
		ID: row.ID, Rule: ipv6Rule{rule, strings.ToLower(row.TrafficType)}, Leaving: row.State == stateDeleting,
	}
}

// checkHasIPv6Firewall refuses a network for which the server would store rules that have no effect.
func checkHasIPv6Firewall(network *cloudstack.Network) error {
	switch {
	case network.Vpcid != "":
		return fmt.Errorf("the network %q is a VPC tier. Filter its traffic with its cloudstack_network_acl",
			network.Name)
	case network.Type != "Isolated" || network.Ip6cidr == "":
		return fmt.Errorf("the network %q is not an isolated network with IPv6. Give it a dual-stack offering",
			network.Name)
	}
	return nil
}

func openIPv6(ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string) (rulelist.Remote[ipv6Rule], error) {
	network, err := networks.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if err != nil {
		return rulelist.Remote[ipv6Rule]{}, err
	}
	router := &rulelist.Router{Client: m.Client, NetworkID: id, ProjectID: network.Projectid}
	parent := rulelist.Parent{Scope: within(network.Projectid), Param: "networkid", ID: id}
	return rulelist.Remote[ipv6Rule]{
		Project: lookup.Ref{ID: network.Projectid, Name: network.Project},
		List: func(ctx context.Context, expected ...string) (existing []rules.Existing[ipv6Rule], err error) {
			idOf := func(row *ipv6Row) string { return row.ID }
			rows, err := rulelist.ListRows(ctx, m.Client, ipv6Rules, parent, expected, idOf)
			for _, row := range rows {
				existing = append(existing, row.existing())
			}
			return existing, err
		},
		Complete: func(_ context.Context, r ipv6Rule) (ipv6Rule, error) { return r, checkHasIPv6Firewall(network) },
		Create: func(ctx context.Context, r ipv6Rule) (string, error) {
			p := api.SDK.Firewall.NewCreateIpv6FirewallRuleParams(id, r.Protocol)
			p.SetTraffictype(r.direction)
			request := api.Build(api.SDK.Firewall.CreateIpv6FirewallRule, p).With(r.params())
			return rulelist.Create(ctx, router, ipv6Rules, request)
		},
		Delete: func(ctx context.Context, e rules.Existing[ipv6Rule]) error {
			p := api.SDK.Firewall.NewDeleteIpv6FirewallRuleParams(e.ID)
			return rulelist.Delete(ctx, router, ipv6Rules, e.ID, api.Build(api.SDK.Firewall.DeleteIpv6FirewallRule, p))
		},
	}, nil
}
