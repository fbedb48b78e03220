package simulator

import (
	"cmp"
	"fmt"
)

type keysReply struct {
	APIKey    string `json:"apikey,omitempty"`
	SecretKey string `json:"secretkey,omitempty"`
	Access    bool   `json:"apikeyaccess,omitempty"`
}

type keyPairReply struct {
	keysReply
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	UserID      string `json:"userid"`
	Username    string `json:"username"`
	Created     string `json:"created"`
	AccountType string `json:"accounttype"`
	AccountID   string `json:"accountid"`
	AccountName string `json:"accountname"`
	roleFields
	DomainID   string `json:"domainid"`
	Domain     string `json:"domain"`
	DomainPath string `json:"domainpath"`
	State      string `json:"state"`
}

func (k *apiKeyPair) reply() keyPairReply {
	u, a := k.user, k.user.account
	accountType := [...]string{"NORMAL", "ADMIN", "DOMAIN_ADMIN", "RESOURCE_DOMAIN_ADMIN"}[a.role.accountType()]
	return keyPairReply{
		keysReply{APIKey: k.apiKey, SecretKey: k.secretKey}, k.ID,
		cmp.Or(k.name, fmt.Sprintf("%d - API key pair", u.Num)), k.description, u.ID, u.name,
		date(k.Created), accountType, a.ID, a.name, a.role.fields(),
		a.domain.ID, a.domain.name, a.domain.path(), "ENABLED",
	}
}

func (s *Server) keyPairsOf(u *user) []*apiKeyPair {
	return where(s, func(k *apiKeyPair) bool { return k.user == u })
}

func (s *Server) revokeKeys(u *user) {
	for _, k := range s.keyPairsOf(u) {
		k.Removed = true
	}
}

func (c *call) checkKeyHolder(u *user) error {
	if u.Removed {
		return invalid("Unable to find user by id")
	}
	return c.checkAccess(u.account)
}

// replaceUserKeys is registerUserKeys before 4.23, where a user has one pair.
func replaceUserKeys(c *call, p struct {
	User *user `param:"id,required"`
}) (reply, error) {
	if err := c.checkKeyHolder(p.User); err != nil {
		return reply{}, err
	}
	c.revokeKeys(p.User)
	k := c.newAPIKeyPair(p.User)
	return one("userkeys", keysReply{APIKey: k.apiKey, SecretKey: k.secretKey}), nil
}

// addUserKeys is registerUserKeys from 4.23 on, where older pairs keep working.
func addUserKeys(c *call, p struct {
	User        *user `param:"id,required"`
	Name        string
	Description string `param:",max=1024"`
}) (reply, error) {
	if err := c.checkKeyHolder(p.User); err != nil {
		return reply{}, err
	}
	k := c.newAPIKeyPair(p.User)
	k.name, k.description = p.Name, p.Description
	return one("userkeys", k.reply()), nil
}

func getUserKeys(c *call, p struct {
	User *user `param:"id,required"`
}) (reply, error) {
	if err := c.checkKeyHolder(p.User); err != nil {
		return reply{}, err
	}
	r := keysReply{Access: true}
	for _, k := range c.keyPairsOf(p.User) {
		r.APIKey, r.SecretKey = k.apiKey, k.secretKey
	}
	return one("userkeys", r), nil
}

func listUserKeys(c *call, p struct {
	Pair    *apiKeyPair `param:"keypairid"`
	User    *user       `param:"userid"`
	ListAll bool
}) (reply, error) {
	holder := cmp.Or(p.User, c.user)
	if p.Pair != nil {
		if p.Pair.Removed {
			return reply{}, invalid("Could not complete request.")
		}
		holder = p.Pair.user
	}
	if holder.Removed {
		return reply{}, internal("Unable to find user with ID [%d].", holder.Num)
	}
	if err := c.checkKeyHolder(holder); err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.Pair, func(k *apiKeyPair) bool {
		return k.user == holder || p.ListAll && p.User == nil && c.isAdmin() && c.canAccess(k.user.account)
	})
	return page(c, "userapikey", rows, (*apiKeyPair).reply), nil
}

func deleteUserKeys(c *call, p struct {
	Pair *apiKeyPair `param:"keypairid,required"`
}) (reply, error) {
	if p.Pair.Removed {
		return reply{}, invalid("No keypair found with the ID [%d].", p.Pair.Num)
	}
	if err := c.checkKeyHolder(p.Pair.user); err != nil {
		return reply{}, err
	}
	p.Pair.Removed = true
	return success, nil
}
