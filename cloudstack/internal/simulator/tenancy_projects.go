package simulator

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type projectOwnerReply struct {
	Account string `json:"account"`
	User    string `json:"user,omitempty"`
	UserID  string `json:"userid,omitempty"`
}

type projectReply struct {
	ID          string              `json:"id"`
	Name        string              `json:"name"`
	DisplayText string              `json:"displaytext"`
	DomainID    string              `json:"domainid"`
	Domain      string              `json:"domain"`
	Owners      []projectOwnerReply `json:"owner"`
	AccountName string              `json:"projectaccountname"`
	State       string              `json:"state"`
	Tags        []tagReply          `json:"tags"`
	Stopped     int64               `json:"vmstopped"`
	Running     int64               `json:"vmrunning"`
	Created     string              `json:"created"`
}

func (p *project) ownerAccount() *account { return p.account }

func (p *project) admins() []*projectMember {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *projectMember) bool { return !m.admin })
}

func (s *Server) projectReply(p *project) withQuotas[projectReply] {
	owners := each(p.admins(), func(m *projectMember) projectOwnerReply {
		if m.user != nil {
			return projectOwnerReply{m.account.name, m.user.name, m.user.ID}
		}
		return projectOwnerReply{Account: m.account.name}
	})
	return withQuotas[projectReply]{projectReply{
		ID: p.ID, Name: p.name, DisplayText: p.displayText, DomainID: p.domain.ID, Domain: p.domain.name,
		Owners: owners, AccountName: p.account.name, State: "Active", Tags: tagReplies("Project", p),
		Created: date(p.Created),
		Stopped: s.instancesIn(instanceStopped, p.account), Running: s.instancesIn(instanceRunning, p.account),
	}, s.accountQuotas(p.account)}
}

func (s *Server) projectsManagedBy(a *account) []*project {
	return where(s, func(p *project) bool {
		return slices.ContainsFunc(p.members, func(m *projectMember) bool { return m.admin && m.account == a })
	})
}

// checkProjectName also checks the name of the account that a new project gets.
func (s *Server) checkProjectName(name string, d *domain) error {
	const maxAccountName = 100
	switch own := projectAccountName(name, d); {
	case first(s, func(p *project) bool { return p.domain == d && sameName(p.name, name) }) != nil:
		return invalid("Project with name %s already exists in domain id=%d", name, d.Num)
	case first(s, func(p *project) bool { return sameName(p.account.name, own) }) != nil:
		return invalid("The specified account: %s already exists", own)
	case utf8.RuneCountInString(own) > maxAccountName:
		return internal("Unable to persist on DB, due to: Data truncation: Data too long for column 'account_name' " +
			"at row 1")
	}
	return nil
}

// checkOwned is the first phase of a job on a project. It crashes on one that has lost its last admin.
func (p *project) checkOwned() error {
	if !p.Removed && len(p.admins()) == 0 {
		return failure(codeInternal, `Cannot invoke "com.cloud.user.Account.getId()" because the return value of `+
			`"com.cloud.projects.ProjectService.getProjectOwner(long)" is null`)
	}
	return liveOwner("project", p)
}

// checkMayManage admits the project's own admins and those of its domain.
func (c *call) checkMayManage(p *project) error {
	if err := liveOwner("project", p); err != nil {
		return err
	}
	if m := p.memberFor(c.user); m != nil && m.admin || c.isAdmin() && c.caller.domain.contains(p.domain) {
		return nil
	}
	return denied("%s does not have permission to operate with resource", c.caller)
}

func createProject(c *call, p struct {
	Name        string `param:",required"`
	DisplayText string
	Account     *string
	Domain      *domain `param:"domainid"`
	AccountID   *account
	User        *user `param:"userid"`
}) (work, error) {
	switch {
	case !c.isAdmin() && !c.settingBool("allow.user.create.projects"):
		return work{}, denied("Regular user is not permitted to create a project")
	case p.Account != nil && p.Domain == nil:
		return work{}, invalid("Account name and domain id must be specified together")
	case p.User != nil && (p.AccountID == nil || p.Domain == nil):
		return work{}, invalid("Domain ID and account ID must be provided with User ID")
	case p.User != nil && (p.User.Removed || p.User.account != p.AccountID):
		return work{}, invalid("Invalid user ID provided")
	}
	name, d := valueOr(p.Account, c.caller.name), cmp.Or(p.Domain, c.caller.domain)
	a := c.findAccount(name, d)
	if a == nil {
		return work{}, invalid("Unable to find account %s in domain %s", name, d)
	}
	if !c.isAdmin() && a != c.caller {
		return work{}, denied("Can't create/list resources for account %s in domain %d, permission denied", name, d.Num)
	}
	if err := cmp.Or(c.checkAccess(a), c.checkProjectName(p.Name, d),
		c.checkLimits(a, amounts{resourceProject: 1})); err != nil {
		return work{}, err
	}
	made := c.newProject(p.Name, d)
	made.displayText = cmp.Or(p.DisplayText, p.Name)
	made.members = []*projectMember{{account: a, user: p.User, admin: true}}
	return work{ID: made.ID, Run: func() (reply, error) { return one("project", c.projectReply(made)), nil }}, nil
}

func updateProject(c *call, p struct {
	Project     *project `param:"id,required"`
	Name        *string  `param:",added=4.19"`
	DisplayText *string
	memberChangeParams
}) (work, error) {
	return work{Run: func() (reply, error) {
		if err := c.checkMayManage(p.Project); err != nil {
			return reply{}, err
		}
		if err := p.apply(c, p.Project); err != nil {
			return reply{}, err
		}
		// The new name may be taken, and the project's own account keeps the old one.
		assign(&p.Project.name, p.Name)
		assign(&p.Project.displayText, p.DisplayText)
		return one("project", c.projectReply(p.Project)), nil
	}}, p.Project.checkOwned()
}

func deleteProject(c *call, p struct {
	Project *project `param:"id,required"`
	Cleanup bool
}) (work, error) {
	if err := p.Project.checkOwned(); err != nil {
		return work{}, err
	}
	if !c.isAdmin() && p.Project.memberFor(c.user) == nil {
		return work{}, failure(engine.CodeForbiddenCommand,
			"The API [deleteProject] does not exist or is not available for "+
				"this account/user in project [%s].", p.Project.ID)
	}
	return work{Run: func() (reply, error) {
		if err := c.checkMayManage(p.Project); err != nil {
			return reply{}, err
		}
		if kinds := c.ownedBy(p.Project.account); len(kinds) > 0 && !p.Cleanup {
			return reply{},
				internal("Can't delete the project yet because it has %s to clean up.", strings.Join(kinds, ", "))
		}
		c.removeAccount(p.Project.account)
		return success, nil
	}}, nil
}

func listProjects(c *call, p struct {
	ID                         *project
	Domain                     *domain `param:"domainid"`
	Account, Name, DisplayText *string
	Keyword                    string
	ListAll, IsRecursive       bool
	Tags                       paramMap
}) (reply, error) {
	visible := func(row *project) bool { return row.memberFor(c.user) != nil }
	if p.Domain != nil {
		if p.Domain.Removed {
			return reply{}, invalid("Domain id=%d doesn't exist in the system", p.Domain.Num)
		}
		if err := c.checkDomain(p.Domain); err != nil {
			return reply{}, err
		}
	}
	switch {
	case !c.isAdmin():
	case p.Domain != nil && p.Account != nil:
		a := c.findAccount(*p.Account, p.Domain)
		if a == nil {
			return reply{}, invalid("Unable to find account %s in domain %d", *p.Account, p.Domain.Num)
		}
		visible = func(row *project) bool {
			return slices.ContainsFunc(row.members, func(m *projectMember) bool { return m.account == a })
		}
	case p.Domain != nil:
		visible = func(row *project) bool {
			return row.domain == p.Domain || p.IsRecursive && p.Domain.contains(row.domain)
		}
	case p.ListAll:
		visible = func(row *project) bool { return c.caller.domain.contains(row.domain) }
	}
	// The server compares a domain admin's path whole, where it means a prefix, so subdomains never match.
	ownDomainOnly := c.isAdmin() && !c.isRoot() && (p.Domain != nil || p.ListAll)
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(row *project) bool {
		return visible(row) && (!ownDomainOnly || row.domain == c.caller.domain) && nameIs(p.Name, row.name) &&
			nameIs(p.DisplayText, row.displayText) && keyword(row.name, row.displayText) && row.hasAnyTag(p.Tags)
	})
	slices.Reverse(rows)
	return page(c, "project", rows, c.projectReply), nil
}
