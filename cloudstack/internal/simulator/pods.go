package simulator

import (
	"cmp"
	"slices"
	"strings"
)

var podFamily = family{commands: []command{
	syncCommand("listPods", rootAdmin, listPods),
	syncCommand("createPod", rootAdmin, createPod),
	syncCommand("updatePod", rootAdmin, updatePod),
	syncCommand("deletePod", rootAdmin, deletePod),
	jobCommand("createManagementNetworkIpRange", rootAdmin, createPodRange),
	jobCommand("updatePodManagementNetworkIpRange", rootAdmin, updatePodRange),
	jobCommand("deleteManagementNetworkIpRange", rootAdmin, deletePodRange),
}}

type pod struct {
	record
	name, allocationState string
	zone                  *zone
	gateway, netmask      string
	// ranges are text, as on the server, where an update can damage them.
	ranges []podRange
}

type podRange struct {
	StartIP      string `json:"startip"`
	EndIP        string `json:"endip"`
	ForSystemVMs string `json:"forsystemvms"`
	VLAN         string `json:"vlanid"`
}

const untagged = "vlan://untagged"

func (r podRange) span() addressSpan { return spanOf(r.StartIP, r.EndIP) }

// overlapping returns the pod's first range that overlaps the span, or nil.
func (p *pod) overlapping(span addressSpan) *podRange {
	if at := slices.IndexFunc(p.ranges, func(r podRange) bool { return r.span().overlaps(span) }); at >= 0 {
		return &p.ranges[at]
	}
	return nil
}

func (s *Server) addPod(z *zone, name string) *pod {
	return insert(s, &pod{
		name: name, allocationState: allocationEnabled, zone: z, gateway: "172.16.15.1", netmask: "255.255.255.0",
		ranges: []podRange{{"172.16.15.2", "172.16.15.200", "0", untagged}},
	})
}

type podReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Gateway         string     `json:"gateway"`
	Netmask         string     `json:"netmask"`
	Ranges          []podRange `json:"ipranges"`
	StartIP         []string   `json:"startip"`
	EndIP           []string   `json:"endip"`
	ForSystemVMs    []string   `json:"forsystemvms"`
	VLAN            []string   `json:"vlanid"`
	AllocationState string     `json:"allocationstate"`
	HasAnnotations  bool       `json:"hasannotations"`
}

func (p *pod) reply() podReply {
	return podReply{
		ID: p.ID, Name: p.name, placeFields: p.zone.place(), Gateway: p.gateway, Netmask: p.netmask,
		Ranges: append([]podRange{}, p.ranges...), AllocationState: p.allocationState,
		StartIP:      each(p.ranges, func(r podRange) string { return r.StartIP }),
		EndIP:        each(p.ranges, func(r podRange) string { return r.EndIP }),
		ForSystemVMs: each(p.ranges, func(r podRange) string { return r.ForSystemVMs }),
		VLAN:         each(p.ranges, func(r podRange) string { return r.VLAN }),
	}
}

func listPods(c *call, p struct {
	ID                    *pod
	Zone                  *zone `param:"zoneid"`
	Name, AllocationState *string
	Keyword               string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(row *pod) bool {
		return is(p.Zone, row.zone) && nameIs(p.Name, row.name) && keyword(row.name) &&
			nameIs(p.AllocationState, row.allocationState)
	})
	return page(c, "pod", rows, (*pod).reply), nil
}

// checkPod compares a new or a changed pod with the rest of its zone.
func (s *Server) checkPod(p *pod) error {
	prefix := prefixOf(p.gateway, p.netmask)
	others := where(s, func(other *pod) bool { return other.zone == p.zone && other.ID != p.ID })
	for _, other := range others {
		if sameName(other.name, p.name) {
			return invalid("A pod with name: %s already exists in zone %s. Please specify a different pod name. ",
				p.name, p.zone)
		}
	}
	if p.zone.guestPrefix().Overlaps(prefix) {
		return invalid("The subnet of the pod you are adding conflicts with the subnet of the Guest IP Network. " +
			"Please specify a different CIDR.")
	}
	for _, other := range others {
		if prefixOf(other.gateway, other.netmask).Overlaps(prefix) {
			return invalid("The subnet of the pod you are adding conflicts with the subnet of pod %s in zone %s. "+
				"Please specify a different CIDR.", other.name, p.zone.name)
		}
	}
	return checkAllocationState(p.allocationState)
}

func (p *pod) checkNewRange(span addressSpan) error {
	if err := span.checkIn(prefixOf(p.gateway, p.netmask)); err != nil {
		return err
	}
	if span.holds(addressOf(p.gateway)) {
		return invalid("The gateway shouldn't overlap start/end IP addresses")
	}
	if p.overlapping(span) != nil {
		return invalid("The new range overlaps with existing range. Please add a mutually exclusive range.")
	}
	return nil
}

func createPod(c *call, p struct {
	Zone                                              *zone  `param:"zoneid,required"`
	Name                                              string `param:",required"`
	Gateway, Netmask, StartIP, EndIP, AllocationState string
}) (reply, error) {
	prefix := prefixOf(p.Gateway, p.Netmask)
	switch {
	case p.Zone.Removed:
		return reply{}, invalid("Please specify a valid zone.")
	case !addressOf(p.StartIP).Is4():
		return reply{}, invalid("The start IP is invalid")
	case !prefix.IsValid():
		return reply{}, invalid("The netmask is invalid")
	}
	row := &pod{
		name: p.Name, zone: p.Zone, gateway: p.Gateway, netmask: p.Netmask,
		allocationState: cmp.Or(p.AllocationState, allocationEnabled),
	}
	addresses := podRange{p.StartIP, cmp.Or(p.EndIP, lastAddress(prefix).Prev().String()), "0", untagged}
	if err := cmp.Or(row.checkNewRange(addresses.span()), c.checkPod(row)); err != nil {
		return reply{}, err
	}
	row.ranges = []podRange{addresses}
	return one("pod", insert(c, row).reply()), nil
}

// updatePod takes startip and endip, and ignores them.
func updatePod(c *call, p struct {
	Pod                                     *pod `param:"id,required"`
	Name, Gateway, Netmask, AllocationState *string
}) (reply, error) {
	if p.Pod.Removed {
		return reply{}, invalid("Unable to find pod by id %d", p.Pod.Num)
	}
	next := *p.Pod
	assign(&next.name, p.Name)
	assign(&next.gateway, p.Gateway)
	assign(&next.netmask, p.Netmask)
	assign(&next.allocationState, p.AllocationState)
	prefix := prefixOf(next.gateway, next.netmask)
	if prefix.Bits() > prefixOf(p.Pod.gateway, p.Pod.netmask).Bits() && len(c.systemVMsIn(p.Pod)) > 0 {
		return reply{}, internal("The specified pod has allocated private IP addresses, so its IP address range can " +
			"be extended only")
	}
	if err := c.checkPod(&next); err != nil {
		return reply{}, err
	}
	for _, r := range next.ranges {
		if r.span().checkIn(prefix) != nil {
			return reply{}, invalid("The start address of the some IP range is not in the CIDR subnet.")
		}
		if r.span().holds(addressOf(next.gateway)) {
			return reply{}, invalid("The gateway shouldn't overlap some start/end IP addresses")
		}
	}
	*p.Pod = next
	return one("pod", p.Pod.reply()), nil
}

func deletePod(c *call, p struct {
	Pod *pod `param:"id,required"`
}) (reply, error) {
	const refusal = "The pod cannot be deleted because there are %s in this pod."
	switch {
	case p.Pod.Removed:
		return reply{}, invalid("A pod with ID: %d does not exist.", p.Pod.Num)
	case len(c.systemVMsIn(p.Pod)) > 0:
		return reply{}, internal(refusal, "private IP addresses allocated")
	case first(c, func(k *cluster) bool { return k.pod == p.Pod }) != nil:
		return reply{}, internal(refusal, "clusters")
	}
	p.Pod.Removed = true
	return success, nil
}

func createPodRange(_ *call, p struct {
	Pod                       *pod   `param:"podid,required"`
	Gateway, Netmask, StartIP string `param:",required"`
	EndIP, VLAN               string
	ForSystemVMs              bool
}) (reply, error) {
	if p.Gateway != p.Pod.gateway || p.Netmask != p.Pod.netmask {
		return reply{}, invalid("Multiple gateways for the POD: %s are not allowed. The Gateway should be same as "+
			"the existing Gateway %s", p.Pod.name, p.Pod.gateway)
	}
	added := podRange{p.StartIP, cmp.Or(p.EndIP, p.StartIP), "0", vlanURI(p.VLAN)}
	if p.ForSystemVMs {
		added.ForSystemVMs = "1"
	}
	if err := p.Pod.checkNewRange(added.span()); err != nil {
		return reply{}, err
	}
	p.Pod.ranges = append(p.Pod.ranges, added)
	return one("pod", p.Pod.reply()), nil
}

func (p *pod) findRange(start, end string) (int, error) {
	at := slices.IndexFunc(p.ranges, func(r podRange) bool { return r.StartIP == start && r.EndIP == end })
	if at < 0 {
		return 0, invalid("The input IP range: %s-%s of pod: %d is not present. Please input an existing range.",
			start, end, p.Num)
	}
	return at, nil
}

// updatePodRange does not look at the subnet, and replaces the old ends wherever their text occurs.
func updatePodRange(c *call, p struct {
	Pod                          *pod   `param:"podid,required"`
	CurrentStartIP, CurrentEndIP string `param:",required"`
	NewStartIP, NewEndIP         string
}) (reply, error) {
	start, end := cmp.Or(p.NewStartIP, p.CurrentStartIP), cmp.Or(p.NewEndIP, p.CurrentEndIP)
	if start == p.CurrentStartIP && end == p.CurrentEndIP {
		return reply{}, invalid("New starting and ending IP address are the same as current starting and ending IP " +
			"address")
	}
	for _, vm := range c.systemVMsIn(p.Pod) {
		if spanOf(p.CurrentStartIP, p.CurrentEndIP).holds(vm.privateIP) && !spanOf(start, end).holds(vm.privateIP) {
			return reply{}, invalid("The IP range does not contain some IP addresses that have already been taken. " +
				"Please adjust your IP range to include all IP addresses already taken.")
		}
	}
	if _, err := p.Pod.findRange(p.CurrentStartIP, p.CurrentEndIP); err != nil {
		return reply{}, err
	}
	replace := func(text string) string {
		text = strings.ReplaceAll(text+"-", p.CurrentStartIP+"-", start+"-")
		return strings.TrimSuffix(strings.ReplaceAll(text, p.CurrentEndIP, end), "-")
	}
	for i, r := range p.Pod.ranges {
		p.Pod.ranges[i].StartIP, p.Pod.ranges[i].EndIP = replace(r.StartIP), replace(r.EndIP)
	}
	return success, nil
}

func deletePodRange(c *call, p struct {
	Pod                  *pod   `param:"podid,required"`
	StartIP, EndIP, VLAN string `param:",required"`
}) (reply, error) {
	for _, vm := range c.systemVMsIn(p.Pod) {
		if spanOf(p.StartIP, p.EndIP).holds(vm.privateIP) {
			return reply{}, internal("Some IPs of the range has been allocated, so it cannot be deleted.")
		}
	}
	at, err := p.Pod.findRange(p.StartIP, p.EndIP)
	if err != nil {
		return reply{}, err
	}
	p.Pod.ranges = slices.Delete(p.Pod.ranges, at, at+1)
	slices.Reverse(p.Pod.ranges)
	return success, nil
}
