package address

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var ingressRules = api.ListerOf[firewallRow](kinds.FirewallRule)

// Firewall is the cloudstack_firewall resource.
func Firewall() *schema.Resource {
	sources := rulelist.StringSet(rules.CIDRProblem, "The CIDRs that the traffic may come from.")
	sources.Optional, sources.Required = false, true
	block := tf.Merge(tf.Schema{"cidr_list": sources}, rulelist.TrafficSchema(tf.OneOf("tcp", "udp", "icmp"),
		"`tcp`, `udp` or `icmp`.", "The key is the port as it is written, or else `icmp` or `all_ports`."))
	return rulelist.List[firewallRule]{
		Description: "Rules that let traffic in to a public IP address of a network outside a VPC. " + howPortsChange +
			"\n\nAn import takes every rule of the address. " + sparesClusters,
		Parent: "ip_address_id", ParentKind: kinds.PublicAddress, Block: "rule",
		Holders: append([]tf.RowTest{tf.Where("vpcid", "")}, notSystems...),
		Schema: tf.Merge(onAddressSchema(), tf.Schema{
			"managed":     rulelist.ManagedSchema("firewall rule of the address"),
			"parallelism": rulelist.ParallelismSchema(),
			"rule":        rulelist.TrafficBlocks(block, "Traffic to let in."),
		}),
		Format: firewallFormat(expandIngressRules, checkIngress), Open: openIngress,
	}.Build()
}

func expandIngressRules(_ tf.Getter, block tf.Config) []firewallRule {
	return expandFirewallRules(block, block.Strings("cidr_list"))
}

func checkIngress(block tf.Config) (problem string) {
	if !block.Given("cidr_list") {
		return `cidr_list is empty, which CloudStack would read as everyone. ` +
			`Name a CIDR, such as "0.0.0.0/0", or remove the rule`
	}
	return rulelist.CheckTraffic(block)
}

func openIngress(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string,
) (rulelist.Remote[firewallRule], error) {
	ip, err := heldAddress(ctx, d, m, id)
	if err != nil {
		return rulelist.Remote[firewallRule]{}, err
	}
	return ingressOf(m, ip), nil
}

func asParent(ip *cloudstack.PublicIpAddress) rulelist.Parent {
	return rulelist.Parent{Scope: within(ip.Projectid), Param: "ipaddressid", ID: ip.Id}
}

func ingressOf(m *tf.Meta, ip *cloudstack.PublicIpAddress) rulelist.Remote[firewallRule] {
	router := rulelist.RouterOf(m.Client, ip)
	return rulelist.Remote[firewallRule]{
		Project: projectOf(ip), Values: flattenHolder(ip), Spare: spareClusters[firewallRule](m, ip),
		List: func(ctx context.Context, expected ...string) ([]rules.Existing[firewallRule], error) {
			return listFirewall(ctx, m, ingressRules, asParent(ip), expected)
		},
		Create: func(ctx context.Context, r firewallRule) (string, error) {
			p := api.SDK.Firewall.NewCreateFirewallRuleParams(ip.Id, r.Protocol)
			request := api.Build(api.SDK.Firewall.CreateFirewallRule, p).With(r.params())
			id, err := rulelist.Create(ctx, router, ingressRules, request)
			if ip.Vpcid != "" && api.Refused(err, api.CodeInvalid) {
				err = fmt.Errorf("%w. The address belongs to a VPC: filter its traffic with the tier's "+
					"cloudstack_network_acl", err)
			}
			return id, err
		},
		Delete: func(ctx context.Context, e rules.Existing[firewallRule]) error {
			p := api.SDK.Firewall.NewDeleteFirewallRuleParams(e.ID)
			return rulelist.Delete(ctx, router, ingressRules, e.ID, api.Build(api.SDK.Firewall.DeleteFirewallRule, p))
		},
	}
}
