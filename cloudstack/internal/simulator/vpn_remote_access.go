package simulator

import (
	"crypto/rand"
	"net/netip"
	"regexp"
	"slices"
	"strings"
)

var remoteAccessFamily = family{
	commands: []command{
		asyncCommand("createRemoteAccessVpn", anyone, createRemoteAccessVPN),
		syncCommand("listRemoteAccessVpns", anyone, listRemoteAccessVPNs),
		jobCommand("deleteRemoteAccessVpn", anyone, deleteRemoteAccessVPN),

		asyncCommand("addVpnUser", anyone, addVPNUser),
		syncCommand("listVpnUsers", anyone, listVPNUsers),
		jobCommand("removeVpnUser", anyone, removeVPNUser),
	},
	settings: []setting{
		{name: "remote.access.vpn.client.iprange", value: "10.1.2.1-10.1.2.8"},
		{name: "remote.access.vpn.user.limit", value: "8"},
	},
	cleanUp: eraseOwned[*vpnUser],
}

type remoteAccessVPN struct {
	record
	owner
	ip *publicIP
	// clients is the range that was asked for, less its first address, which the router takes.
	clients, key string
	// running is false until the router has it. No list shows it until then.
	running bool
}

func (s *Server) remoteAccessOn(ip *publicIP) *remoteAccessVPN {
	return first(s, func(v *remoteAccessVPN) bool { return v.ip == ip })
}

func (s *Server) eraseRemoteAccess(ip *publicIP) {
	if v := s.remoteAccessOn(ip); v != nil {
		erase(s, v)
	}
}

type remoteAccessReply struct {
	ID         string `json:"id"`
	PublicIPID string `json:"publicipid"`
	PublicIP   string `json:"publicip"`
	IPRange    string `json:"iprange"`
	Key        string `json:"presharedkey"`
	State      string `json:"state"`
	Display    bool   `json:"fordisplay,omitempty"`
	ownerFields
}

func (c *call) remoteAccessReply(v *remoteAccessVPN) remoteAccessReply {
	return remoteAccessReply{
		v.ID, v.ip.ID, v.ip.address.String(), v.clients, v.key, "Running", c.isRoot(), v.ownerFields(),
	}
}

// createRemoteAccessVPN takes over a VPN of the address that never started, with its old range.
func createRemoteAccessVPN(c *call, p struct {
	IP      *publicIP `param:"publicipid,required"`
	IPRange *string
}) (work, error) {
	ip := p.IP
	if !ip.ready() {
		return work{}, invalid("The Ip address is not ready to be used yet: %s", ip.address)
	}
	if err := c.checkAccess(ip.account); err != nil {
		return work{}, err
	}
	v := c.remoteAccessOn(ip)
	if v != nil && v.running {
		return work{}, invalid("A remote Access VPN already exists for the public IP address [%s].", ip.address)
	}
	if v == nil {
		clients, err := clientRange(ip, valueOr(p.IPRange, c.setting("remote.access.vpn.client.iprange")))
		if err != nil {
			return work{}, err
		}
		v = insert(c, &remoteAccessVPN{owner: ip.owner, ip: ip, clients: clients, key: rand.Text()[:24]})
	}
	return work{ID: v.ID, Run: func() (reply, error) {
		if ip.network != nil && c.routerStarting(ip.network) {
			return reply{}, failure(codeResourceUnavailable, "Failed to start remote access VPN: router is not in the "+
				"right state Starting")
		}
		v.running = true
		return one("remoteaccessvpn", c.remoteAccessReply(v)), nil
	}}, nil
}

func clientRange(ip *publicIP, text string) (string, error) {
	from, to, _ := strings.Cut(text, "-")
	start, _ := netip.ParseAddr(from)
	end, _ := netip.ParseAddr(to)
	var guests netip.Prefix
	switch {
	case !start.Is4() || !end.Is4() || end.Less(start):
		return "", invalid("Range of IPs [%s] is invalid.", text)
	case ip.vpc != nil && ip.sourceNAT:
		guests = ip.vpc.cidr.Masked()
	case ip.vpc != nil:
		return "", invalid("Vpn service can only be configured on the Source NAT IP of VPC id=%d", ip.vpc.Num)
	case ip.network == nil || !ip.network.offering.offers("Vpn"):
		return "", invalid("Vpn service is not supported in network")
	case !ip.sourceNAT:
		return "", invalid("Vpn service can only be configured on the Source NAT IP of network id=%d", ip.network.Num)
	default:
		guests = ip.network.ip4.prefix
	}
	if low, high := guests.Addr().Next(), lastAddress(guests).Prev(); !end.Less(low) && !high.Less(start) {
		return "", invalid("Invalid ip range: %s overlaps with guest ip range %s-%s", text, low, high)
	}
	return start.Next().String() + "-" + to, nil
}

func listRemoteAccessVPNs(c *call, p struct {
	scopeParams
	ID *remoteAccessVPN
	IP *publicIP `param:"publicipid"`
}) (reply, error) {
	// An ID does not widen the scope here.
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(v *remoteAccessVPN) bool { return v.running && visible(v.account) && is(p.IP, v.ip) })
	return page(c, "remoteaccessvpn", rows, c.remoteAccessReply), nil
}

func deleteRemoteAccessVPN(c *call, p struct {
	IP *publicIP `param:"publicipid,required"`
}) (reply, error) {
	v := c.remoteAccessOn(p.IP)
	if v == nil {
		return reply{}, invalid("The specified public ip is not allocated to any Account")
	}
	if err := c.checkAccess(v.account); err != nil {
		return reply{}, err
	}
	erase(c, v)
	return success, nil
}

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
