package address

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const everywhere = "0.0.0.0/0"

const howPortsChange = "Each port is a separate rule in CloudStack, so adding or removing one leaves the others " +
	"alone. If an apply fails, the next apply keeps the rules that were made.\n\n" +
	"CloudStack refuses two rules that overlap and share a CIDR. If a changed rule overlaps its old version in this " +
	"way, the old rule is deleted just before the new one is made. An interrupt waits for both steps, and a failure " +
	"puts the old rule back."

// A firewallRule is one ingress or egress rule. Its CIDRs are in the form of [rules.CIDRs].
type firewallRule struct {
	rulelist.Traffic
	// sources is "" on an egress rule for the whole of a network whose CIDR has not been read yet.
	sources, destinations string
}

func (r firewallRule) String() string {
	text := r.Traffic.String() + " from " + cmp.Or(r.sources, "the whole network")
	if r.destinations != "" {
		text += " to " + r.destinations
	}
	return text
}

// firewallRow tells a rule without ports from one for port 0, which cloudstack-go's struct cannot.
type firewallRow struct {
	ID           string `json:"id"`
	Protocol     string `json:"protocol"`
	StartPort    *int   `json:"startport"`
	EndPort      int    `json:"endport"`
	ICMPType     int    `json:"icmptype"`
	ICMPCode     int    `json:"icmpcode"`
	CIDRList     string `json:"cidrlist"`
	DestCIDRList string `json:"destcidrlist"`
	State        string `json:"state"`
}

// stateDeleting is the state of a rule whose deletion has not reached the router.
const stateDeleting = "Deleting"

func listFirewall(
	ctx context.Context, m *tf.Meta, kind api.Lister[firewallRow], parent rulelist.Parent, expected []string,
) ([]rules.Existing[firewallRule], error) {
	rows, err := rulelist.ListRows(ctx, m.Client, kind, parent, expected, func(r *firewallRow) string { return r.ID })
	var existing []rules.Existing[firewallRule]
	for _, row := range rows {
		var ports *rules.Ports
		if row.StartPort != nil {
			ports = &rules.Ports{Start: *row.StartPort, End: row.EndPort}
		}
		rule := firewallRule{
			Traffic: rulelist.NewTraffic(row.Protocol, ports, row.ICMPType, row.ICMPCode),
			sources: rules.CIDRs(tf.SplitList(row.CIDRList)), destinations: rules.CIDRs(tf.SplitList(row.DestCIDRList)),
		}
		existing = append(existing,
			rules.Existing[firewallRule]{ID: row.ID, Rule: rule, Leaving: row.State == stateDeleting})
	}
	return existing, err
}

// params returns what the create commands of both directions take, besides the parent and the protocol.
func (r firewallRule) params() api.Params {
	params := r.PortParams().With(api.Params{"cidrlist": r.sources})
	if r.destinations != "" {
		params["destcidrlist"] = r.destinations
	}
	return params
}

func expandFirewallRules(block tf.Config, sources []string) (expanded []firewallRule) {
	rule := firewallRule{sources: rules.CIDRs(sources), destinations: rules.CIDRs(block.Strings("dest_cidr_list"))}
	for _, rule.Traffic = range rulelist.ExpandTraffic(block) {
		expanded = append(expanded, rule)
	}
	return expanded
}

func flattenFirewallRules(existing []rules.Existing[firewallRule]) (blocks []tf.Values) {
	// Generated code can create a rule for all ports again only if it names them. That range must not overlap another.
	named := slices.Clone(existing)
	for i, e := range existing {
		if e.Rule.Ports != nil {
			continue
		}
		e.Rule.Traffic = e.Rule.WithAllPortsNamed()
		overlaps := func(other rules.Existing[firewallRule]) bool { return e.Rule.conflictsWith(other.Rule) }
		if !slices.ContainsFunc(existing, overlaps) {
			named[i] = e
		}
	}
	for _, group := range rulelist.Group(named, func(e rules.Existing[firewallRule]) string {
		return e.Rule.BlockKey() + e.Rule.sources + " " + e.Rule.destinations
	}) {
		traffic, uuids := make([]rulelist.Traffic, len(group)), map[string]string{}
		for i, e := range group {
			traffic[i], uuids[e.Rule.IDKey()] = e.Rule.Traffic, e.ID
		}
		block := rulelist.FlattenTraffic(traffic)
		block["cidr_list"], block["uuids"] = tf.SplitList(group[0].Rule.sources), uuids
		if destinations := group[0].Rule.destinations; destinations != "" {
			block["dest_cidr_list"] = tf.SplitList(destinations)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func firewallFormat(
	expand func(tf.Getter, tf.Config) []firewallRule, check func(tf.Config) (problem string),
) rulelist.Format[firewallRule] {
	return rulelist.Format[firewallRule]{
		Expand: expand, Flatten: flattenFirewallRules, Check: check, CheckNew: rulelist.CheckNewTraffic,
		Computed: func(wanted []firewallRule, found []rules.Existing[firewallRule]) tf.Values {
			uuids := map[string]string{}
			for i, rule := range wanted {
				uuids[rule.IDKey()] = found[i].ID
			}
			return tf.Merge(wanted[0].FlattenICMP(found[0].Rule.Traffic), tf.Values{"uuids": uuids})
		},
		Key: func(r firewallRule) string { return r.Key() + " " + r.destinations },
		Accepts: func(wanted, existing firewallRule) bool {
			return wanted.Accepts(existing.Traffic) && (wanted.sources == existing.sources || wanted.sources == "")
		},
		Conflicts: firewallRule.conflictsWith,
	}
}

// conflictsWith reports whether the server refuses one rule beside the other.
func (r firewallRule) conflictsWith(other firewallRule) bool {
	return r.Overlaps(other.Traffic) && shareCIDR(r.sources, other.sources) &&
		shareCIDR(r.destinations, other.destinations)
}

// shareCIDR compares as the server does: by text, and with two empty lists sharing one.
func shareCIDR(a, b string) bool {
	others := strings.Split(b, ",")
	return slices.ContainsFunc(strings.Split(a, ","), func(cidr string) bool { return slices.Contains(others, cidr) })
}
