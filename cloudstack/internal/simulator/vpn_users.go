package simulator

import (
	"regexp"
	"slices"
	"strings"
)

type vpnUser struct {
	record
	owner
	name string
	// active is false until the user has been sent to a router.
	active bool
}

type vpnUserReply struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	State    string `json:"state"`
	ownerFields
}

func (u *vpnUser) reply() vpnUserReply {
	state := "Add"
	if u.active {
		state = "Active"
	}
	return vpnUserReply{u.ID, u.name, state, u.ownerFields()}
}

var (
	vpnUserName     = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9@._-]{2,63}$`)
	vpnUserPassword = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9@+=._-]{2,31}$`)
)

func (s *Server) vpnUserNamed(o owner, name string) *vpnUser {
	return first(s, func(u *vpnUser) bool { return u.owner == o && sameName(u.name, name) })
}

// pushVPNUsers sends all of the owner's users to the owner's remote access VPNs. One without a router is skipped.
func (s *Server) pushVPNUsers(o owner) {
	hasRouter := func(v *remoteAccessVPN) bool { return v.ip.vpc != nil || v.ip.network.state == networkImplemented }
	if slices.ContainsFunc(ownedRows[*remoteAccessVPN](s, o.account), hasRouter) {
		for _, u := range ownedRows[*vpnUser](s, o.account) {
			u.active = true
		}
	}
}

func addVPNUser(c *call, p struct {
	ownerParams
	Username, Password string `param:",required"`
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	switch limit := c.settingInt("remote.access.vpn.user.limit"); {
	case err != nil:
		return work{}, err
	case !vpnUserName.MatchString(p.Username):
		return work{}, invalid("Username [%s] is invalid. Username has to begin with an alphabet have 3-64 characters "+
			"including alphabets, numbers and the set '@.-_'.", p.Username)
	case !vpnUserPassword.MatchString(p.Password):
		return work{}, invalid("Password has to be 3-32 characters including alphabets, numbers and the set '@+=.-_'")
	case c.vpnUserNamed(o, p.Username) != nil:
		return work{}, invalid("VPN User with name %s is already added for account %s", p.Username, o.account)
	case int64(len(ownedRows[*vpnUser](c.Server, o.account))) >= limit:
		return work{}, failure(codeLimitExceeded, "Cannot add more than [%d] remote access VPN users to %s.",
			limit, o.account)
	}
	u := insert(c, &vpnUser{owner: o, name: p.Username})
	return work{ID: u.ID, Run: func() (reply, error) {
		c.pushVPNUsers(o)
		return one("vpnuser", u.reply()), nil
	}}, nil
}

func listVPNUsers(c *call, p struct {
	scopeParams
	ID       *vpnUser
	Username *string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(u *vpnUser) bool { return visible(u.account) && nameIs(p.Username, u.name) })
	slices.SortFunc(rows, func(a, b *vpnUser) int { return strings.Compare(fold(a.name), fold(b.name)) })
	return page(c, "vpnuser", rows, (*vpnUser).reply), nil
}

func removeVPNUser(c *call, p struct {
	ownerParams
	Username string `param:",required"`
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	u := c.vpnUserNamed(o, p.Username)
	if u == nil {
		return reply{}, invalid("Could not find VPN user=[%s]. VPN owner=[%s]", p.Username, o.account)
	}
	erase(c, u)
	c.pushVPNUsers(o)
	return success, nil
}
