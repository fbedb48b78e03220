package address

import (
	"context"
	"errors"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var ingressRules = api.ListerOf[firewallRow](kinds.FirewallRule)

// Firewall is the resource cloudstack_firewall.
func Firewall() *schema.Resource {
	sources := rulelist.StringSet(rules.CIDRProblem, "CIDRs that the traffic may come from.")
	sources.Optional, sources.Required = false, true
	block := tf.Merge(tf.Schema{"cidr_list": sources}, rulelist.TrafficSchema(tf.OneOf("tcp", "udp", "icmp"),
		"`tcp`, `udp` or `icmp`.", "Left out, all ports are opened. A new rule cannot have an empty list.", "port, `icmp` or `all_ports`"))
	return rulelist.List[firewallRule]{
		Description: "Rules that let traffic in to a public IP address of a network. Each port is a rule of its own in CloudStack, " +
			"so adding or removing one leaves the others alone. An import takes every rule of the address. " +
			sparesClusters,
		Parent: "ip_address_id", Block: "rule", ImportNames: kinds.PublicAddress,
		Schema: tf.Merge(onAddressSchema(), tf.Schema{
			"managed":     rulelist.ManagedSchema("firewall rule of the address"),
			"parallelism": rulelist.ParallelismSchema(),
			"rule":        rulelist.TrafficBlocks(block, "Traffic to let in."),
		}),
		Format: firewallFormat(func(_ tf.Getter, block tf.Config) []firewallRule {
			return expandFirewallRules(block, block.Strings("cidr_list"))
		}, checkIngress),
		Open: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta, id string) (rulelist.Remote[firewallRule], error) {
			ip, err := heldAddress(ctx, d, m, id)
			if err != nil {
				return rulelist.Remote[firewallRule]{}, err
			}
			return ingressOf(m, ip), nil
		},
	}.Build()
}

func checkIngress(block tf.Config) (problem, warning string) {
	if !block.Given("cidr_list") {
		return `cidr_list is empty, which CloudStack would read as everyone. Name a CIDR, such as "0.0.0.0/0", or remove the rule`, ""
	}
	if traffic := rulelist.ExpandTraffic(block); len(traffic) == 1 && traffic[0].HasPorts() && !block.Has("ports") {
		return "", `ports is left out, so every ` + traffic[0].Protocol + ` port is opened. If that is meant, write ports = ["1-65535"]`
	}
	return rulelist.CheckTraffic(block)
}

func ingressOf(m *tf.Meta, ip *cloudstack.PublicIpAddress) rulelist.Remote[firewallRule] {
	return rulelist.Remote[firewallRule]{
		Project: projectOf(ip), Values: flattenHolder(ip), Spare: spareClusters[firewallRule](m, ip),
		List: func(ctx context.Context) ([]rules.Existing[firewallRule], error) {
			return listFirewall(ctx, m, ingressRules, within(ip.Projectid).With(api.Params{"ipaddressid": ip.Id}))
		},
		Create: func(ctx context.Context, r firewallRule) (string, error) {
			p := api.SDK.Firewall.NewCreateFirewallRuleParams(ip.Id, r.Protocol)
			id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.Firewall.CreateFirewallRule, p).With(r.params()), ingressRules.Key)
			if ip.Vpcid != "" && api.Refused(err, api.CodeInvalid) {
				err = errors.Join(err, errors.New("the address belongs to a VPC: filter its traffic with the tier's cloudstack_network_acl"))
			}
			return id, err
		},
		Delete: func(ctx context.Context, e rules.Existing[firewallRule]) error {
			p := api.SDK.Firewall.NewDeleteFirewallRuleParams(e.ID)
			return ingressRules.Delete(ctx, m.Client, e.ID, ip.Projectid, api.Build(api.SDK.Firewall.DeleteFirewallRule, p))
		},
	}
}
