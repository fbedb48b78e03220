package acl

import (
	"cmp"
	"fmt"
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

	id string
	// deleting marks a rule that the server is still trying to delete.
	deleting bool
	// lostPorts marks a TCP or UDP rule for which the router gets no ports, or port 0 in their place.
	lostPorts bool
	// clusterLike marks a rule that looks like one that the Kubernetes service makes.
	clusterLike bool
}

func normalWord(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// ruleOf returns what a listed rule does on the router, which is not always what the server lists.
func ruleOf(row *cloudstack.NetworkACL) *rule {
	r := &rule{
		target: target{trafficType: normalWord(row.Traffictype), protocol: rules.Protocol(row.Protocol)},
		action: normalWord(row.Action), cidrs: rules.CIDRs(tf.SplitList(row.Cidrlist)), description: row.Reason,
		number: row.Number, id: row.Id, deleting: row.State == "Deleting" || row.State == "Revoke",
	}
	switch byName := normalWord(row.Protocol) == r.protocol; {
	case rules.HasPorts(r.protocol) && byName:
		// A rule without ports reaches the router as one for port 0.
		r.ports, _ = rules.ParsePorts(row.Startport + "-" + cmp.Or(row.Endport, row.Startport))
		r.hasPorts, r.lostPorts = true, row.Startport == ""
	case rules.HasPorts(r.protocol):
		// The router gets no ports for a protocol number.
		r.ports, r.hasPorts, r.lostPorts = rules.AllPorts(), true, true
	case row.Protocol == rules.ICMP:
		r.icmpType, r.icmpCode = &row.Icmptype, &row.Icmpcode
	case r.protocol == rules.ICMP && byName:
		r.icmpType, r.icmpCode = new(0), new(0) // With a capital letter, the type and code are lost on the way.
	case r.protocol == rules.ICMP:
		r.icmpType, r.icmpCode = new(rules.AnyICMP), new(rules.AnyICMP)
	}
	// This provider sends protocols in lower case, which tells its rules from those of the Kubernetes service.
	r.clusterLike = row.Protocol == "TCP" && r.action == "allow" && r.trafficType == "ingress" && r.description == "" &&
		slices.Contains([]string{"22", "6443", "2379"}, r.ports.String()) &&
		slices.Contains([]string{"0.0.0.0/0,::/0", "0.0.0.0/0", ""}, r.cidrs)
	return r
}

func (r *rule) String() string {
	traffic := r.protocol
	if r.hasPorts {
		traffic += " " + r.ports.String()
	}
	return fmt.Sprintf("%s %s %s %s", r.action, r.trafficType, traffic, r.cidrs)
}

func byNumber(a, b *rule) int { return cmp.Compare(a.number, b.number) }

func orAnyICMP(value *int) int {
	if value == nil {
		return rules.AnyICMP
	}
	return *value
}

func (r *rule) sameICMP(existing *rule) bool {
	return orAnyICMP(r.icmpType) == orAnyICMP(existing.icmpType) &&
		orAnyICMP(r.icmpCode) == orAnyICMP(existing.icmpCode)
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

// acceptsNumber reports whether a rule may stand at that number. Each of the list's Kubernetes rules may have pushed
// it down by one.
func (r *rule) acceptsNumber(number, clusterRules int) bool {
	return r.number == 0 || r.number <= number && number <= r.number+clusterRules
}

// matchRules pairs rules that treat traffic alike, preferring those that need no write. existing is in the order in
// which it applies.
func matchRules(wanted, existing []*rule, clusterRules int) rules.Result[*rule] {
	candidates := make([]rules.Existing[*rule], len(existing))
	for i, e := range existing {
		candidates[i] = rules.Existing[*rule]{ID: e.id, Rule: e, Leaving: e.deleting}
	}
	inPlace := func(w, e *rule) bool { return w.number != 0 && w.acceptsNumber(e.number, clusterRules) }
	return rules.Match(wanted, candidates, (*rule).String,
		func(w, e *rule) bool { return w.satisfiedBy(e) && inPlace(w, e) },
		func(w, e *rule) bool { return w.satisfiedBy(e) && w.sameICMP(e) },
		(*rule).satisfiedBy,
		(*rule).acceptsICMP)
}
