package acl

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// contradicts reports whether the two rules decide some packet differently, so that their order matters.
func (r *rule) contradicts(other *rule) bool {
	icmpType, otherType := orAnyICMP(r.icmpType), orAnyICMP(other.icmpType)
	switch {
	case r.action == other.action, r.trafficType != other.trafficType,
		r.protocol != other.protocol && r.protocol != rules.All && other.protocol != rules.All,
		r.hasPorts && other.hasPorts && !r.ports.Overlaps(other.ports),
		icmpType != otherType && icmpType != rules.AnyICMP && otherType != rules.AnyICMP:
		return false
	}
	return slices.ContainsFunc(tf.SplitList(r.cidrs), func(a string) bool {
		return slices.ContainsFunc(tf.SplitList(other.cidrs), func(b string) bool { return overlap(a, b) })
	})
}

func overlap(cidr, other string) bool {
	a, _ := netip.ParsePrefix(cidr)
	b, _ := netip.ParsePrefix(other)
	return a.Overlaps(b)
}

// mustPrecede reports whether a wanted rule has to stand before one that is written later. Where both have a
// rule_number, the numbers decide instead.
func (r *rule) mustPrecede(later *rule) bool {
	return (r.number == 0 || later.number == 0) && r.contradicts(later)
}

// misordered describes the pairs of wanted rules that apply in another order than they must. place returns where the
// server has a wanted rule, from 1, or 0 if that is not known.
func misordered(wanted []*rule, place func(i int) int) (pairs []string) {
	for i, earlier := range wanted {
		for j := i + 1; j < len(wanted); j++ {
			if place(j) != 0 && place(j) < place(i) && earlier.mustPrecede(wanted[j]) {
				pairs = append(pairs, fmt.Sprintf("%q before %q", earlier, wanted[j]))
			}
		}
	}
	return pairs
}

// orderProblem says why no numbering can give the wanted rules their written order, or returns "". It gives each rule
// without a number the lowest that the rules before it leave, and compares that with the numbers that are asked for.
func orderProblem(wanted []*rule) string {
	asked, lowest := map[int]bool{}, make([]int, len(wanted))
	for _, w := range wanted {
		asked[w.number] = true
	}
	for i, w := range wanted {
		for j, earlier := range wanted[:i] {
			switch {
			case !earlier.mustPrecede(w):
			case w.number != 0 && lowest[j] > w.number:
				return noRoom(earlier, w)
			default:
				lowest[i] = max(lowest[i], lowest[j])
			}
		}
		lowest[i] = cmp.Or(w.number, firstFree(lowest[i], func(n int) bool { return asked[n] }))
	}
	return ""
}

func noRoom(earlier, numbered *rule) string {
	return fmt.Sprintf("rule %q is written before %q, and their order decides what passes. But no number is free "+
		"for it before rule_number %d. Raise that number, or give both rules one", earlier, numbered, numbered.number)
}

// checkMoves refuses an edit that swaps two contradicting blocks but keeps their numbers, since it would do nothing.
func checkMoves(wanted, stored []*rule) error {
	position := map[string]int{}
	numbered := func(r *rule) string { return fmt.Sprint(r.number, r) }
	for i, r := range stored {
		position[numbered(r)] = i + 1
	}
	positions := make([]int, len(wanted))
	for i, w := range wanted {
		positions[i] = position[numbered(w)]
		for j, earlier := range wanted[:i] {
			swapped := positions[i] != 0 && positions[i] < positions[j]
			if swapped && w.number != 0 && w.number < earlier.number && earlier.contradicts(w) {
				return fmt.Errorf("rule %q was moved before %q, but their rule_number values %d and %d keep the old "+
					"order. Change the numbers too, or remove them", earlier, w, earlier.number, w.number)
			}
		}
	}
	return nil
}
