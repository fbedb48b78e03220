package simulator

import (
	"crypto/rand"
	"net/netip"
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
