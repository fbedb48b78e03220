package tenancy

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A roleShare is the part of a role's rules that one cloudstack_role_permission manages.
type roleShare struct {
	own roleRules
	// replaced are the rules that the role had with the patterns of own ones, in their old order.
	replaced []replacedRule
}

type replacedRule struct {
	roleRule
	// before is the pattern of the rule that followed it, or "" for the last.
	before string
}

func (s roleShare) hasReplaced(pattern string) bool {
	return slices.ContainsFunc(s.replaced, func(r replacedRule) bool { return roleRules{r.roleRule}.has(pattern) })
}

// change returns all the rules that the role has to end with, and the share that the resource then has.
func (s roleShare) change(existing, written roleRules, authoritative bool) (wanted roleRules, next roleShare) {
	next.own, wanted = written, slices.Clone(written)
	for i, rule := range written {
		// A rule that was never given a description here keeps the one that it has.
		had := s.own.index(rule.Pattern)
		if at := existing.index(rule.Pattern); at >= 0 && rule.Description == "" &&
			(had < 0 || s.own[had].Description == "") {
			wanted[i].Description = existing[at].Description
		}
	}
	if authoritative {
		return wanted, next
	}
	others := s.withoutShare(existing)
	for i, rule := range others {
		if !written.has(rule.Pattern) {
			wanted = append(wanted, rule)
		} else if next.replaced = append(next.replaced, replacedRule{roleRule: rule}); i+1 < len(others) {
			next.replaced[len(next.replaced)-1].before = others[i+1].Pattern
		}
	}
	return wanted, next
}

// withoutShare returns the rules that the role would have without this resource.
func (s roleShare) withoutShare(existing roleRules) roleRules {
	others := slices.DeleteFunc(existing.without(s.own), func(r roleRule) bool {
		return r.Description == guardDescription || s.hasReplaced(r.Pattern)
	})
	for _, r := range slices.Backward(s.replaced) {
		at := others.index(r.before)
		switch {
		case at >= 0:
		case r.Permission == deny && r.before != "": // Its place is lost, so it goes where it grants nothing.
			at = 0
		default:
			at = len(others)
		}
		others = slices.Insert(others, at, r.roleRule)
	}
	return others
}

// join returns the share after a change that failed halfway: it covers what the old and the new one cover.
func (s roleShare) join(next roleShare) roleShare {
	joined := roleShare{own: slices.Concat(next.own, s.own.without(next.own)), replaced: slices.Clone(s.replaced)}
	for i, rule := range joined.own {
		if had := s.own.index(rule.Pattern); had >= 0 && rule.Description == "" {
			joined.own[i].Description = s.own[had].Description
		}
	}
	for _, r := range next.replaced {
		if !s.hasReplaced(r.Pattern) {
			joined.replaced = append(joined.replaced, r)
		}
	}
	return joined
}

func expandRoleShare(state tf.Config) roleShare {
	s := roleShare{own: expandRoleRules(state, "permission")}
	for i, rule := range expandRoleRules(state, "replaced_rules") {
		s.replaced = append(s.replaced, replacedRule{rule, state.Items("replaced_rules")[i].String("before")})
	}
	return s
}

// flatten returns the state for the rules on the server. With all, every rule is shown, and not only the share.
func (s roleShare) flatten(existing roleRules, all bool) tf.Values {
	blocks, replaced, overriding := []tf.Values{}, []tf.Values{}, []string{}
	for i, rule := range existing {
		at := s.own.index(rule.Pattern)
		if at < 0 && !all {
			if rule.Description == guardDescription || s.isContradicted(rule, existing[i+1:]) {
				overriding = append(overriding, rule.Pattern)
			}
			continue
		}
		if at >= 0 && s.own[at].Description == "" {
			rule.Description = ""
		}
		blocks = append(blocks, tf.Values{
			"id": rule.ID, "rule": rule.Pattern, "permission": rule.Permission, "description": rule.Description,
		})
	}
	for _, r := range s.replaced {
		replaced = append(replaced, tf.Values{
			"rule": r.Pattern, "permission": r.Permission, "description": r.Description, "before": r.before,
		})
	}
	return tf.Values{"permission": blocks, "replaced_rules": replaced, "overriding_rules": overriding}
}

// isContradicted reports whether a rule of someone else decides a command differently from a later rule of the share.
func (s roleShare) isContradicted(by roleRule, later roleRules) bool {
	return slices.ContainsFunc(later, func(r roleRule) bool {
		return r.Permission != by.Permission && s.own.has(r.Pattern) && overlap(r.Pattern, by.Pattern)
	})
}
