package simulator

// An owner is what an owned resource embeds. For a project's resource, account is the project's own account.
type owner struct{ account *account }

func (o *owner) ownerAccount() *account { return o.account }

// ownerFields is what a reply embeds. Blank DomainPath where the command does not send it.
type ownerFields struct {
	Account    string `json:"account,omitempty"`
	ProjectID  string `json:"projectid,omitempty"`
	Project    string `json:"project,omitempty"`
	DomainID   string `json:"domainid,omitempty"`
	Domain     string `json:"domain,omitempty"`
	DomainPath string `json:"domainpath,omitempty"`
}

func (o owner) ownerFields() ownerFields {
	d := o.account.domain
	fields := ownerFields{DomainID: d.ID, Domain: d.name, DomainPath: d.path()}
	if p := o.account.project; p != nil {
		fields.ProjectID, fields.Project = p.ID, p.name
	} else {
		fields.Account = o.account.name
	}
	return fields
}

func (c *call) isRoot() bool { return c.caller.rank() == rootAdmin }

// isAdmin is true for root and domain admins.
func (c *call) isAdmin() bool { return c.caller.rank() >= domainAdmin }

// canAccess reports whether the caller may use what the account owns.
func (c *call) canAccess(a *account) bool {
	switch {
	case c.isRoot(), a == c.caller, a.project != nil && a.project.memberFor(c.user) != nil:
		return true
	default:
		return c.isAdmin() && c.caller.domain.contains(a.domain)
	}
}

func (c *call) checkAccess(a *account) error {
	if !c.canAccess(a) {
		return denied("%s does not have permission to operate with resource", c.caller)
	}
	return nil
}

// checkDomain lets an admin into their own tree, and a user into their own domain.
func (c *call) checkDomain(d *domain) error {
	if c.isRoot() || d == c.caller.domain || c.isAdmin() && c.caller.domain.contains(d) {
		return nil
	}
	return denied("%s does not have permission to operate within domain id=%s", c.caller, d.ID)
}

// ownerParams is what the parameters of a create command embed.
type ownerParams struct {
	Account *string
	Domain  *domain  `param:"domainid"`
	Project *project `param:"projectid"`
}

// resolveOwner returns the owner that the parameters name, by default the caller.
func (c *call) resolveOwner(p ownerParams) (owner, error) {
	switch {
	case p.Account != nil && p.Project != nil:
		return owner{}, invalid("Account and projectId can't be specified together")
	case p.Project != nil && p.Project.Removed:
		return owner{}, invalid("Unable to find project by id %d", p.Project.Num)
	case p.Project != nil:
		return owner{p.Project.account}, c.checkAccess(p.Project.account)
	case p.Account == nil:
		return owner{c.caller}, nil
	case p.Domain == nil:
		return owner{}, invalid("Account must be specified with domainId parameter")
	}
	a := c.findAccount(*p.Account, p.Domain)
	if a == nil {
		return owner{}, invalid("Unable to find account by name %s in domain with specified id", *p.Account)
	}
	return owner{a}, c.checkAccess(a)
}

// scopeParams is what the parameters of a list of owned resources embed.
type scopeParams struct {
	ownerParams
	ListAll, IsRecursive bool
}

// scope returns the test for whose resources a list shows. byID tells whether the id parameter was sent.
func (c *call) scope(p scopeParams, byID bool) (func(*account) bool, error) {
	within := c.caller.domain
	if p.Domain != nil {
		if p.Domain.Removed {
			return nil, invalid("Unable to find domain by id %d", p.Domain.Num)
		}
		if err := c.checkDomain(p.Domain); err != nil {
			return nil, err
		}
		within = p.Domain
	}
	inDomain := func(a *account) bool {
		return a.domain == within || (p.Domain == nil || p.IsRecursive) && within.contains(a.domain)
	}
	switch {
	case p.Project != nil && p.Project.Num == -1 && p.Account == nil:
		return func(a *account) bool {
			if c.isRoot() {
				return inDomain(a) && (p.ListAll || a.project != nil)
			}
			return a.project != nil && a.project.memberFor(c.user) != nil || p.ListAll && a == c.caller
		}, nil
	case p.Project == nil && valueOr(p.Account, "") == "system" && c.isRoot() && within == c.root:
		return func(a *account) bool { return a == c.systemAccount() }, nil
	case p.Project != nil || p.Account != nil:
		if p.Project == nil && c.findAccount(*p.Account, within) == nil {
			return nil, invalid("could not find account %s in domain %s", *p.Account, within.ID)
		}
		p.Domain = within
		named, err := c.resolveOwner(p.ownerParams)
		return func(a *account) bool { return a == named.account }, err
	case !c.isAdmin(), p.Domain == nil && !p.ListAll && !byID:
		return func(a *account) bool { return a == c.caller }, nil
	}
	return func(a *account) bool { return inDomain(a) && (byID || a.project == nil) }, nil
}
