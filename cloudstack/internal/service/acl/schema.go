package acl

import (
	"fmt"
	"math"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const rulesDescription = "The first rule that matches a packet decides, and incoming traffic that none matches is dropped.\n\n" +
	"An apply writes only the rules that change. It creates new ones first, then edits in place, and deletes last. " +
	"Another spelling of the same rules, or another order of the blocks, is no change. " +
	"Several resources can share a list unless one is `managed`.\n\n" +
	"A Kubernetes cluster on a tier puts its own rules at the top of the list, and CloudStack renumbers the others. " +
	"Those rules are left alone, and a `rule_number` that they have pushed down is not a change."

// Rules is cloudstack_network_acl_rule.
func Rules() *schema.Resource {
	k := dialect{ordered: true, flatten: func(b block) tf.Values {
		return tf.Merge(b.flatten(0), tf.Values{"ports": b.ports, "uuids": b.ids})
	}}
	inner := blockSchema(schema.TypeList)
	inner["icmp_type"].Computed, inner["icmp_code"].Computed = true, true
	return k.resource("Rules of an ACL list, created in the order written. A rule that is inserted later goes before the ones written below it "+
		"wherever that affects traffic. To reorder existing rules, set `rule_number`. "+rulesDescription,
		tf.Merge(k.schema(schema.TypeList, tf.Merge(inner, tf.Schema{
			"ports": rulelist.StringSet(rules.PortsProblem,
				"Ports or ranges, like `port`. Each becomes a rule of its own. A new TCP or UDP rule cannot have an empty list."),
			"rule_number": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(1, maxRuleNumber),
				Description: "The rule's place in the list. Several ports take consecutive numbers, from the lowest port up.",
			},
			"uuids": {
				Type: schema.TypeMap, Computed: true, Elem: &schema.Schema{Type: schema.TypeString},
				Description: "IDs of the block's rules, under each port as written, or under `icmp`, `all` or `all_ports`.",
			},
		})), tf.Schema{"parallelism": rulelist.ParallelismSchema()}))
}

// Ruleset is cloudstack_network_acl_ruleset.
func Ruleset() *schema.Resource {
	k := dialect{defaultICMP: new(rules.AnyICMP), flatten: func(b block) tf.Values {
		return tf.Merge(b.flatten(rules.AnyICMP), tf.Values{"uuid": b.members()[0].id})
	}}
	inner := blockSchema(schema.TypeSet)
	inner["icmp_type"].Default, inner["icmp_code"].Default = rules.AnyICMP, rules.AnyICMP
	return k.resource("Rules of an ACL list, each with its own number. "+rulesDescription, k.schema(schema.TypeSet, tf.Merge(inner, tf.Schema{
		"rule_number": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.NonZero(tf.Between(1, maxRuleNumber)),
			Description: "The rule's place in the list, unique across both directions.",
		},
		"uuid": tf.Computed(schema.TypeString, "ID of the rule."),
	})))
}

func (k dialect) schema(blocks schema.ValueType, inner tf.Schema) tf.Schema {
	ids := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
	}
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"acl_id": rulelist.ParentSchema("ACL list", "cloudstack_network_acl"),
		"managed": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "Delete every other rule of the list, except those of a live Kubernetes cluster.",
		},
		"rule": {
			Type: blocks, Optional: true, Elem: &schema.Resource{Schema: inner}, Description: "The rules.",
			DiffSuppressFunc: rules.SuppressWhen(func(d *schema.ResourceData) bool {
				return d.Id() != "" && k.upToDate(tf.ConfigOf(d), tf.StateOf(d))
			}),
		},
		"rule_ids":            ids("IDs of this resource's rules, in the order in which they apply."),
		"kubernetes_rule_ids": ids("IDs of the rules that a live Kubernetes cluster has added to the list."),
	})
}

// maxRuleNumber leaves room in the server's integer for the rules that are appended or pushed down.
const maxRuleNumber = math.MaxInt32 - 1<<16

func blockSchema(cidrs schema.ValueType) tf.Schema {
	return tf.Schema{
		"action": {
			Type: schema.TypeString, Optional: true, Default: "allow", ValidateDiagFunc: tf.OneOf("allow", "deny"), Description: "`allow` or `deny`.",
		},
		"traffic_type": {
			Type: schema.TypeString, Optional: true, Default: "ingress", ValidateDiagFunc: tf.OneOf("ingress", "egress"), Description: "`ingress` or `egress`.",
		},
		"protocol": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(rules.ProtocolProblem)),
			Description: "`tcp`, `udp`, `icmp`, `all`, or a protocol number.",
		},
		"cidr_list": {
			Type: cidrs, Required: true, MinItems: 1, Description: "Sources of incoming traffic, or destinations of outgoing traffic.",
			Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(rules.CIDRProblem))},
		},
		"port": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(rules.PortsProblem),
			Description: "A port or a range, such as `22` or `8000-8010`. For every port, write `1-65535`.",
		},
		"icmp_type": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(rules.AnyICMP, 255), Description: "ICMP type. A new rule defaults to -1, which is any.",
		},
		"icmp_code": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Between(rules.AnyICMP, 16), Description: "ICMP code. A new rule defaults to -1, which is any.",
		},
		"description": {Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Check(descriptionProblem), Description: "Why the rule exists."},
	}
}

// validateRules checks what concerns several arguments. What is not known yet is checked again at apply time.
func validateRules(config tf.Config) (problems diag.Diagnostics) {
	refuse := func(format string, args ...any) {
		problems = append(problems, diag.Diagnostic{Severity: diag.Error, Summary: fmt.Sprintf(format, args...), AttributePath: cty.GetAttrPath("rule")})
	}
	numbered := map[int]*rule{}
	items := config.Items("rule")
	for i, b := range expandBlocks(config, nil) {
		item, members := items[i], b.members()
		switch first := members[0]; {
		case slices.ContainsFunc(slices.Concat(item.Items("cidr_list"), item.Items("ports")), func(c tf.Config) bool { return !c.Has("") }):
			refuse("rule %q has a null in cidr_list or ports. Remove it, for example with compact()", first.rule)
		// Generated configuration has a number.
		case first.emptyPorts && !item.Given("ports") && !item.Given("port"):
			if item.Given("rule_number") {
				problems = append(problems, tf.Warning("rule", first.emptyPortsError().Error(), ""))
			} else {
				refuse("%s", first.emptyPortsError())
			}
		case first.hasPorts && (first.protocol == rules.ICMP || first.protocol == rules.All):
			refuse("rule %q has ports, which the protocol %s does not. Remove them, or use tcp or udp", first.rule, first.protocol)
		case first.protocol != "" && first.protocol != rules.ICMP && max(orAnyICMP(b.icmpType), orAnyICMP(b.icmpCode)) > 0:
			refuse("rule %q has icmp_type or icmp_code, which only icmp does. Remove them", first.rule)
		}
		for _, m := range members {
			if other := numbered[m.number]; other != nil && m.number != 0 {
				refuse("rule_number %d is used by both %q and %q. Give each its own; a block takes one number per port", m.number, other, m.rule)
			}
			numbered[m.number] = m.rule
		}
	}
	return problems
}
