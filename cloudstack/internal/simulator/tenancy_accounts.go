package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

type accountReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	AccountType int    `json:"accounttype"`
	roleFields
	DomainID      string             `json:"domainid"`
	Domain        string             `json:"domain"`
	DomainPath    string             `json:"domainpath"`
	Stopped       *int64             `json:"vmstopped,omitempty"`
	Running       *int64             `json:"vmrunning,omitempty"`
	State         string             `json:"state"`
	Created       string             `json:"created,omitempty"`
	Users         []userReply        `json:"user"`
	NetworkDomain string             `json:"networkdomain,omitempty"`
	Details       map[string]string  `json:"accountdetails,omitempty"`
	IsDefault     bool               `json:"isdefault"`
	Groups        []string           `json:"groups"`
	APIKeyAccess  string             `json:"apikeyaccess,omitempty"`
	Tagged        []taggedQuotaReply `json:"taggedresources,omitempty"`
}

func enabledState(disabled bool) string {
	if disabled {
		return "disabled"
	}
	return "enabled"
}

func (c *call) accountReply(a *account) withQuotas[accountReply] {
	r := accountReply{
		ID: a.ID, Name: a.name, AccountType: a.role.accountType(), roleFields: a.role.fields(),
		DomainID: a.domain.ID, Domain: a.domain.name, DomainPath: a.domain.path(),
		State: enabledState(a.disabled), Created: date(a.Created), Users: each(c.usersOf(a), c.userReply),
		NetworkDomain: a.networkDomain, Details: a.details, IsDefault: a == c.admin, Groups: []string{},
		Stopped: new(c.instancesIn(instanceStopped, a)), Running: new(c.instancesIn(instanceRunning, a)),
	}
	if a == c.admin {
		r.Created = "" // The installation makes this account without a date.
	}
	if c.isRoot() {
		r.APIKeyAccess = "INHERIT"
	}
	return withQuotas[accountReply]{r, c.accountQuotas(a)}
}

// checkMayGrant keeps a caller from making an account that outranks their own.
func (c *call) checkMayGrant(r *role, d *domain) error {
	switch {
	case r.Removed:
		return invalid("Unable to find role with id %d", r.Num)
	case r.rank == rootAdmin && d != c.root:
		return invalid("Invalid account type ADMIN given for an account in domain %s; unable to create user of admin "+
			"role type in non-ROOT domain.", d)
	case r.rank > c.caller.rank():
		return denied("User of Account %s can not create an account with access to more privileges they have themself.",
			c.caller)
	}
	return nil
}

func createAccount(c *call, p struct {
	personParams
	Account, NetworkDomain, AccountID string
	Domain                            *domain `param:"domainid"`
	Role                              *role   `param:"roleid"`
	AccountType                       *int
	AccountDetails                    paramMap
}) (reply, error) {
	d, name := cmp.Or(p.Domain, c.root), cmp.Or(p.Account, p.Username)
	r := cmp.Or(p.Role, first(c, func(r *role) bool { return r.roleType == accountTypes[valueOr(p.AccountType, -1)] }))
	if r == nil {
		return reply{}, failure(codeInvalid, "Neither account type and role ID are not provided")
	}
	if d.Removed {
		return reply{}, invalid("The domain %d does not exist; unable to create account", d.Num)
	}
	if err := cmp.Or(c.checkDomain(d), checkTenantNetworkDomain(p.NetworkDomain), c.checkMayGrant(r, d)); err != nil {
		return reply{}, err
	}
	if c.findUser(p.Username, d) != nil {
		return reply{}, invalid("The user %s already exists in domain %s", p.Username, d)
	}
	if c.findAccount(name, d) != nil {
		return reply{}, invalid("The specified account: %s already exists", name)
	}
	a := insert(c, &account{
		record: record{ID: p.AccountID}, name: name, domain: d, role: r,
		networkDomain: p.NetworkDomain, details: p.AccountDetails.Merged(),
	})
	c.newUser(a, p.personParams)
	return one("account", c.accountReply(a)), nil
}

func updateAccount(c *call, p struct {
	ID                     *account
	Account                string
	Domain                 *domain `param:"domainid"`
	Role                   *role   `param:"roleid"`
	NewName, NetworkDomain *string
	AccountDetails         paramMap
}) (reply, error) {
	a := cmp.Or(p.ID, c.findAccount(p.Account, p.Domain))
	if a != nil && a.Removed {
		return reply{}, invalid("Both accountName and domainId are required for finding active account in the system")
	}
	if a == nil || a.project != nil {
		return reply{}, invalid("Unable to find account by accountId: null OR by name: %s in domain null", p.Account)
	}
	if err := cmp.Or(c.checkAccess(a), checkTenantNetworkDomain(valueOr(p.NetworkDomain, "")),
		c.checkMayGrant(cmp.Or(p.Role, a.role), a.domain)); err != nil {
		return reply{}, err
	}
	switch {
	case p.NewName == nil && p.NetworkDomain == nil && p.Role == nil:
		return reply{},
			internal("Unable to update account %s by accountId: %d OR by name: null in domain null", a, a.Num)
	case p.NewName == nil:
	case *p.NewName == "" && p.Domain == nil:
		return reply{}, failure(codeInternal, `Cannot invoke "java.lang.Long.longValue()" because "domainId" is null`)
	case *p.NewName == "":
		return reply{}, invalid("The new account name for account '%s' within domain '%s' is empty string. Account "+
			"will be not renamed.", a, p.Domain)
	// The name is sought in the domain that was sent, so without one it is never taken.
	case cmp.Or(c.findAccount(*p.NewName, p.Domain), a) != a:
		return reply{},
			invalid("The account with the proposed name '%s' exists in the domain '%s' with existing account %s",
				*p.NewName, p.Domain, c.findAccount(*p.NewName, p.Domain))
	}
	assign(&a.name, p.NewName)
	assign(&a.networkDomain, p.NetworkDomain)
	a.role = cmp.Or(p.Role, a.role)
	details := map[string]string{}
	maps.Copy(details, a.details)
	maps.Copy(details, p.AccountDetails.Merged())
	a.details = details
	r := c.accountReply(a)
	r.fields.APIKeyAccess = ""
	return one("account", r), nil
}

func deleteAccount(c *call, p struct {
	Account *account `param:"id,required"`
}) (reply, error) {
	a := p.Account
	switch {
	case a.Removed:
		return success, nil
	case a.project != nil:
		return reply{}, invalid("The specified account does not exist in the system")
	case a == c.admin:
		return reply{}, invalid("The account is default and can't be removed")
	case a == c.caller:
		return reply{}, invalid("Deletion of your own account is not allowed. To delete account %s, request to "+
			"another user with permissions to perform the operation.", a)
	}
	if err := c.checkAccess(a); err != nil {
		return reply{}, err
	}
	if managed := c.projectsManagedBy(a); managed != nil {
		return reply{}, invalid("Unable to delete account [%d], because it manages the following project(s): [%s]. "+
			"Please, remove the account from these projects or demote it to a regular project role first.",
			a.Num, joined(managed, func(p *project) string { return strconv.FormatInt(p.Num, 10) }))
	}
	c.removeAccount(a)
	return success, nil
}

// removeAccount deletes an account, or a project by way of its account, with all that it owns.
func (s *Server) removeAccount(a *account) {
	s.cleanUp(a)
	for _, u := range s.usersOf(a) {
		s.removeUser(u)
	}
	for _, p := range all[*project](s) {
		p.members = slices.DeleteFunc(p.members, func(m *projectMember) bool { return m.account == a })
	}
	if a.project != nil {
		a.project.Removed = true
	}
	a.Removed = true
}

func listAccounts(c *call, p struct {
	ID                   *account
	Domain               *domain `param:"domainid"`
	Name, State          *string
	AccountType          *int
	Keyword              string
	ListAll, IsRecursive bool
	Details              []string
}) (reply, error) {
	if p.ID != nil {
		if err := liveOwner("account", p.ID); err != nil {
			return reply{}, err
		}
		if err := c.checkAccess(p.ID); err != nil {
			return reply{}, err
		}
	}
	if p.Domain != nil && p.Domain.Removed {
		return reply{}, invalid("Domain id=%d doesn't exist", p.Domain.Num)
	}
	visible, err := c.scope(scopeParams{ownerParams{Domain: p.Domain}, p.ListAll, p.IsRecursive || p.ListAll},
		p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(a *account) bool {
		return a.project == nil && visible(a) && nameIs(p.Name, a.name) && nameIs(p.State, enabledState(a.disabled)) &&
			equals(p.AccountType, a.role.accountType()) && keyword(a.name)
	})
	return page(c, "account", rows, func(a *account) withQuotas[accountReply] {
		r := c.accountReply(a)
		if wantsQuotas(p.Details) {
			r.fields.Tagged = c.taggedQuotas(limitOwner{a, a.domain})
		} else {
			r.quotas, r.fields.Stopped, r.fields.Running = noQuotas, nil, nil
		}
		return r
	}), nil
}
