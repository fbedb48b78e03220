package acl

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A block is a rule block as it was written. It stands for one server rule per port.
type block struct {
	action, trafficType, protocol, description, port string
	ports, cidrs                                     []string
	icmpType, icmpCode                               *int
	// number is that of the lowest port's rule. The others follow it.
	number int
	// ids holds the rules' IDs, under the keys of the uuids attribute.
	ids map[string]string
}

// A member is one of a block's rules, with its key in the block's IDs.
type member struct {
	*rule
	key string
}

// members returns the block's rules by ascending port.
func (b block) members() []member {
	common := rule{
		target: target{trafficType: normalWord(b.trafficType), protocol: rules.Protocol(b.protocol)},
		action: normalWord(b.action), cidrs: rules.CIDRs(b.cidrs), description: b.description,
	}
	if common.protocol == rules.ICMP {
		common.icmpType, common.icmpCode = b.icmpType, b.icmpCode
	}
	var members []member
	for _, text := range append([]string{b.port}, b.ports...) {
		if ports, err := rules.ParsePorts(text); err == nil {
			r := common
			r.ports, r.hasPorts = ports, true
			members = append(members, member{&r, text})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int {
		return cmp.Or(a.ports.Start-b.ports.Start, a.ports.End-b.ports.End)
	})
	members = slices.CompactFunc(members, func(a, b member) bool { return a.ports == b.ports })
	if len(members) == 0 {
		key := "all_ports"
		if common.protocol == rules.ICMP || common.protocol == rules.All {
			key = common.protocol
		}
		if rules.HasPorts(common.protocol) {
			common.ports, common.hasPorts = rules.AllPorts(), true
		}
		members = []member{{&common, key}}
	}
	for i, m := range members {
		if m.id = b.ids[m.key]; b.number != 0 {
			m.number = b.number + i
		}
	}
	return members
}

func rulesOf(blocks []block) (all []*rule) {
	for _, b := range blocks {
		for _, m := range b.members() {
			all = append(all, m.rule)
		}
	}
	return all
}

// withIDs returns the blocks with the IDs of their rules, given in the order of rulesOf.
func withIDs(blocks []block, ids []string) []block {
	blocks = slices.Clone(blocks)
	for i, b := range blocks {
		blocks[i].ids = map[string]string{}
		for _, m := range b.members() {
			blocks[i].ids[m.key], ids = ids[0], ids[1:]
		}
	}
	return blocks
}

// blockOf describes a rule that no block stands for.
func blockOf(r *rule, withID bool) block {
	b := block{
		action: r.action, trafficType: r.trafficType, protocol: r.protocol, description: r.description,
		cidrs: tf.SplitList(r.cidrs), icmpType: r.icmpType, icmpCode: r.icmpCode, number: r.number,
	}
	if r.hasPorts {
		b.port = r.ports.String()
	}
	if withID {
		b.ids = map[string]string{b.members()[0].key: r.id}
	}
	return b
}

// refreshed returns what is left of a block on the server, in the form in which it was written. It takes the rules that
// it accounts for out of unclaimed. The keys of the block's IDs are ignored, since the official provider mixed them up.
func (b block) refreshed(unclaimed map[string]*rule) (_ block, exists bool) {
	held := map[rules.Ports]*rule{}
	for _, key := range slices.Sorted(maps.Keys(b.ids)) {
		if r := unclaimed[b.ids[key]]; r != nil && !r.deleting {
			held[r.ports] = r
		}
	}
	members, left := b.members(), map[rules.Ports]bool{}
	b.ids = map[string]string{}
	for _, m := range members {
		r := held[m.ports]
		if r == nil || !m.satisfiedBy(r) {
			continue
		}
		if len(b.ids) == 0 {
			b.number, b.icmpType, b.icmpCode = r.number, r.icmpType, r.icmpCode
		}
		b.ids[m.key], left[m.ports] = r.id, true
		delete(unclaimed, r.id)
	}
	gone := func(text string) bool {
		ports, err := rules.ParsePorts(text)
		return err == nil && !left[ports]
	}
	if b.ports = slices.DeleteFunc(slices.Clone(b.ports), gone); gone(b.port) {
		b.port = ""
	}
	return b, len(b.ids) > 0
}

// expandBlocks reads the blocks of a configuration, a plan or a state.
func expandBlocks(config tf.Config, defaultICMP *int) []block {
	var blocks []block
	for _, item := range config.Items("rule") {
		icmp := func(key string) *int {
			if item.Has(key) {
				return new(item.Int(key))
			}
			return defaultICMP
		}
		blocks = append(blocks, block{
			action:      cmp.Or(item.String("action"), "allow"),
			trafficType: cmp.Or(item.String("traffic_type"), "ingress"),
			protocol:    item.String("protocol"), description: item.String("description"), port: item.String("port"),
			ports: item.Strings("ports"), cidrs: item.Strings("cidr_list"), number: item.Int("rule_number"),
			icmpType: icmp("icmp_type"), icmpCode: icmp("icmp_code"),
		})
	}
	return blocks
}

// storedBlocks reads a state, without the placeholders that the official provider kept for foreign rules.
func storedBlocks(state tf.Config) []block {
	blocks := expandBlocks(state, nil)
	for i, item := range state.Items("rule") {
		blocks[i].ids = item.StringMap("uuids")
		if id := item.String("uuid"); id != "" {
			blocks[i].ids[blocks[i].members()[0].key] = id
		}
	}
	return slices.DeleteFunc(blocks, func(b block) bool { return api.IsUUID(b.protocol) })
}

// flatten returns the attributes that both resources' blocks have. noICMP is the type and code of other protocols.
func (b block) flatten(noICMP int) tf.Values {
	values := tf.Values{
		"action": b.action, "traffic_type": b.trafficType, "protocol": b.protocol, "description": b.description,
		"port": b.port, "cidr_list": b.cidrs, "rule_number": b.number, "icmp_type": noICMP, "icmp_code": noICMP,
	}
	if b.icmpType != nil && b.icmpCode != nil {
		values["icmp_type"], values["icmp_code"] = *b.icmpType, *b.icmpCode
	}
	return values
}
