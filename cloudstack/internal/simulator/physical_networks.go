package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var physicalNetworkFamily = family{commands: []command{
	syncCommand("listPhysicalNetworks", rootAdmin, listPhysicalNetworks),
	asyncCommand("createPhysicalNetwork", rootAdmin, createPhysicalNetwork),
	jobCommand("updatePhysicalNetwork", rootAdmin, updatePhysicalNetwork),
	jobCommand("deletePhysicalNetwork", rootAdmin, deletePhysicalNetwork),
	syncCommand("listTrafficTypes", rootAdmin, listTrafficTypes),
	asyncCommand("addTrafficType", rootAdmin, addTrafficType),
	jobCommand("updateTrafficType", rootAdmin, updateTrafficType),
	jobCommand("deleteTrafficType", rootAdmin, deleteTrafficType),
}}

type physicalNetwork struct {
	record
	name, state, isolation, tag string
	speed                       *string
	zone                        *zone
	domain                      *domain
	// vlans are the ranges for networks that do not name their VLAN, in order.
	vlans []vlanRange
}

type vlanRange struct{ first, last int }

func (p *physicalNetwork) hasVLAN(number int) bool {
	return slices.ContainsFunc(p.vlans, func(r vlanRange) bool { return r.first <= number && number <= r.last })
}

func (p *physicalNetwork) vlanCount() (count int) {
	for _, r := range p.vlans {
		count += r.last - r.first + 1
	}
	return count
}

// freeVLAN returns the lowest of the zone's guest VLANs that no network has, or "".
func (s *Server) freeVLAN(z *zone) string {
	for _, r := range z.guestNetwork.vlans {
		for number := r.first; number <= r.last; number++ {
			if vlan := strconv.Itoa(number); s.vlanHolder(z, vlan) == nil {
				return vlan
			}
		}
	}
	return ""
}

func (p *physicalNetwork) parseVLANs(text string) (merged []vlanRange, err error) {
	most := map[string]int{"VXLAN": 16777214, "GRE": 4294967295}[p.isolation]
	most = cmp.Or(most, 4095)
	var ranges []vlanRange
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		from, to, _ := strings.Cut(item, "-")
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil {
			return nil, invalid("Please provide valid vnet range. vnet range should be a comma separated list of "+
				"vlan ranges. example 500-500,600-601 between 0 and %d", most)
		}
		if last > most || last < first {
			return nil, invalid("Vnet range has to be between 0 and %d", most)
		}
		ranges = append(ranges, vlanRange{first, last})
	}
	slices.SortFunc(ranges, func(a, b vlanRange) int { return cmp.Compare(a.first, b.first) })
	for _, r := range ranges {
		if at := len(merged) - 1; at >= 0 && r.first <= merged[at].last+1 {
			merged[at].last = max(merged[at].last, r.last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged, nil
}

type physicalNetworkReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Range     string  `json:"broadcastdomainrange"`
	State     string  `json:"state"`
	VLAN      string  `json:"vlan,omitempty"`
	Isolation string  `json:"isolationmethods,omitempty"`
	Tags      string  `json:"tags,omitempty"`
	Speed     *string `json:"networkspeed,omitempty"`
	DomainID  string  `json:"domainid,omitempty"`
}

func (z *zone) broadcastRange() string {
	if z.networkType == zoneBasic {
		return "POD"
	}
	return "ZONE"
}

func (p *physicalNetwork) reply() physicalNetworkReply {
	r := physicalNetworkReply{
		ID: p.ID, Name: p.name, placeFields: p.zone.place(), Range: p.zone.broadcastRange(), State: p.state,
		VLAN:      joined(p.vlans, func(r vlanRange) string { return fmt.Sprintf("%d-%d", r.first, r.last) }),
		Isolation: p.isolation, Tags: p.tag, Speed: p.speed,
	}
	if p.domain != nil {
		r.DomainID = p.domain.ID
	}
	return r
}

func listPhysicalNetworks(c *call, p struct {
	ID            *physicalNetwork
	Zone          *zone `param:"zoneid"`
	Name, Keyword string
}) (reply, error) {
	name, keyword := like(p.Name), like(p.Keyword)
	rows := narrow(c, p.ID, func(row *physicalNetwork) bool {
		return is(p.Zone, row.zone) && name(row.name) && keyword(row.name)
	})
	return page(c, "physicalnetwork", rows, (*physicalNetwork).reply), nil
}

func createPhysicalNetwork(c *call, p struct {
	Zone                       *zone   `param:"zoneid,required"`
	Name                       string  `param:",required"`
	Domain                     *domain `param:"domainid"`
	NetworkSpeed               *string
	VLAN, BroadcastDomainRange string
	IsolationMethods, Tags     []string
}) (work, error) {
	switch z := p.Zone; {
	case z.Removed:
		return work{}, invalid("Please specify a valid zone.")
	case z.allocationState == allocationEnabled:
		return work{}, denied("Cannot create PhysicalNetwork since the Zone is currently enabled, zone: %s", z)
	case len(p.Tags) > 1:
		return work{}, invalid("Only one tag can be specified for a physical network at this time")
	case len(p.IsolationMethods) > 1:
		return work{}, invalid("Only one isolationMethod can be specified for a physical network at this time")
	case p.VLAN != "" && z.networkType == zoneBasic:
		return work{}, invalid("Can't add vnet range to the physical network in the Basic zone")
	case p.BroadcastDomainRange != "" && !sameName(p.BroadcastDomainRange, z.broadcastRange()):
		return work{}, invalid("%s zone can have broadcast domain type of value %s only", z.networkType,
			z.broadcastRange())
	}
	n := &physicalNetwork{
		name: p.Name, zone: p.Zone, domain: p.Domain, state: allocationDisabled, speed: p.NetworkSpeed,
		isolation: strings.Join(p.IsolationMethods, ""), tag: strings.Join(p.Tags, ""),
	}
	var err error
	if n.vlans, err = n.parseVLANs(p.VLAN); err != nil {
		return work{}, internal("Fail to create a physical network")
	}
	c.addDefaultProviders(insert(c, n))
	return work{ID: n.ID, InstanceType: "PhysicalNetwork", Run: func() (reply, error) {
		return one("physicalnetwork", n.reply()), nil
	}}, nil
}

func noPhysicalNetwork() error {
	return invalid("Physical Network with specified id doesn't exist in the system")
}

func updatePhysicalNetwork(c *call, p struct {
	Network                         *physicalNetwork `param:"id,required"`
	NetworkSpeed, Tags, State, VLAN *string
}) (reply, error) {
	n := p.Network
	if n.Removed {
		return reply{}, noPhysicalNetwork()
	}
	if state := valueOr(p.State, n.state); checkAllocationState(state) != nil {
		return reply{}, invalid("Unable to resolve state '%s' to a supported value {Enabled or Disabled}", state)
	}
	if p.VLAN != nil {
		vlans, err := n.parseVLANs(*p.VLAN)
		if err != nil {
			return reply{}, err
		}
		for _, guest := range c.networksOn(n) {
			number, _ := strconv.Atoi(guest.vlan)
			if kept := (physicalNetwork{vlans: vlans}); n.hasVLAN(number) && !kept.hasVLAN(number) {
				return reply{}, invalid("physicalnetwork %s has allocated vnets in the range %d-%[2]d", n.name, number)
			}
		}
		n.vlans = vlans
	}
	assign(&n.state, p.State)
	assign(&n.tag, p.Tags)
	n.speed = cmp.Or(p.NetworkSpeed, n.speed)
	return one("physicalnetwork", n.reply()), nil
}

func (s *Server) networksOn(p *physicalNetwork) []*network {
	return where(s, func(n *network) bool { return n.zone.guestNetwork == p })
}

func deletePhysicalNetwork(c *call, p struct {
	Network *physicalNetwork `param:"id,required"`
}) (reply, error) {
	const refusal = "The Physical Network is not deletable because there are %s this physical network"
	n := p.Network
	ranges := where(c, func(r *ipRange) bool { return r.added != nil && r.added.physicalNetworkID == n.ID })
	switch {
	case n.Removed:
		return reply{}, noPhysicalNetwork()
	case len(c.networksOn(n)) > 0:
		return reply{}, internal(refusal, "networks associated to")
	case slices.ContainsFunc(ranges, func(r *ipRange) bool { return len(c.takenFrom(r.added)) > 0 }):
		return reply{}, internal(refusal, "public IP addresses allocated for")
	}
	for _, r := range ranges {
		c.removeRange(r)
	}
	for _, provider := range where(c, func(row *serviceProvider) bool { return row.network == n }) {
		c.removeProvider(provider)
	}
	for _, t := range where(c, func(t *trafficType) bool { return t.network == n }) {
		c.removeTraffic(t)
	}
	n.Removed = true
	return success, nil
}
