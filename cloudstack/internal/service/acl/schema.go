package acl

import (
	"math"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const howRulesWork = "The first rule that matches a packet decides. Incoming traffic that matches no rule " +
	"is dropped. " +
	"Set `managed = true` to see and remove rules that were made by hand. Without it, such rules are invisible to " +
	"Terraform, and several resources can share one list.\n\n" +
	howToChoose + "\n\n" +
	"An apply writes only the rules that change. It first creates the new rules, then edits rules in place, and " +
	"deletes old rules last. If it fails, the next apply keeps the rules that were made.\n\n" +
	"A refresh shows what a rule does on the router, even if CloudStack lists something else. A rule that was made " +
	"elsewhere with protocol `6` or `17` applies to every port. One with `tcp` or `udp` and no port applies to port " +
	"0 only. An apply repairs both.\n\n" +
	"A Kubernetes cluster on a tier puts its own rules at the top of the list, and CloudStack renumbers the others. " +
	"The cluster's rules are left alone, and a `rule_number` that they have pushed down does not count as a change."

// Rules is the cloudstack_network_acl_rule resource.
func Rules() *schema.Resource {
	k := ruleResource{ordered: true, flatten: func(b block) tf.Values {
		return tf.Merge(b.flatten(0), tf.Values{"ports": b.ports, "uuids": b.ids})
	}}
	inner := tf.Merge(blockSchema(schema.TypeList), tf.Schema{
		"ports": rulelist.StringSet(rules.PortsProblem,
			"Several ports or ranges, each written like `port`. Each becomes a separate rule in CloudStack."),
		"rule_number": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(1, maxRuleNumber),
			Description: "The place of the rule in the list. A lower number applies first. A block with several " +
				"ports takes consecutive numbers, from its lowest port up.",
		},
		"uuids": {
			Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: "The IDs of the block's rules. The key is the port as it is written, " +
				"or else `icmp`, `all` or `all_ports`.",
		},
	})
	inner["icmp_type"].Computed, inner["icmp_code"].Computed = true, true
	return k.build("The rules of an ACL list, in the order of the blocks. If you insert or move a block, the rules in "+
		"CloudStack are reordered wherever the order decides what traffic passes. Between two blocks that both have "+
		"a `rule_number`, the numbers decide.\n\n"+howRulesWork,
		tf.Merge(k.schema(schema.TypeList, inner), tf.Schema{"parallelism": rulelist.ParallelismSchema()}))
}

// Ruleset is the cloudstack_network_acl_ruleset resource.
func Ruleset() *schema.Resource {
	k := ruleResource{defaultICMP: new(rules.AnyICMP), flatten: func(b block) tf.Values {
		return tf.Merge(b.flatten(rules.AnyICMP), tf.Values{"uuid": b.members()[0].id})
	}}
	inner := tf.Merge(blockSchema(schema.TypeSet), tf.Schema{
		"rule_number": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(tf.Between(1, maxRuleNumber)),
			Description: "The place of the rule in the list. A lower number applies first. Incoming and outgoing " +
				"rules cannot share a number.",
		},
		"uuid": tf.ComputedText("The ID of the rule."),
	})
	inner["icmp_type"].Default, inner["icmp_code"].Default = rules.AnyICMP, rules.AnyICMP
	inner["description"].DefaultFunc, inner["port"].DefaultFunc = rulelist.EmptyText, rulelist.EmptyText
	return k.build("The rules of an ACL list, each with its own number. The order of the blocks does not matter.\n\n"+
		howRulesWork, k.schema(schema.TypeSet, inner))
}

func (k ruleResource) schema(blocks schema.ValueType, inner tf.Schema) tf.Schema {
	ids := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
			Description: description,
		}
	}
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"acl_id":  rulelist.ParentSchema("ACL list", "cloudstack_network_acl"),
		"managed": rulelist.ManagedSchema("rule of the list"),
		"rule": {
			Type: blocks, Optional: true, Elem: &schema.Resource{Schema: inner},
			Description: "Traffic to allow or to deny.",
			DiffSuppressFunc: rules.SuppressWhen(func(d *schema.ResourceData) bool {
				return d.Id() != "" && k.upToDate(tf.ConfigOf(d), tf.StateOf(d))
			}),
		},
		rules.IDsKey:          ids("The IDs of this resource's rules, in the order in which they apply."),
		"kubernetes_rule_ids": ids("The IDs of the rules that an existing Kubernetes cluster has added to the list."),
	})
}

// maxRuleNumber leaves room in the server's integer for the rules that are appended or pushed down.
const maxRuleNumber = math.MaxInt32 - 1<<16

func blockSchema(cidrs schema.ValueType) tf.Schema {
	icmp := func(noun string, limit int) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(rules.AnyICMP, limit),
			Description: "The ICMP " + noun + ", or -1 for any. If you leave it out, a new rule matches any " + noun +
				".",
		}
	}
	return tf.Schema{
		"action": {
			Type: schema.TypeString, Optional: true, Default: "allow", ValidateDiagFunc: tf.OneOf("allow", "deny"),
			Description: "Whether to `allow` or to `deny` the traffic.",
		},
		"traffic_type": {
			Type: schema.TypeString, Optional: true, Default: "ingress",
			ValidateDiagFunc: tf.OneOf("ingress", "egress"),
			Description:      "`ingress` for traffic that enters the tier, or `egress` for traffic that leaves it.",
		},
		"protocol": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(rules.ProtocolProblem)),
			Description: "`tcp`, `udp`, `icmp`, `all`, or a protocol number. The numbers 6, 17 and 1 mean the same " +
				"as `tcp`, `udp` and `icmp`.",
		},
		"cidr_list": {
			Type: cidrs, Required: true, MinItems: 1,
			Elem: &schema.Schema{
				Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(rules.CIDRProblem)),
			},
			Description: "The sources of incoming traffic, or the destinations of outgoing traffic.",
		},
		"port": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(rules.PortsProblem),
			Description: "A TCP or UDP port or range, such as `22` or `8000-8010`. A TCP or UDP rule that names " +
				"no port applies to every port.",
		},
		"icmp_type": icmp("type", 255),
		"icmp_code": icmp("code", 16),
		"description": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(descriptionProblem),
			Description: "A note that says why the rule exists.",
		},
	}
}
