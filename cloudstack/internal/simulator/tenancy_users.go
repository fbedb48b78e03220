package simulator

import (
	"cmp"
	"strings"
)

type userReply struct {
	ID          string `json:"id"`
	Username    string `json:"username"`
	FirstName   string `json:"firstname"`
	LastName    string `json:"lastname"`
	Email       string `json:"email,omitempty"`
	Created     string `json:"created"`
	State       string `json:"state"`
	Account     string `json:"account"`
	AccountType int    `json:"accounttype"`
	Source      string `json:"usersource"`
	roleFields
	DomainID            string `json:"domainid"`
	Domain              string `json:"domain"`
	Timezone            string `json:"timezone,omitempty"`
	APIKey              string `json:"apikey,omitempty"`
	AccountID           string `json:"accountid"`
	IsCallerChildDomain bool   `json:"iscallerchilddomain"`
	IsDefault           bool   `json:"isdefault"`
	TwoFactorEnabled    bool   `json:"is2faenabled"`
	TwoFactorMandated   bool   `json:"is2famandated"`
	APIKeyAccess        string `json:"apikeyaccess,omitempty"`
}

func (s *Server) userReply(u *user) userReply {
	a := u.account
	r := userReply{
		ID: u.ID, Username: u.name, FirstName: u.firstName, LastName: u.lastName, Email: u.email,
		Created: date(u.Created), State: enabledState(u.disabled), Source: "native", Timezone: u.timezone,
		Account: a.name, AccountID: a.ID, AccountType: a.role.accountType(), roleFields: a.role.fields(),
		DomainID: a.domain.ID, Domain: a.domain.name, IsDefault: u == s.adminKeys.user,
	}
	if pairs := s.keyPairsOf(u); pairs != nil && !s.AtLeast("4.23") {
		r.APIKey = pairs[0].apiKey
	}
	return r
}

func (s *Server) usersOf(a *account) []*user {
	return where(s, func(u *user) bool { return u.account == a })
}

func (s *Server) findUser(name string, d *domain) *user {
	return first(s, func(u *user) bool { return u.account.domain == d && sameName(unpadded(u.name), unpadded(name)) })
}

// personParams is what createAccount and createUser share.
type personParams struct {
	Username, Password, Email, FirstName, LastName string `param:",required"`
	Timezone, UserID                               string
}

func (s *Server) newUser(a *account, p personParams) *user {
	return insert(s, &user{
		record: record{ID: p.UserID}, account: a, name: p.Username, password: p.Password,
		email: p.Email, firstName: p.FirstName, lastName: p.LastName, timezone: p.Timezone,
	})
}

func createUser(c *call, p struct {
	personParams
	Account string  `param:",required"`
	Domain  *domain `param:"domainid"`
}) (reply, error) {
	d := cmp.Or(p.Domain, c.caller.domain)
	if d.Removed {
		return reply{}, internal("The domain %d does not exist; unable to create user", d.Num)
	}
	if err := c.checkDomain(d); err != nil {
		return reply{}, err
	}
	a := c.findAccount(p.Account, d)
	if a == nil {
		return reply{}, invalid("Unable to find account %s in domain id=%d to create user", p.Account, d.Num)
	}
	if c.findUser(p.Username, d) != nil {
		return reply{}, internal("The user %s already exists in domain %d", p.Username, d.Num)
	}
	return one("user", c.userReply(c.newUser(a, p.personParams))), nil
}

func updateUser(c *call, p struct {
	User                                    *user `param:"id,required"`
	Username, Password, FirstName, LastName *string
	Email, Timezone, CurrentPassword        string
	UserAPIKey, UserSecretKey               string
}) (reply, error) {
	u := p.User
	if u.Removed {
		return reply{}, invalid("Unable to find user with id: %d", u.Num)
	}
	if err := c.checkAccess(u.account); err != nil {
		return reply{}, err
	}
	for _, field := range []struct {
		label string
		value *string
	}{{"Firstname", p.FirstName}, {"Lastname", p.LastName}, {"Username", p.Username}, {"Password", p.Password}} {
		if field.value != nil && strings.TrimSpace(*field.value) == "" {
			return reply{}, invalid("%s cannot be empty.", field.label)
		}
	}
	switch {
	case p.Username != nil && cmp.Or(c.findUser(*p.Username, u.account.domain), u) != u:
		return reply{}, invalid("Username [%s] already exists in domain [id=%s,name=%s] user account [id=%s,name=%s]",
			*p.Username, u.account.domain.ID, u.account.domain.name, u.ID,
			c.findUser(*p.Username, u.account.domain).account.name)
	case p.Password != nil && !c.isAdmin() && p.CurrentPassword == "":
		return reply{}, invalid("To set a new password the current password must be provided.")
	case p.Password != nil && p.CurrentPassword != "" && p.CurrentPassword != u.password:
		return reply{}, invalid("Current password is incorrect.")
	case (p.UserAPIKey == "") != (p.UserSecretKey == ""):
		return reply{}, invalid("Please provide a userApiKey/userSecretKey pair")
	case p.UserAPIKey != "":
		if !c.AtLeast("4.23") {
			c.revokeKeys(u)
		}
		insert(c, &apiKeyPair{user: u, apiKey: p.UserAPIKey, secretKey: p.UserSecretKey})
	}
	assign(&u.name, p.Username)
	assign(&u.password, p.Password)
	assign(&u.firstName, p.FirstName)
	assign(&u.lastName, p.LastName)
	u.email, u.timezone = cmp.Or(p.Email, u.email), cmp.Or(p.Timezone, u.timezone)
	return one("user", c.userReply(u)), nil
}

func (c *call) checkMayRemove(u *user) error {
	if u.Removed {
		return invalid("The specified user doesn't exist in the system")
	}
	if u == c.adminKeys.user {
		return invalid("The user is default and can't be (re)moved")
	}
	return c.checkAccess(u.account)
}

func moveUser(c *call, p struct {
	User      *user `param:"id,required"`
	Account   string
	AccountID *account
}) (reply, error) {
	if err := c.checkMayRemove(p.User); err != nil {
		return reply{}, err
	}
	from := p.User.account.domain
	to := cmp.Or(p.AccountID, c.findAccount(p.Account, from))
	if to == nil || to.Removed {
		return reply{}, internal("no account name or account id. this should have been caught before this point")
	}
	if to.domain != from {
		return reply{},
			invalid("moving a user from an account in one domain to an account in another domain is not supported!")
	}
	if to != p.User.account { // The server makes a new row under the same ID.
		c.revokeKeys(p.User)
		p.User.account, p.User.timezone, p.User.Created = to, cmp.Or(p.User.timezone, "UTC"), c.Now()
	}
	return success, nil
}

func deleteUser(c *call, p struct {
	User *user `param:"id,required"`
}) (reply, error) {
	if err := c.checkMayRemove(p.User); err != nil {
		return reply{}, err
	}
	if p.User == c.user {
		return reply{}, invalid("The caller is requesting to delete itself. As a security measure, ACS will not "+
			"allow this operation. To delete user %s (ID: %s, Domain: %s), request to another user with permission "+
			"to execute the operation.", c.user.name, c.user.ID, c.caller.domain.ID)
	}
	c.removeUser(p.User)
	return success, nil
}

// removeUser leaves the user's memberships of projects behind.
func (s *Server) removeUser(u *user) {
	s.revokeKeys(u)
	u.Removed = true
}

func listUsers(c *call, p struct {
	ID                       *user
	Domain                   *domain `param:"domainid"`
	Account, Username, State *string
	AccountType              *int
	Keyword                  string
	ListAll, IsRecursive     bool
}) (reply, error) {
	if !c.isAdmin() {
		if !is(p.ID, c.user) {
			return reply{}, denied("Calling user is not authorized to see the user requested by id")
		}
		p.ID = c.user
	}
	visible, err := c.scope(scopeParams{ownerParams{Account: p.Account, Domain: p.Domain}, p.ListAll, p.IsRecursive},
		p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(u *user) bool {
		return visible(u.account) && nameIs(p.Username, u.name) && nameIs(p.State, enabledState(u.disabled)) &&
			equals(p.AccountType, u.account.role.accountType()) &&
			keyword(u.name, u.firstName, u.lastName, u.email, u.account.name)
	})
	return page(c, "user", rows, func(u *user) userReply {
		r := c.userReply(u)
		r.IsCallerChildDomain = u.account.domain != c.caller.domain
		if c.isRoot() {
			r.APIKeyAccess = "INHERIT"
		}
		return r
	}), nil
}
