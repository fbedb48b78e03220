package acl

import (
	"fmt"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// validate checks what concerns several arguments. The CLI asks again during the apply, when every value is known.
func (k ruleResource) validate(config tf.Config) (found diag.Diagnostics) {
	refuse := func(format string, args ...any) {
		found = append(found, diag.Diagnostic{
			Severity: diag.Error, Summary: fmt.Sprintf(format, args...), AttributePath: cty.GetAttrPath("rule"),
		})
	}
	numbered, items := map[int]*rule{}, config.Items("rule")
	for i, b := range expandBlocks(config, nil) {
		members := b.members()
		if problem := blockProblem(items[i], b); problem != "" {
			refuse("rule %q %s", members[0].rule, problem)
		}
		for _, m := range members {
			if other := numbered[m.number]; other != nil && m.number != 0 {
				refuse("rule_number %d is used by both %q and %q. Give each its own; a block takes one number per port",
					m.number, other, m.rule)
			}
			numbered[m.number] = m.rule
		}
	}
	if k.ordered && config.Known("rule") && len(found) == 0 {
		if problem := orderProblem(k.wanted(config)); problem != "" {
			refuse("%s", problem)
		}
	}
	return found
}

// blockProblem returns what is wrong with a block, worded to follow the rule's description, or "".
func blockProblem(written tf.Config, b block) string {
	protocol, namesPorts := rules.Protocol(b.protocol), written.Given("port") || written.Given("ports")
	isNull := func(item tf.Config) bool { return !item.Has("") }
	switch {
	case slices.ContainsFunc(slices.Concat(written.Items("cidr_list"), written.Items("ports")), isNull):
		return "has a null in cidr_list or ports. Remove it, for example with compact()"
	case protocol == "" || rules.ProtocolProblem(protocol) != "":
	case rules.HasPorts(protocol) && !namesPorts && (written.Has("port") || written.Has("ports")):
		return `has an empty port or an empty list of ports. Name a port, write port = "1-65535" for every port, ` +
			`or remove the block`
	case !rules.HasPorts(protocol) && (b.port != "" || len(b.ports) > 0):
		return "has ports, which CloudStack applies only to tcp and udp. Remove them, or use one of those protocols"
	case protocol != rules.ICMP && max(orAnyICMP(b.icmpType), orAnyICMP(b.icmpCode)) > 0:
		return "has icmp_type or icmp_code, which only icmp does. Remove them"
	case written.Known("icmp_type") && orAnyICMP(b.icmpType) == rules.AnyICMP && orAnyICMP(b.icmpCode) > 0:
		return "has an icmp_code, which means nothing without a type. Set icmp_type"
	}
	return ""
}
