package simulator

import "cmp"

var roleFamily = family{commands: []command{
	syncCommand("createRole", rootAdmin, createRole),
	syncCommand("updateRole", rootAdmin, updateRole),
	syncCommand("deleteRole", rootAdmin, deleteRole),
	syncCommand("createRolePermission", rootAdmin, createRolePermission),
	syncCommand("updateRolePermission", rootAdmin, updateRolePermission),
	syncCommand("deleteRolePermission", rootAdmin, deleteRolePermission),
	syncCommand("listRolePermissions", rootAdmin, listRolePermissions),
}}

var roleRanks = map[string]rank{
	"User": anyone, "DomainAdmin": domainAdmin, "ResourceAdmin": domainAdmin, "Admin": rootAdmin,
}

func checkRoleType(name string) error {
	if _, known := roleRanks[name]; name != "" && !known {
		return failure(codeInternal, "Illegal RoleType name provided")
	}
	return nil
}

// checkRoleName is the database's unique key on a role's name and type.
func (s *Server) checkRoleName(r *role, name, roleType string) error {
	if first(s, func(o *role) bool { return o != r && sameName(o.name, name) && o.roleType == roleType }) != nil {
		return failure(codeInternal, "Entity already exists")
	}
	return nil
}

func (s *Server) isUsed(r *role) bool {
	return first(s, func(a *account) bool { return a.role == r }) != nil
}

func createRole(c *call, p struct {
	Name              string `param:",required"`
	Type, Description string
	Original          *role `param:"roleid"`
	IsPublic          *bool `param:",added=4.19"`
}) (reply, error) {
	switch err := checkRoleType(p.Type); {
	case err != nil:
		return reply{}, err
	case p.Type == "" && p.Original == nil:
		return reply{}, failure(codeInvalid, "Neither role type nor role ID is provided")
	case p.Type != "" && p.Original != nil:
		return reply{}, failure(codeInvalid, "Both role type and role ID should not be specified")
	case p.Original != nil && p.Original.Removed:
		return reply{}, failure(codeInvalid, "Invalid role id provided")
	case p.Original != nil:
		p.Type = p.Original.roleType
	}
	if err := c.checkRoleName(nil, p.Name, p.Type); err != nil {
		return reply{}, err
	}
	r := insert(c, &role{
		name: p.Name, description: p.Description, roleType: p.Type, rank: roleRanks[p.Type], custom: true,
		private: !valueOr(p.IsPublic, true),
	})
	if p.Original != nil {
		for _, rule := range c.rulesOfRole(p.Original) {
			c.addRoleRule(r, rule.pattern, rule.allows, rule.description)
		}
	}
	return one("role", c.changedRoleReply(r)), nil
}

func (s *Server) changedRoleReply(r *role) roleReply {
	changed := s.roleReply(r)
	changed.IsDefault = nil
	return changed
}

func updateRole(c *call, p struct {
	Role                    *role `param:"id,required"`
	Name, Type, Description string
	IsPublic                *bool `param:",added=4.19"`
}) (reply, error) {
	r := p.Role
	switch err := checkRoleType(p.Type); {
	case r.Removed:
		return reply{}, failure(codeInvalid, "Invalid role id provided")
	case err != nil:
		return reply{}, err
	case !r.custom && (p.IsPublic == nil || p.Name+p.Type+p.Description != ""):
		return reply{}, denied("Default roles cannot be updated (with the exception of making it private/public).")
	case p.Type != "" && c.isUsed(r):
		return reply{}, denied("Found accounts that have role in use, won't allow to change role type")
	}
	name, roleType := cmp.Or(p.Name, r.name), cmp.Or(p.Type, r.roleType)
	if err := c.checkRoleName(r, name, roleType); err != nil {
		return reply{}, err
	}
	r.name, r.roleType, r.rank = name, roleType, roleRanks[roleType]
	r.description = cmp.Or(p.Description, r.description)
	r.private = !valueOr(p.IsPublic, !r.private)
	return one("role", c.changedRoleReply(r)), nil
}

func deleteRole(c *call, p struct {
	Role *role `param:"id,required"`
}) (reply, error) {
	switch r := p.Role; {
	case r.Removed:
		return reply{}, failure(codeInvalid, "Cannot find the role with provided id")
	case !r.custom:
		return reply{}, denied("Default roles cannot be deleted")
	case c.isUsed(r):
		return reply{}, denied("Found accounts that have role in use, won't allow to delete role")
	}
	for _, rule := range p.Role.rules {
		erase(c, rule)
	}
	p.Role.Removed, p.Role.rules = true, nil
	return success, nil
}
