package simulator

import (
	"net/netip"
	"slices"
)

type secondaryIPReply struct {
	ID        string `json:"id"`
	IPAddress string `json:"ipaddress"`
	NICID     string `json:"nicid,omitempty"`
	NetworkID string `json:"networkid,omitempty"`
}

func (a *secondaryIP) reply() secondaryIPReply {
	return secondaryIPReply{ID: a.ID, IPAddress: a.ip.String()}
}

func addIPToNic(c *call, p struct {
	NIC       *nic `param:"nicid,required"`
	IPAddress string
}) (work, error) {
	n := p.NIC
	if n.Removed {
		return work{}, invalid("There is no NIC with the ID:  %d", n.Num)
	}
	if err := c.checkAccess(n.instance.account); err != nil {
		return work{}, err
	}
	text, err := n.network.allocateIP(p.IPAddress)
	if err != nil || text == "" {
		return work{}, failure(codeInternal, "Failed to assign secondary IP to NIC")
	}
	added := insert(c, &secondaryIP{nic: n, ip: netip.MustParseAddr(text)})
	n.secondaries = append(n.secondaries, added)
	return work{ID: added.ID, InstanceType: "IpAddress", Run: func() (reply, error) {
		return one("nicsecondaryip", secondaryIPReply{added.ID, text, n.ID, n.network.ID}), nil
	}}, nil
}

func removeIPFromNic(c *call, p struct {
	ID *secondaryIP `param:",required"`
}) (reply, error) {
	if p.ID.Removed {
		return reply{}, failure(codeInternal, "Invalid IP id is passed")
	}
	if err := c.checkAccess(p.ID.nic.instance.account); err != nil {
		return reply{}, err
	}
	if c.hasRulesTo(p.ID.nic.instance, p.ID.ip) {
		return reply{}, invalid("Can't remove the secondary IP %s is associate with the port forwarding rule", p.ID.ip)
	}
	c.removeSecondaryIP(p.ID)
	return success, nil
}

func (s *Server) removeSecondaryIP(a *secondaryIP) {
	a.nic.network.releaseIP(a.ip.String())
	a.nic.secondaries = slices.DeleteFunc(a.nic.secondaries, func(other *secondaryIP) bool { return other == a })
	erase(s, a)
}
