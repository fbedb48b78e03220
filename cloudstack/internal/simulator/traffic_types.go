package simulator

import (
	"cmp"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

const (
	trafficGuest      = "Guest"
	trafficManagement = "Management"
	trafficPublic     = "Public"
	trafficStorage    = "Storage"
)

var trafficKinds = []string{trafficGuest, trafficManagement, trafficPublic, trafficStorage, "Control", "Vpn"}

type trafficType struct {
	record
	kind, vlan string
	network    *physicalNetwork
	labels     trafficLabels
}

type trafficLabels struct {
	Xen    string `json:"xennetworklabel,omitempty"`
	KVM    string `json:"kvmnetworklabel,omitempty"`
	VMware string `json:"vmwarenetworklabel,omitempty"`
	HyperV string `json:"hypervnetworklabel,omitempty"`
	OVM3   string `json:"ovm3networklabel,omitempty"`
}

type labelParams struct {
	XenNetworkLabel, KVMNetworkLabel, VMwareNetworkLabel, HyperVNetworkLabel, OVM3NetworkLabel *string
}

func (p labelParams) applyTo(labels *trafficLabels) {
	assign(&labels.Xen, p.XenNetworkLabel)
	assign(&labels.KVM, p.KVMNetworkLabel)
	assign(&labels.VMware, p.VMwareNetworkLabel)
	assign(&labels.HyperV, p.HyperVNetworkLabel)
	assign(&labels.OVM3, p.OVM3NetworkLabel)
}

// trafficIn returns the zone's first traffic of that kind, or nil.
func (s *Server) trafficIn(z *zone, kind string) *trafficType {
	return first(s, func(t *trafficType) bool { return t.network.zone == z && t.kind == kind })
}

func noDefaultNetwork(z *zone, kind string) error {
	err := invalid("Unable to find the default physical network with traffic=%s in the specified zone id", kind)
	return engine.Citing(err, z.ID, "zoneId")
}

type trafficReply struct {
	ID                string `json:"id"`
	Kind              string `json:"traffictype"`
	PhysicalNetworkID string `json:"physicalnetworkid"`
	VLAN              string `json:"vlan,omitempty"`
	Isolation         string `json:"isolationmethods,omitempty"`
	trafficLabels
}

func (c *call) trafficReply(t *trafficType) trafficReply {
	r := trafficReply{ID: t.ID, Kind: t.kind, PhysicalNetworkID: t.network.ID, trafficLabels: t.labels}
	if c.AtLeast("4.23") {
		r.VLAN, r.Isolation = t.vlan, t.network.isolation
	}
	return r
}

func listTrafficTypes(c *call, p struct {
	Network *physicalNetwork `param:"physicalnetworkid,required"`
}) (reply, error) {
	if p.Network.Removed {
		return reply{}, engine.Citing(noPhysicalNetwork(), p.Network.ID, "physicalNetworkId")
	}
	rows := where(c, func(t *trafficType) bool { return t.network == p.Network })
	return listOf("traffictype", len(rows), each(rows, c.trafficReply)), nil
}

func addTrafficType(c *call, p struct {
	labelParams
	Network     *physicalNetwork `param:"physicalnetworkid,required"`
	TrafficType string           `param:",required"`
	VLAN        string
}) (work, error) {
	n, kind := p.Network, p.TrafficType
	if n.Removed {
		return work{}, invalid("Physical Network id=%ddoesn't exist in the system", n.Num)
	}
	same := where(c, func(t *trafficType) bool { return t.network.zone == n.zone && t.kind == kind })
	switch {
	case !slices.Contains(trafficKinds, kind):
		return work{}, invalid("Unable to resolve trafficType '%s' to a supported value", kind)
	case slices.ContainsFunc(same, func(t *trafficType) bool { return t.network == n }):
		return work{}, internal("This physical network already supports the traffic type: %s", kind)
	case len(same) > 0 && kind != trafficGuest:
		return work{}, internal("Fail to add the traffic type to physical network because Zone already has a "+
			"physical network with this traffic type: %s", kind)
	case kind == trafficStorage && first(c, func(vm *systemVM) bool { return vm.zone == n.zone }) != nil:
		return work{}, internal("Cannot add Storage traffic type as there are below secondary storage vm " +
			"still running.")
	case n.tag == "" && slices.ContainsFunc(same, func(t *trafficType) bool { return t.network.tag == "" }):
		return work{}, internal("There are more than 1 physical network without tags in the zone: %s", n.zone)
	}
	t := c.addTraffic(n, kind)
	t.vlan = p.VLAN
	p.applyTo(&t.labels)
	return work{ID: t.ID, InstanceType: "TrafficType", Run: func() (reply, error) {
		return one("traffictype", c.trafficReply(t)), nil
	}}, nil
}

func (s *Server) addTraffic(n *physicalNetwork, kind string) *trafficType {
	if kind == trafficGuest {
		n.zone.guestNetwork = cmp.Or(n.zone.guestNetwork, n)
	}
	return insert(s, &trafficType{kind: kind, network: n})
}

func (s *Server) removeTraffic(t *trafficType) {
	erase(s, t)
	z := t.network.zone
	z.guestNetwork = nil
	if guest := s.trafficIn(z, trafficGuest); guest != nil {
		z.guestNetwork = guest.network
	}
}

func updateTrafficType(c *call, p struct {
	labelParams
	Traffic *trafficType `param:"id,required"`
}) (reply, error) {
	p.applyTo(&p.Traffic.labels)
	return one("traffictype", c.trafficReply(p.Traffic)), nil
}

func deleteTrafficType(c *call, p struct {
	Traffic *trafficType `param:"id,required"`
}) (reply, error) {
	if p.Traffic.kind == trafficGuest && len(c.networksOn(p.Traffic.network)) > 0 {
		return reply{}, internal("The Traffic Type is not deletable because there are existing networks with this " +
			"traffic type:Guest")
	}
	c.removeTraffic(p.Traffic)
	return success, nil
}
