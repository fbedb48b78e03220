package simulator

import (
	"slices"
	"strings"
)

// member returns the membership of that one user or, if u is nil, of the whole account.
func (p *project) member(a *account, u *user) *projectMember {
	at := slices.IndexFunc(p.members, func(m *projectMember) bool { return m.account == a && m.user == u })
	if at >= 0 {
		return p.members[at]
	}
	return nil
}

// isAdminRole reads a roletype parameter.
func isAdminRole(roleType string) (bool, error) {
	if !slices.Contains([]string{"", "admin", "regular"}, strings.ToLower(roleType)) {
		return false, invalid("Only Admin or Regular project role types are valid")
	}
	return strings.EqualFold(roleType, "Admin"), nil
}

// memberChangeParams is the part of updateProject that changes a role or hands the project over.
type memberChangeParams struct {
	Account   *string
	User      *user `param:"userid"`
	RoleType  string
	SwapOwner *bool
}

func (p memberChangeParams) apply(c *call, in *project) error {
	var m *projectMember
	switch {
	case p.Account != nil && p.User != nil:
		return invalid("Account name and user ID are mutually exclusive. Provide either account name to update " +
			"account or user ID to update the user of the project")
	case p.Account != nil:
		m = in.member(c.findAccount(*p.Account, in.domain), nil)
	case p.User != nil:
		m = in.member(p.User.account, p.User)
	default:
		return nil
	}
	admin, err := isAdminRole(p.RoleType)
	if err != nil {
		return err
	}
	if m == nil {
		return invalid("Account %s doesn't belong to the project. Add it to the project first and then change the "+
			"project's ownership", valueOr(p.Account, ""))
	}
	admins := in.admins()
	switch swap := valueOr(p.SwapOwner, true); {
	case swap && m == admins[0]:
	case swap && len(admins) != 1:
		return internal("Command failed due to Internal Server Error")
	case swap:
		admins[0].admin, m.admin = false, true
	case !admin && len(admins) == 1 && m.admin:
		return invalid("Cannot demote the only admin of the project")
	default:
		m.admin = admin
	}
	return nil
}

// newMemberParams is what both commands that add a member take.
type newMemberParams struct {
	Project  *project `param:"projectid,required"`
	RoleType string
}

// add leaves a member as it is. Where invitations are required it adds nobody, and still succeeds.
func (p newMemberParams) add(c *call, a *account, u *user) (reply, error) {
	admin, err := isAdminRole(p.RoleType)
	if err != nil {
		return reply{}, err
	}
	if p.Project.member(a, u) != nil || c.settingBool("project.invite.required") {
		return success, nil
	}
	if admin {
		if err := c.checkLimits(a, amounts{resourceProject: 1}); err != nil {
			return reply{}, err
		}
	}
	p.Project.members = append(p.Project.members, &projectMember{a, u, admin})
	return success, nil
}

func addAccountToProject(c *call, p struct {
	newMemberParams
	Account string
}) (reply, error) {
	if err := c.checkMayManage(p.Project); err != nil {
		return reply{}, err
	}
	a := c.findAccount(p.Account, p.Project.domain)
	if a == nil {
		return reply{}, invalid("Unable to find account name=%s in specified domain id", p.Account)
	}
	return p.add(c, a, nil)
}

func addUserToProject(c *call, p struct {
	newMemberParams
	Username string `param:",required"`
}) (reply, error) {
	if err := c.checkMayManage(p.Project); err != nil {
		return reply{}, err
	}
	u := c.findUser(p.Username, p.Project.domain)
	if u == nil {
		return reply{}, invalid("Invalid user ID provided")
	}
	if p.Project.member(u.account, nil) != nil {
		return reply{}, invalid("User belongs to account %d which is already part of the project", u.account.Num)
	}
	return p.add(c, u.account, u)
}

func (p *project) dropMember(gone *projectMember) {
	p.members = slices.DeleteFunc(p.members, func(m *projectMember) bool { return m == gone })
}

func deleteAccountFromProject(c *call, p struct {
	Project *project `param:"projectid,required"`
	Account string   `param:",required"`
}) (reply, error) {
	if err := c.checkMayManage(p.Project); err != nil {
		return reply{}, err
	}
	m := p.Project.member(c.findAccount(p.Account, p.Project.domain), nil)
	if m == nil {
		return reply{}, invalid("Account %s is not assigned to the project with specified id", p.Account)
	}
	if m.admin && len(p.Project.admins()) == 1 {
		return reply{}, invalid("Unable to delete account %s from the project with specified id as the account is "+
			"the owner of the project", p.Account)
	}
	p.Project.dropMember(m)
	return success, nil
}

// deleteUserFromProject, unlike its twin for accounts, lets the last admin go.
func deleteUserFromProject(c *call, p struct {
	Project *project `param:"projectid,required"`
	User    *user    `param:"userid,required"`
}) (work, error) {
	return work{Run: func() (reply, error) {
		if err := c.checkMayManage(p.Project); err != nil {
			return reply{}, err
		}
		if p.User.Removed {
			return reply{}, invalid("Invalid userId provided")
		}
		m := p.Project.member(p.User.account, p.User)
		if m == nil {
			return reply{}, invalid("User %s is not assigned to the project with specified id", p.User.name)
		}
		p.Project.dropMember(m)
		return success, nil
	}}, p.Project.checkOwned()
}

type memberReply struct {
	ownerFields
	AccountID   string      `json:"accountid"`
	AccountType int         `json:"accounttype"`
	UserID      string      `json:"userid,omitempty"`
	Username    string      `json:"username,omitempty"`
	Role        string      `json:"role"`
	Users       []userReply `json:"user,omitempty"`
}

func (m *projectMember) roleName() string {
	if m.admin {
		return "Admin"
	}
	return "Regular"
}

func listProjectAccounts(c *call, p struct {
	Project       *project `param:"projectid,required"`
	Account, Role *string
	User          *user `param:"userid"`
}) (reply, error) {
	if p.Project.Removed {
		return reply{}, invalid("Unable to find the project id=%d", p.Project.Num)
	}
	rows := slices.DeleteFunc(slices.Clone(p.Project.members), func(m *projectMember) bool {
		return !nameIs(p.Account, m.account.name) || !nameIs(p.Role, m.roleName()) || !is(p.User, m.user)
	})
	slices.Reverse(rows)
	return page(c, "projectaccount", rows, func(m *projectMember) memberReply {
		r := memberReply{
			ownerFields: owner{m.account}.ownerFields(), AccountID: m.account.ID,
			AccountType: m.account.role.accountType(), Role: m.roleName(),
		}
		r.ProjectID, r.Project = p.Project.ID, p.Project.name
		users := c.usersOf(m.account)
		if m.user != nil {
			r.UserID, r.Username, users = m.user.ID, m.user.name, []*user{m.user}
		}
		if c.isAdmin() {
			r.Users = each(users, c.userReply)
		}
		return r
	}), nil
}
