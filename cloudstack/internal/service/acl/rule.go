package acl

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A target is the traffic that a rule is about, whatever its addresses.
type target struct {
	trafficType, protocol string
	ports                 rules.Ports
	hasPorts              bool
}

// A rule is one server rule, wanted or existing, in normal form.
type rule struct {
	target
	action, cidrs, description string
	// icmpType and icmpCode are nil where a configuration leaves them out, and for other protocols.
	icmpType, icmpCode *int
	// number is 0 for a wanted rule that does not ask for one.
	number int
	// emptyPorts marks a wanted rule from an empty list of ports. Generated configuration writes that for an existing rule
	// without ports, but taking the last port away must not make one.
	emptyPorts bool

	id string
	// doomed marks a rule that the server is still trying to delete, and clusterLike one that may be a Kubernetes cluster's.
	doomed, clusterLike bool
}

func normalWord(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func ruleOf(row *cloudstack.NetworkACL) *rule {
	r := &rule{
		target: target{trafficType: normalWord(row.Traffictype), protocol: rules.Protocol(row.Protocol)},
		action: normalWord(row.Action), cidrs: rules.CIDRs(tf.SplitList(row.Cidrlist)), description: row.Reason, number: row.Number,
		id: row.Id, doomed: row.State == "Deleting" || row.State == "Revoke",
	}
	if ports, err := rules.ParsePorts(row.Startport + "-" + cmp.Or(row.Endport, row.Startport)); err == nil {
		r.ports, r.hasPorts = ports, true
	}
	if r.protocol == rules.ICMP {
		r.icmpType, r.icmpCode = &row.Icmptype, &row.Icmpcode
	}
	// This provider sends protocols in lower case, which tells its rules from those of the Kubernetes service.
	r.clusterLike = row.Protocol == "TCP" && r.action == "allow" && r.trafficType == "ingress" && r.description == "" &&
		slices.Contains([]string{"22", "6443", "2379"}, r.ports.String()) && slices.Contains([]string{"0.0.0.0/0,::/0", "0.0.0.0/0", ""}, r.cidrs)
	return r
}

func (r *rule) String() string {
	traffic := r.protocol
	if r.hasPorts {
		traffic += " " + r.ports.String()
	}
	return fmt.Sprintf("%s %s %s %s", r.action, r.trafficType, traffic, r.cidrs)
}

func (r *rule) emptyPortsError() error {
	return fmt.Errorf(`rule %q has an empty list of ports, which a new rule cannot have. Remove the block to close them, or write port = "1-65535" for all`, r)
}

// checkNew refuses the wanted rules that have no ID yet and may not be made.
func checkNew(wanted []*rule, ids []string) error {
	for i, w := range wanted {
		if w.emptyPorts && ids[i] == "" {
			return w.emptyPortsError()
		}
	}
	return nil
}

func byNumber(a, b *rule) int { return cmp.Compare(a.number, b.number) }

func orAnyICMP(value *int) int {
	if value == nil {
		return rules.AnyICMP
	}
	return *value
}

func (r *rule) sameICMP(existing *rule) bool {
	return orAnyICMP(r.icmpType) == orAnyICMP(existing.icmpType) && orAnyICMP(r.icmpCode) == orAnyICMP(existing.icmpCode)
}

// acceptsICMP also lets an omitted type or code stand for the 0 that the official provider sent in its place.
func (r *rule) acceptsICMP(existing *rule) bool {
	accepts := func(wanted, has *int) bool { return orAnyICMP(wanted) == orAnyICMP(has) || wanted == nil && *has == 0 }
	return accepts(r.icmpType, existing.icmpType) && accepts(r.icmpCode, existing.icmpCode)
}

// satisfiedBy reports whether an existing rule needs no rewriting, its number aside.
func (r *rule) satisfiedBy(existing *rule) bool {
	return r.target == existing.target && r.action == existing.action && r.cidrs == existing.cidrs &&
		r.description == existing.description && r.acceptsICMP(existing)
}

// acceptsNumber reports whether a rule may stand at that number. Each rule of a Kubernetes cluster, of which there
// are slack, may have pushed it down by one.
func (r *rule) acceptsNumber(number, slack int) bool {
	return r.number == 0 || r.number <= number && number <= r.number+slack
}

// contradicts reports whether the two rules decide some packet differently, so that their order matters.
func (r *rule) contradicts(other *rule) bool {
	if r.action == other.action || r.trafficType != other.trafficType || r.hasPorts && other.hasPorts && !r.ports.Overlaps(other.ports) {
		return false
	}
	if a, b := rules.Named(r.protocol), rules.Named(other.protocol); a != b && a != rules.All && b != rules.All {
		return false
	}
	return slices.ContainsFunc(tf.SplitList(r.cidrs), func(a string) bool {
		return slices.ContainsFunc(tf.SplitList(other.cidrs), func(b string) bool { return parsePrefix(a).Overlaps(parsePrefix(b)) })
	})
}

// matchRules pairs rules that treat traffic alike, preferring those that need no write.
func matchRules(wanted, existing []*rule, slack int) rules.Result[*rule] {
	candidates := make([]rules.Existing[*rule], len(existing))
	for i, e := range existing {
		candidates[i] = rules.Existing[*rule]{ID: e.id, Rule: e, Leaving: e.doomed}
	}
	inPlace := func(w, e *rule) bool { return w.number != 0 && w.acceptsNumber(e.number, slack) }
	return rules.Match(wanted, candidates, (*rule).String,
		func(w, e *rule) bool { return w.satisfiedBy(e) && inPlace(w, e) },
		func(w, e *rule) bool { return w.satisfiedBy(e) && w.sameICMP(e) },
		(*rule).satisfiedBy,
		(*rule).acceptsICMP)
}

// settled reports whether the existing rules are the wanted ones. Of their order, only what numbers ask for counts.
func settled(wanted, existing []*rule, slack int) bool {
	if len(wanted) != len(existing) || slices.ContainsFunc(existing, func(e *rule) bool { return e.id == "" }) {
		return false
	}
	wanted, existing = slices.SortedStableFunc(slices.Values(wanted), byNumber), slices.SortedStableFunc(slices.Values(existing), byNumber)
	byID := make(map[string]*rule, len(existing))
	for _, e := range existing {
		byID[e.id] = e
	}
	previous := 0
	for i, id := range matchRules(wanted, existing, slack).IDs {
		w, e := wanted[i], byID[id]
		if e == nil || !w.satisfiedBy(e) || !w.acceptsNumber(e.number, slack) || w.number != 0 && e.number <= previous {
			return false
		}
		if w.number != 0 {
			previous = e.number
		}
	}
	return true
}

func parsePrefix(cidr string) netip.Prefix {
	prefix, _ := netip.ParsePrefix(cidr)
	return prefix
}
