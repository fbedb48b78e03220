package tenancy

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Values of a rule's permission.
const (
	allow = "allow"
	deny  = "deny"
)

// guardDescription marks the rule that denies in place of one that is being made again.
const guardDescription = "Stands in for a rule while Terraform changes its description"

// A roleRule is a row of listRolePermissions. A role has at most one for each pattern, in any letter case.
type roleRule struct {
	ID          string `json:"id"`
	Pattern     string `json:"rule"`
	Permission  string `json:"permission"`
	Description string `json:"description"`
}

type roleRules []roleRule

func (list roleRules) index(pattern string) int {
	return slices.IndexFunc(list, func(r roleRule) bool { return strings.EqualFold(r.Pattern, pattern) })
}

func (list roleRules) has(pattern string) bool { return list.index(pattern) >= 0 }

func (list roleRules) without(others roleRules) roleRules {
	return slices.DeleteFunc(slices.Clone(list), func(r roleRule) bool { return others.has(r.Pattern) })
}

// overlap reports whether some text matches both patterns.
func overlap(a, b string) bool {
	a, b = strings.ToLower(a), strings.ToLower(b)
	startA, _, openA := strings.Cut(a, "*")
	startB, _, openB := strings.Cut(b, "*")
	switch {
	case !openA:
		return matches(b, a)
	case !openB:
		return matches(a, b)
	}
	endA, endB := a[strings.LastIndex(a, "*")+1:], b[strings.LastIndex(b, "*")+1:]
	return (strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)) &&
		(strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

func matches(pattern, command string) bool {
	matched, _ := path.Match(pattern, command) // A pattern holds only letters, digits and asterisks.
	return matched
}

// ruleWrites are the changes that the server offers. A new rule goes to the end, and a new order takes effect at once.
type ruleWrites interface {
	create(ctx context.Context, rule roleRule) (id string, err error)
	setPermission(ctx context.Context, id, permission string) error
	reorder(ctx context.Context, ids []string) error
	delete(ctx context.Context, id string) error
}

// A ruleEditor changes the rules of one role. rules follows the server, also after a failure.
type ruleEditor struct {
	server ruleWrites
	rules  roleRules
}

// change brings the role to exactly the wanted rules. The order of the steps ensures that at no moment the role may
// call a command that it may call neither before nor after.
func (e *ruleEditor) change(ctx context.Context, wanted roleRules) error {
	// A rule at the end decides only the commands that no other rule matches, and decides those as it will in the end.
	for _, rule := range wanted.without(e.rules) {
		if err := e.create(ctx, rule); err != nil {
			return err
		}
	}
	if err := e.setPermissions(ctx, wanted, deny); err != nil {
		return err
	}
	if err := e.moveToFront(ctx, wanted); err != nil {
		return err
	}
	if err := e.setPermissions(ctx, wanted, allow); err != nil {
		return err
	}
	// The last goes first, so that no deletion uncovers a later rule.
	for _, rule := range slices.Backward(e.rules.without(wanted)) {
		if err := e.delete(ctx, rule.Pattern); err != nil {
			return err
		}
	}
	for i, rule := range wanted {
		if e.rules[i].Description != rule.Description {
			if err := e.remake(ctx, wanted, i); err != nil {
				return err
			}
		}
	}
	return nil
}

// remake deletes a rule and creates it again, which is the only way to change its description.
func (e *ruleEditor) remake(ctx context.Context, wanted roleRules, at int) error {
	rule := wanted[at]
	guard := roleRule{Pattern: rule.Pattern + "*", Permission: deny, Description: guardDescription}
	for e.rules.has(guard.Pattern) {
		guard.Pattern += "*"
	}
	var steps []func() error
	if rule.Permission == deny {
		steps = append(steps,
			func() error { return e.create(ctx, guard) },
			func() error { return e.moveToFront(ctx, append(slices.Clone(wanted[:at]), guard)) })
	}
	steps = append(steps,
		func() error { return e.delete(ctx, rule.Pattern) },
		func() error { return e.create(ctx, rule) },
		func() error { return e.moveToFront(ctx, wanted) },
		func() error { return e.delete(ctx, guard.Pattern) })
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (e *ruleEditor) create(ctx context.Context, rule roleRule) (err error) {
	if rule.ID, err = e.server.create(ctx, rule); err != nil {
		return fmt.Errorf("adding the rule %q: %w", rule.Pattern, err)
	}
	e.rules = append(e.rules, rule)
	return nil
}

func (e *ruleEditor) setPermissions(ctx context.Context, wanted roleRules, permission string) error {
	for _, rule := range wanted {
		if existing := &e.rules[e.rules.index(rule.Pattern)]; rule.Permission == permission &&
			existing.Permission != permission {
			if err := e.server.setPermission(ctx, existing.ID, permission); err != nil {
				return fmt.Errorf("changing the rule %q to %s: %w", rule.Pattern, permission, err)
			}
			existing.Permission = permission
		}
	}
	return nil
}

// moveToFront puts existing rules first, in the given order. The others keep their order behind them.
func (e *ruleEditor) moveToFront(ctx context.Context, front roleRules) error {
	var ordered roleRules
	for _, rule := range front {
		ordered = append(ordered, e.rules[e.rules.index(rule.Pattern)])
	}
	if ordered = append(ordered, e.rules.without(front)...); slices.Equal(ordered, e.rules) {
		return nil
	}
	ids := make([]string, len(ordered))
	for i, rule := range ordered {
		ids[i] = rule.ID
	}
	if err := e.server.reorder(ctx, ids); err != nil {
		return fmt.Errorf("ordering the rules: %w", err)
	}
	e.rules = ordered
	return nil
}

// delete removes the rule with this pattern, if there is one.
func (e *ruleEditor) delete(ctx context.Context, pattern string) error {
	at := e.rules.index(pattern)
	if at < 0 {
		return nil
	}
	if err := e.server.delete(ctx, e.rules[at].ID); err != nil {
		return fmt.Errorf("deleting the rule %q: %w", pattern, err)
	}
	e.rules = slices.Delete(e.rules, at, at+1)
	return nil
}
