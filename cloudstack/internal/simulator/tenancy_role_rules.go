package simulator

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

type roleRule struct {
	record
	role                 *role
	pattern, description string
	allows               bool
}

// denies reports whether the first rule that matches a command denies it. A command that no rule matches is left to the
// role's rank here. The server allows only some of those.
func (r *role) denies(command string) bool {
	for _, rule := range r.rules {
		if matches, _ := path.Match(strings.ToLower(rule.pattern), strings.ToLower(command)); matches {
			return !rule.allows
		}
	}
	return false
}

func (s *Server) addRoleRule(r *role, pattern string, allows bool, description string) *roleRule {
	rule := insert(s, &roleRule{role: r, pattern: pattern, allows: allows, description: description})
	r.rules = append(r.rules, rule)
	return rule
}

// rulesOfRole returns a role's rules in order. A built-in role gets its rules when they are first asked for.
func (s *Server) rulesOfRole(r *role) []*roleRule {
	switch {
	case r.custom || r.Removed || r.rules != nil:
	case r.readOnly:
		for _, pattern := range []string{"list*", "get*", "query*", "find*", "*"} {
			s.addRoleRule(r, pattern, pattern != "*", "")
		}
	case r.rank == rootAdmin:
		s.addRoleRule(r, "*", true, "")
	default:
		for _, name := range slices.Sorted(maps.Keys(s.commands)) {
			if s.commands[name].role <= r.rank {
				s.addRoleRule(r, name, true, "")
			}
		}
	}
	return r.rules
}

type roleRuleReply struct {
	ID          string `json:"id"`
	RoleID      string `json:"roleid"`
	RoleName    string `json:"rolename,omitempty"`
	Rule        string `json:"rule"`
	Permission  string `json:"permission"`
	Description string `json:"description,omitempty"`
}

func (rule *roleRule) reply() roleRuleReply {
	permission := map[bool]string{true: "allow", false: "deny"}[rule.allows]
	return roleRuleReply{rule.ID, rule.role.ID, rule.role.name, rule.pattern, permission, rule.description}
}

// checkRulesChange refuses a role that is gone or built in. action ends the sentence "Role permission cannot be".
func (r *role) checkRulesChange(action string) error {
	switch {
	case r.Removed:
		return failure(codeInvalid, "Invalid role id provided")
	case !r.custom:
		return denied("Role permission cannot be %s for Default roles", action)
	}
	return nil
}

func parsePermission(text string) (allows bool, err error) {
	if allows = strings.EqualFold(text, "allow"); !allows && !strings.EqualFold(text, "deny") {
		return false, failure(codeInvalid, "Values for permission parameter should be: allow or deny")
	}
	return allows, nil
}

var roleRulePattern = regexp.MustCompile(`^[a-zA-Z0-9*]+$`)

func createRolePermission(c *call, p struct {
	Role             *role  `param:"roleid,required"`
	Rule, Permission string `param:",required"`
	Description      string
}) (reply, error) {
	allows, err := parsePermission(p.Permission)
	switch refusal := p.Role.checkRulesChange("added"); {
	case !roleRulePattern.MatchString(p.Rule):
		return reply{}, invalid("Only API names and wildcards are allowed, invalid rule provided: %s", p.Rule)
	case err != nil:
		return reply{}, err
	case refusal != nil:
		return reply{}, refusal
	case slices.ContainsFunc(p.Role.rules, func(rule *roleRule) bool { return sameName(rule.pattern, p.Rule) }):
		return reply{}, denied("Rule already exists for the role: %s", p.Role.name)
	}
	created := c.addRoleRule(p.Role, p.Rule, allows, p.Description).reply()
	created.RoleName = ""
	return one("rolepermission", created), nil
}

func updateRolePermission(_ *call, p struct {
	Role       *role       `param:"roleid,required"`
	Order      []*roleRule `param:"ruleorder"`
	Rule       *roleRule   `param:"ruleid"`
	Permission string
}) (reply, error) {
	r := p.Role
	switch err := r.checkRulesChange("updated"); {
	case err != nil:
		return reply{}, err
	case p.Order != nil && (p.Rule != nil || p.Permission != ""):
		return reply{}, failure(codeInvalid,
			"Parameters permission and ruleid must be mutually exclusive with ruleorder")
	case p.Order != nil:
		leftOut := func(rule *roleRule) bool { return !slices.Contains(p.Order, rule) }
		if len(p.Order) != len(r.rules) || slices.ContainsFunc(r.rules, leftOut) {
			return reply{}, internal("The role's rule permissions list has changed while you were making updates, " +
				"aborted re-ordering of rules. Please try again.")
		}
		r.rules = p.Order
		return success, nil
	case p.Rule == nil || p.Rule.role != r || p.Permission == "":
		return flat(map[string]bool{"success": false}), nil
	}
	allows, err := parsePermission(p.Permission)
	if err == nil {
		p.Rule.allows = allows
	}
	return success, err
}

func deleteRolePermission(c *call, p struct {
	Rule *roleRule `param:"id,required"`
}) (reply, error) {
	if p.Rule.Removed {
		return reply{}, failure(codeInvalid, "Invalid role permission id provided")
	}
	r := p.Rule.role
	if err := r.checkRulesChange("deleted"); err != nil {
		return reply{}, err
	}
	erase(c, p.Rule)
	r.rules = slices.DeleteFunc(r.rules, func(rule *roleRule) bool { return rule == p.Rule })
	return success, nil
}

// listRolePermissions has no pages.
func listRolePermissions(c *call, p struct {
	Role *role `param:"roleid"`
}) (reply, error) {
	var rules []*roleRule
	for _, r := range narrow(c, p.Role, func(*role) bool { return true }) {
		rules = append(rules, c.rulesOfRole(r)...)
	}
	return listOf("rolepermission", len(rules), each(rules, (*roleRule).reply)), nil
}
