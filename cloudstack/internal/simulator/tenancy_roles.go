package simulator

type roleReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	IsDefault   *bool  `json:"isdefault,omitempty"`
	IsPublic    *bool  `json:"ispublic,omitempty"`
	State       string `json:"state"`
}

// accountTypes gives the type of role behind each accounttype.
var accountTypes = map[int]string{0: "User", 1: "Admin", 2: "DomainAdmin", 3: "ResourceAdmin"}

func (r *role) accountType() int {
	for number, roleType := range accountTypes {
		if roleType == r.roleType {
			return number
		}
	}
	panic("simulator: unknown role type " + r.roleType)
}

// roleFields is what the replies about accounts, users and key pairs embed.
type roleFields struct {
	RoleID   string `json:"roleid"`
	RoleType string `json:"roletype"`
	RoleName string `json:"rolename"`
}

func (r *role) fields() roleFields { return roleFields{r.ID, r.roleType, r.name} }

func (s *Server) roleReply(r *role) roleReply {
	reply := roleReply{r.ID, r.name, r.roleType, r.description, new(!r.custom), new(!r.private), "enabled"}
	if !s.AtLeast("4.19") {
		reply.IsPublic = nil
	}
	return reply
}

func listRoles(c *call, p struct {
	ID         *role
	Name, Type *string
	Keyword    string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(r *role) bool {
		// A resource admin may do things that a domain admin may not.
		outranks := r.rank > c.caller.rank() || r.roleType == "ResourceAdmin" && c.caller.role.roleType == "DomainAdmin"
		return !outranks && (c.isRoot() || !r.private) &&
			nameIs(p.Name, r.name) && nameIs(p.Type, r.roleType) && keyword(r.name)
	})
	if p.ID != nil { // The server counts the role that it was asked for, even if it does not show it.
		return listOf("role", 1, each(rows, c.roleReply)), nil
	}
	return page(c, "role", rows, c.roleReply), nil
}
