package simulator

import (
	"net/netip"
)

// A portableRange holds addresses of the region. Each gets a publicIP, with a new ID, only while it is allocated.
type portableRange struct {
	record
	first, last netip.Addr
	vlan        string
}

type portableRangeParams struct {
	RegionID int    `json:"regionid" param:",required"`
	Gateway  string `json:"gateway" param:",required"`
	Netmask  string `json:"netmask" param:",required"`
	StartIP  string `json:"startip" param:",required"`
	EndIP    string `json:"endip" param:",required"`
	VLAN     string `json:"vlan"`
}

func createPortableIPRange(c *call, p portableRangeParams) (work, error) {
	from, _ := netip.ParseAddr(p.StartIP)
	to, _ := netip.ParseAddr(p.EndIP)
	switch {
	case !from.Is4() || !to.Is4() || to.Less(from):
		return work{}, invalid("Invalid portable ip  range: %s-%s", p.StartIP, p.EndIP)
	case first(c, func(r *portableRange) bool { return !to.Less(r.first) && !r.last.Less(from) }) != nil:
		return work{}, invalid("Ip  range: %s-%s overlaps with a portable IP range already configured in the region %d",
			from, to, p.RegionID)
	}
	r := insert(c, &portableRange{first: from, last: to, vlan: p.VLAN})
	return work{ID: r.ID, InstanceType: "PortableIpAddress", Run: func() (reply, error) {
		return one("portableiprange", struct {
			ID string `json:"id"`
			portableRangeParams
		}{r.ID, p}), nil
	}}, nil
}

func deletePortableIPRange(c *call, p struct {
	Range *portableRange `param:"id,required"`
}) (reply, error) {
	if first(c, func(ip *publicIP) bool { return ip.portable == p.Range }) != nil {
		return reply{}, invalid("Can't delete portable IP range as there are IP's assigned.")
	}
	erase(c, p.Range)
	return success, nil
}

// allocatePortableIP takes the first free portable address. There is no asking for one.
func (s *Server) allocatePortableIP(o owner, z *zone) (*publicIP, error) {
	public := first(s, func(v *publicVLAN) bool { return v.zone == z })
	for _, r := range all[*portableRange](s) {
		for address := r.first; address.IsValid() && !r.last.Less(address); address = address.Next() {
			if first(s, func(ip *publicIP) bool { return ip.address == address }) == nil {
				return insert(s, &publicIP{owner: o, vlan: public, address: address, since: s.Now(), portable: r}), nil
			}
		}
	}
	return nil, failure(codeInsufficientCapacity, "Unable to find available portable IP addresses")
}

// transferPortableIP moves an idle portable address to the network that a static NAT names.
func (s *Server) transferPortableIP(ip *publicIP, to *network) error {
	if to == nil || to.Removed || to == ip.network {
		return nil
	}
	if ip.staticNAT.vm != nil || len(s.rulesOn(ip)) > 0 {
		return invalid("Portable IP: %s has associated services in network %s so can not be transferred to network %s",
			ip, ip.network, to)
	}
	ip.network, ip.vpc = to, to.vpc
	return nil
}
