package acl

import (
	"cmp"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// storedRules are a resource's rules as its state has them, for a comparison without the server.
type storedRules struct {
	// rules is in the order of the blocks.
	rules []*rule
	// order holds the rules' IDs in the order in which they apply. The official provider's state does not have it.
	order        []string
	clusterRules int
}

func storedRulesOf(state tf.Config) storedRules {
	return storedRules{
		rules: rulesOf(storedBlocks(state)), order: state.Strings(rules.IDsKey),
		clusterRules: len(state.Items("kubernetes_rule_ids")),
	}
}

// counterparts returns the stored rule for each wanted one, or nil, and where it applies, from 1, or 0.
func (s storedRules) counterparts(wanted []*rule) (found []*rule, places []int) {
	byID, placeOf := map[string]*rule{}, map[string]int{}
	for i, id := range s.order {
		placeOf[id] = i + 1
	}
	existing := slices.DeleteFunc(slices.Clone(s.rules), func(r *rule) bool { return r.id == "" })
	for _, r := range existing {
		byID[r.id] = r
	}
	slices.SortStableFunc(existing, func(a, b *rule) int { return cmp.Or(placeOf[a.id]-placeOf[b.id], byNumber(a, b)) })
	for _, id := range matchRules(wanted, existing, s.clusterRules).IDs {
		found, places = append(found, byID[id]), append(places, placeOf[id])
	}
	return found, places
}

// misordered describes the pairs of wanted rules that exist, but apply in another order than they must.
func (s storedRules) misordered(wanted []*rule) []string {
	_, places := s.counterparts(wanted)
	return misordered(wanted, func(i int) int { return places[i] })
}

// settled reports whether the stored rules are the wanted ones, with the wanted numbers and in an order that treats
// traffic as the written one does.
func (s storedRules) settled(wanted []*rule) bool {
	if len(wanted) != len(s.rules) || len(s.order) > len(s.rules) {
		return false
	}
	ascending, previous := slices.SortedStableFunc(slices.Values(wanted), byNumber), 0
	found, _ := s.counterparts(ascending)
	for i, w := range ascending {
		e := found[i]
		if e == nil || !w.satisfiedBy(e) || !w.acceptsNumber(e.number, s.clusterRules) {
			return false
		}
		if w.number != 0 {
			if e.number <= previous {
				return false
			}
			previous = e.number
		}
	}
	return len(s.misordered(wanted)) == 0
}
