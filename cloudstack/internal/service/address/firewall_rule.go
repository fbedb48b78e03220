package address

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rulelist"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const everywhere = "0.0.0.0/0"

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

func listFirewall(ctx context.Context, m *tf.Meta, kind api.Lister[firewallRow], filters api.Params) ([]rules.Existing[firewallRule], error) {
	rows, err := kind.List(ctx, m.Client, filters)
	var existing []rules.Existing[firewallRule]
	for _, row := range rows {
		var ports *rules.Ports
		if row.StartPort != nil {
			ports = &rules.Ports{Start: *row.StartPort, End: row.EndPort}
		}
		existing = append(existing, rules.Existing[firewallRule]{ID: row.ID, Leaving: row.State == stateDeleting, Rule: firewallRule{
			Traffic: rulelist.NewTraffic(row.Protocol, ports, row.ICMPType, row.ICMPCode),
			sources: rules.CIDRs(tf.SplitList(row.CIDRList)), destinations: rules.CIDRs(tf.SplitList(row.DestCIDRList)),
		}})
	}
	return existing, err
}

// params returns what the create commands of both directions take, besides the parent and the protocol.
func (r firewallRule) params() api.Params {
	params := api.Params{"cidrlist": r.sources}
	if r.destinations != "" {
		params["destcidrlist"] = r.destinations
	}
	if r.Ports != nil {
		params["startport"], params["endport"] = strconv.Itoa(r.Ports.Start), strconv.Itoa(r.Ports.End)
	}
	if r.Protocol == rules.ICMP {
		params["icmptype"], params["icmpcode"] = strconv.Itoa(r.ICMPType), strconv.Itoa(r.ICMPCode)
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
	for _, group := range rulelist.Group(existing, func(e rules.Existing[firewallRule]) string {
		return e.Rule.Kind() + e.Rule.sources + " " + e.Rule.destinations
	}) {
		traffic, uuids := make([]rulelist.Traffic, len(group)), map[string]string{}
		for i, e := range group {
			traffic[i], uuids[e.Rule.Slot()] = e.Rule.Traffic, e.ID
		}
		block := tf.Merge(rulelist.FlattenTraffic(traffic), tf.Values{"cidr_list": tf.SplitList(group[0].Rule.sources), "uuids": uuids})
		if destinations := group[0].Rule.destinations; destinations != "" {
			block["dest_cidr_list"] = tf.SplitList(destinations)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func firewallFormat(expand func(tf.Getter, tf.Config) []firewallRule, check func(tf.Config) (problem, warning string)) rulelist.Format[firewallRule] {
	return rulelist.Format[firewallRule]{
		Expand: expand, Flatten: flattenFirewallRules, Check: check, CheckNew: emptyPortsProblem,
		Computed: func(wanted []firewallRule, found []rules.Existing[firewallRule]) tf.Values {
			uuids := map[string]string{}
			for i, rule := range wanted {
				uuids[rule.Slot()] = found[i].ID
			}
			return tf.Merge(wanted[0].FlattenICMP(found[0].Rule.Traffic), tf.Values{"uuids": uuids})
		},
		Key: func(r firewallRule) string { return r.Key() + " " + r.destinations },
		Accepts: func(wanted, existing firewallRule) bool {
			return wanted.Accepts(existing.Traffic) && (wanted.sources == existing.sources || wanted.sources == "")
		},
		Conflicts: func(a, b firewallRule) bool {
			return a.Overlaps(b.Traffic) && shareCIDR(a.sources, b.sources) && shareCIDR(a.destinations, b.destinations)
		},
	}
}

// emptyPortsProblem keeps the removal of the last port from opening them all. It is for new rules only, because
// generated configuration writes [] for a rule that has no ports.
func emptyPortsProblem(block tf.Config) string {
	if !block.Has("ports") || block.Given("ports") || !rulelist.ExpandTraffic(block)[0].HasPorts() {
		return ""
	}
	return `ports is an empty list, which CloudStack reads as every port, so a new rule cannot have it. ` +
		`Remove the block for none, or write ports = ["1-65535"] for all`
}

// shareCIDR compares as the server does: by text, and with two empty lists sharing one.
func shareCIDR(a, b string) bool {
	others := strings.Split(b, ",")
	return slices.ContainsFunc(strings.Split(a, ","), func(cidr string) bool { return slices.Contains(others, cidr) })
}
