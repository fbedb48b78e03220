package tenancy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	roleAdmin   = "Admin"
	roleRegular = "Regular"
)

// member is a whole account in a project or, if it has a user, only that user. cloudstack-go has no struct with these
// fields.
type member struct {
	ProjectID string `json:"projectid"`
	Project   string `json:"project"`
	AccountID string `json:"accountid"`
	Account   string `json:"account"`
	UserID    string `json:"userid"`
	Username  string `json:"username"`
	Role      string `json:"role"`
}

func (m *member) isUser() bool { return m.UserID != "" || m.Username != "" }

func (m *member) kind() string {
	if m.isUser() {
		return "user"
	}
	return "account"
}

func (m *member) String() string {
	return fmt.Sprintf("%s %q", m.kind(), cmp.Or(m.Username, m.Account))
}

// resourceID is "PROJECT/account/ID" or "PROJECT/user/ID". Memberships have no ID on the server.
func (m *member) resourceID() string {
	return m.ProjectID + "/" + m.kind() + "/" + cmp.Or(m.UserID, m.AccountID)
}

// memberList is the members of one project, oldest first.
type memberList []*member

// membersOf reports a deleted project as [tf.ErrGone].
func membersOf(ctx context.Context, c *api.Client, projectID string) (memberList, error) {
	rows, err := api.ListerOf[member](kinds.ProjectMember).ListShared(ctx, c, tf.InProject(projectID))
	if kinds.ProjectMember.SaysGone(err, projectID) {
		return nil, fmt.Errorf("project %s: %w", projectID, tf.ErrGone)
	}
	slices.Reverse(rows)
	return rows, err
}

// find returns the membership of the account or user that who names, by ID if it has one, or nil.
func (r memberList) find(who *member) *member {
	for _, m := range r {
		switch {
		case m.isUser() != who.isUser():
		case who.isUser() && sameIDOrName(who.UserID, who.Username, m.UserID, m.Username),
			!who.isUser() && sameIDOrName(who.AccountID, who.Account, m.AccountID, m.Account):
			return m
		}
	}
	return nil
}

func sameIDOrName(wantID, wantName, id, name string) bool {
	return wantID == id || wantID == "" && wantName != "" && lookup.AsWritten(wantName, name) == wantName
}

func (r memberList) admins() memberList {
	return slices.DeleteFunc(slices.Clone(r), func(m *member) bool { return m.Role != roleAdmin })
}

// lockMembers makes the changes to one project's members take turns, so that none acts on a stale list.
func lockMembers(ctx context.Context, c *api.Client, projectID string) (members memberList, unlock func(), err error) {
	if unlock, err = c.Lock(ctx, "the members of project "+projectID); err != nil {
		return nil, nil, err
	}
	if members, err = membersOf(ctx, c, projectID); err != nil {
		unlock()
		return nil, nil, err
	}
	return members, unlock, nil
}

// fillNames looks up the names behind the IDs in who, since the server adds members only by name. A name is unique
// only within a domain, so it returns the domain too; "" if who has no IDs.
func fillNames(ctx context.Context, c *api.Client, who *member) (domainID string, err error) {
	switch {
	case who.UserID != "":
		u, err := users.Get(ctx, c, who.UserID)
		if err != nil {
			return "", err
		}
		who.Username, who.AccountID, who.Account = u.Username, u.Accountid, u.Account
		return u.Domainid, nil
	case who.AccountID != "":
		a, err := accounts.Get(ctx, c, who.AccountID)
		if err != nil {
			return "", err
		}
		who.Account = a.Name
		return a.Domainid, nil
	}
	return "", nil
}

// addMember adds someone who is not a member yet, and returns the membership.
func addMember(ctx context.Context, c *api.Client, projectID string, who member, role string) (*member, error) {
	domainID, err := fillNames(ctx, c, &who)
	if err != nil {
		return nil, err
	}
	project, err := projects.Get(ctx, c, projectID)
	if err != nil {
		return nil, err
	}
	if domainID != "" && domainID != project.Domainid {
		return nil, fmt.Errorf("the %s is not in the project's domain %q. Members must be in exactly that domain", &who,
			project.Domain)
	}
	var members memberList
	err = api.FinishOrUndo(ctx, func(ctx context.Context) (err error) { // Only the list gives the membership's ID.
		if err := c.Exec(ctx, addRequest(projectID, &who, role)); err != nil {
			return err
		}
		members, err = membersOf(ctx, c, projectID)
		return err
	}, nil)
	if err != nil {
		return nil, err
	}
	if added := members.find(&who); added != nil {
		return added, nil
	}
	return nil, fmt.Errorf("the %s was invited, not added: the server's project.invite.required is on. "+
		"Once the invitation is accepted, import the membership", &who)
}

func addRequest(projectID string, who *member, role string) api.Request {
	if who.isUser() {
		p := api.SDK.Project.NewAddUserToProjectParams(projectID, who.Username)
		p.SetRoletype(role)
		return api.Build(api.SDK.Project.AddUserToProject, p)
	}
	p := api.SDK.Project.NewAddAccountToProjectParams(projectID)
	p.SetAccount(who.Account)
	p.SetRoletype(role)
	return api.Build(api.SDK.Project.AddAccountToProject, p)
}

func setRole(ctx context.Context, c *api.Client, m *member, role string) error {
	if m.Role == role {
		return nil
	}
	p := api.SDK.Project.NewUpdateProjectParams(m.ProjectID)
	p.SetRoletype(role)
	p.SetSwapowner(false) // The default would hand the project over to this member.
	if m.isUser() {
		p.SetUserid(m.UserID)
	} else {
		p.SetAccount(m.Account)
	}
	return c.Exec(ctx, api.Build(api.SDK.Project.UpdateProject, p))
}

func removeRequest(m *member) api.Request {
	if m.isUser() {
		return api.Build(api.SDK.Project.DeleteUserFromProject,
			api.SDK.Project.NewDeleteUserFromProjectParams(m.ProjectID, m.UserID))
	}
	return api.Build(api.SDK.Project.DeleteAccountFromProject,
		api.SDK.Project.NewDeleteAccountFromProjectParams(m.Account, m.ProjectID))
}
