package simulator

import (
	"slices"
	"strings"
)

// member returns the membership of that one user or, if u is nil, of the whole account.
func (p *project) member(a *account, u *user) *projectMember {
	if at := slices.IndexFunc(p.members, func(m *projectMember) bool { return m.account == a && m.user == u }); at >= 0 {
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
		return invalid("Account name and user ID are mutually exclusive. Provide either account name to update account or user ID to update the user of the project")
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
		return invalid("Account %s doesn't belong to the project. Add it to the project first and then change the project's ownership", valueOr(p.Account, ""))
	}
	admins := in.admins()
	switch swap := valueOr(p.SwapOwner, true); {
	case swap && len(admins) > 1:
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
