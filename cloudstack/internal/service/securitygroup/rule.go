package securitygroup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const ingress, egress = "ingress", "egress"

// A rule is for one port or range, and for one CIDR or one other group.
type rule struct {
	rulelist.Traffic
	direction string
	// peer is the CIDR or the group's name, as written.
	peer    string
	isGroup bool
}

// peerKey is the same for every spelling of a peer.
func (r rule) peerKey() string {
	if r.isGroup {
		return "group " + strings.ToLower(strings.TrimSpace(r.peer))
	}
	return rules.CIDRs([]string{r.peer})
}

func (r rule) String() string { return r.direction + " " + r.Traffic.String() + " for " + r.peerKey() }

// lacksICMPCode reports whether the rule has one type and any code, which a security group refuses.
func (r rule) lacksICMPCode() bool { return r.ICMPType != rules.AnyICMP && r.ICMPCode == rules.AnyICMP }

// Rules is the cloudstack_security_group_rule resource.
func Rules() *schema.Resource {
	blocks := rulelist.TrafficBlocks(blockSchema(), "Traffic to allow.")
	blocks.Optional, blocks.Required = false, true
	return rulelist.List[rule]{
		Description: "The rules of a security group. Each pair of a port and a CIDR or group is a separate rule in " +
			"CloudStack, so adding or removing one leaves the others alone. Rules that were made elsewhere are " +
			"left alone too. If an apply fails, the next apply keeps the rules that were made.\n\n" +
			"An import takes every rule of the group.",
		Parent: "security_group_id", ParentKind: kinds.SecurityGroup, Block: "rule",
		Needs: []tf.Need{{Path: "rule.*.user_security_group_list", Kind: kinds.SecurityGroup}},
		Schema: tf.Schema{
			"security_group_id": rulelist.ParentSchema("security group", "cloudstack_security_group"),
			"parallelism":       rulelist.ParallelismSchema(),
			"rule":              blocks,
		},
		Format: rulelist.Format[rule]{
			Expand: expandRules, Flatten: flattenRules, Computed: flattenComputed,
			Check: checkRule, CheckNew: rulelist.CheckNewTraffic,
			Key:     func(r rule) string { return r.direction + " " + r.Key() + " " + r.peerKey() },
			Accepts: func(wanted, existing rule) bool { return wanted.Accepts(existing.Traffic) },
		},
		Open: openGroup,
	}.Build()
}

func blockSchema() tf.Schema {
	attributes := tf.Merge(tf.Schema{
		"cidr_list": rulelist.StringSet(rules.CIDRProblem,
			"The sources of incoming traffic, or the destinations of outgoing traffic."),
		"user_security_group_list": rulelist.StringSet(peerProblem, "The names of security groups of the same owner. "+
			"Their instances are sources of incoming traffic, or destinations of outgoing traffic."),
		"traffic_type": {
			Type: schema.TypeString, Optional: true, Default: ingress, ValidateDiagFunc: tf.OneOf(ingress, egress),
			Description: "`ingress` for traffic to the group's instances, or `egress` for traffic from them.",
		},
	}, rulelist.TrafficSchema(tf.Check(rules.ProtocolProblem),
		"`tcp`, `udp`, `icmp`, `all`, or a protocol number. The numbers 6, 17 and 1 mean the same as `tcp`, `udp` "+
			"and `icmp`.",
		"The key is the CIDR or the group's name, followed by the port or the protocol."))
	attributes["icmp_code"].Description = "The ICMP code. A rule with an `icmp_type` allows one code, which is 0 if " +
		"you leave this out. A rule for any type allows any code, which is -1."
	return attributes
}

func peerProblem(name string) string { return tf.TextProblem(name, tf.MaxText) }

func checkRule(block tf.Config) (problem string) {
	if !block.Given("cidr_list") && !block.Given("user_security_group_list") {
		return "cidr_list and user_security_group_list are both empty, so the rule would allow nothing. " +
			"Fill one, or remove the rule"
	}
	for _, t := range rulelist.ExpandTraffic(block) {
		if t.ICMPType == rules.AnyICMP && t.ICMPCode != rules.AnyICMP {
			return "icmp_code must be -1 when the type is any. Leave it out, or set icmp_type"
		}
		if (rule{Traffic: t}).lacksICMPCode() && block.Has("icmp_code") {
			return fmt.Sprintf("icmp_code is -1, but a security group cannot allow every code of the type %d. "+
				"Write one rule for each code, or remove icmp_type to allow all of ICMP", t.ICMPType)
		}
	}
	return rulelist.CheckTraffic(block)
}

func expandRules(_ tf.Getter, block tf.Config) (expanded []rule) {
	direction := cmp.Or(strings.ToLower(block.String("traffic_type")), ingress)
	for _, t := range rulelist.ExpandTraffic(block) {
		if t.Ports != nil && t.Ports.End == 0 {
			t.Ports = &rules.Ports{End: 65535} // The server's reading of port 0.
		}
		for _, cidr := range block.Strings("cidr_list") {
			expanded = append(expanded, rule{Traffic: t, direction: direction, peer: cidr})
		}
		for _, name := range block.Strings("user_security_group_list") {
			expanded = append(expanded, rule{Traffic: t, direction: direction, peer: name, isGroup: true})
		}
	}
	return expanded
}

func flattenComputed(wanted []rule, found []rules.Existing[rule]) tf.Values {
	uuids := map[string]string{}
	for i, r := range wanted {
		uuids[r.peer+r.IDKey()] = found[i].ID
	}
	return tf.Merge(wanted[0].FlattenICMP(found[0].Rule.Traffic), tf.Values{"uuids": uuids})
}

// flattenRules gathers each peer's ports, and then makes one block for the peers that have the same ones.
func flattenRules(existing []rules.Existing[rule]) (blocks []tf.Values) {
	existing = slices.Clone(existing)
	for i, e := range existing {
		existing[i].Rule.Traffic = e.Rule.WithAllPortsNamed()
	}
	perPeer := rulelist.Group(existing, func(e rules.Existing[rule]) string {
		return e.Rule.direction + e.Rule.BlockKey() + e.Rule.peerKey()
	})
	for _, peers := range rulelist.Group(perPeer, func(peer []rules.Existing[rule]) string {
		texts := make([]string, len(peer))
		for i, e := range peer {
			texts[i] = e.Rule.Traffic.String()
		}
		slices.Sort(texts)
		return peer[0].Rule.direction + strings.Join(texts, ",")
	}) {
		var traffic []rulelist.Traffic
		for _, e := range peers[0] {
			traffic = append(traffic, e.Rule.Traffic)
		}
		cidrs, names, uuids := []string{}, []string{}, map[string]string{}
		for _, e := range slices.Concat(peers...) {
			if uuids[e.Rule.peer+e.Rule.IDKey()] = e.ID; e.Rule.isGroup {
				names = append(names, e.Rule.peer)
			} else {
				cidrs = append(cidrs, e.Rule.peer)
			}
		}
		blocks = append(blocks, tf.Merge(rulelist.FlattenTraffic(traffic), tf.Values{
			"traffic_type": peers[0][0].Rule.direction, "cidr_list": cidrs,
			"user_security_group_list": names, "uuids": uuids,
		}))
	}
	return blocks
}
