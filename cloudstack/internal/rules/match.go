// Package rules brings a list of rules on the server in line with a wanted one. It serves every resource that holds
// several server rules: ACLs, firewalls, port forwards and security groups.
//
// A resource expands its configured blocks into one R per server rule, reading them from the raw configuration,
// because the SDK hands computed values to the next plan by position. The existing rules are those of the server's
// listing whose IDs are in the old state, or all of them for a managed list. [Reconciler.Apply] does the rest, and its
// [Result] is saved even if it fails.
//
// When a planned set has no unknown value, as after removing a block, the SDK stores the plan in place of whatever
// the resource sets. A resource whose blocks are a set must therefore keep its IDs in an attribute outside it too.
package rules

import "slices"

// Existing is a rule on the server.
type Existing[R any] struct {
	ID   string
	Rule R
	// Leaving marks a rule whose deletion has not reached the router. It is still in force, but satisfies no wanted
	// one.
	Leaving bool
}

// Staying returns the rules that are not leaving.
func Staying[R any](existing []Existing[R]) []Existing[R] {
	return slices.DeleteFunc(slices.Clone(existing), func(e Existing[R]) bool { return e.Leaving })
}

// Result relates the wanted rules to those on the server.
type Result[R any] struct {
	// IDs has the server's ID for each wanted rule, in their order, and "" for one that does not exist.
	IDs []string
	// Stale holds the existing rules that are not wanted.
	Stale []Existing[R]
}

// Settled reports whether every wanted rule exists, and no other.
func (r Result[R]) Settled() bool { return len(r.Stale) == 0 && !slices.Contains(r.IDs, "") }

// Match pairs wanted with existing rules of the same key, each at most once and the earliest first. If tiers are
// given, a pair must also pass one of them, and all pairs of one tier are made before the next is tried.
func Match[R any](
	wanted []R, existing []Existing[R], key func(R) string, tiers ...func(wanted, existing R) bool,
) Result[R] {
	if len(tiers) == 0 {
		tiers = append(tiers, func(R, R) bool { return true })
	}
	unpaired := make(map[string][]int, len(existing))
	for i, e := range existing {
		if k := key(e.Rule); !e.Leaving {
			unpaired[k] = append(unpaired[k], i)
		}
	}
	result, paired := Result[R]{IDs: make([]string, len(wanted))}, make([]bool, len(existing))
	for _, accepts := range tiers {
		for i, w := range wanted {
			if result.IDs[i] != "" {
				continue
			}
			k := key(w)
			candidates := unpaired[k]
			if at := slices.IndexFunc(candidates, func(e int) bool { return accepts(w, existing[e].Rule) }); at >= 0 {
				result.IDs[i], paired[candidates[at]] = existing[candidates[at]].ID, true
				copy(candidates[1:], candidates[:at])
				unpaired[k] = candidates[1:]
			}
		}
	}
	for i, e := range existing {
		if !paired[i] {
			result.Stale = append(result.Stale, e)
		}
	}
	return result
}
