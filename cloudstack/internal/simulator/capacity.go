package simulator

import (
	"cmp"
	"math"
	"slices"
	"strconv"
)

// The size of the inventory's address ranges, and how far its storage is overprovisioned.
const (
	addressesPerRange       = 199
	storageOverprovisioning = 50
)

// A share is how much of something is in use.
type share struct{ used, total int64 }

func (s *share) add(used, total int) { s.used, s.total = s.used+int64(used), s.total+int64(total) }

func (s share) percent() string {
	if s.total == 0 {
		return "0"
	}
	return strconv.FormatFloat(math.Round(1e4*float64(s.used)/float64(s.total))/100, 'f', -1, 64)
}

// A hostLoad is what the running instances take: CPU in MHz, memory in bytes, cores and GPUs.
type hostLoad struct{ cpu, memory, cores, gpus share }

func (s *Server) loadOn(hosts ...*host) hostLoad {
	var load hostLoad
	for _, h := range hosts {
		load.cpu.add(0, h.cpuLimit())
		load.memory.add(0, h.memoryLimit())
		load.cores.add(0, h.cpuNumber)
	}
	load.gpus.total, _ = gpuTotals(hosts...)
	for _, vm := range where(s, func(vm *instance) bool { return slices.Contains(hosts, vm.host) }) {
		size := vm.size()
		load.cpu.add(size.cpuNumber*size.cpuSpeed, 0)
		load.memory.add(size.memory, 0)
		load.cores.add(size.cpuNumber, 0)
		// The server finds a card's instances by the name that discovery would give it.
		if v := vm.offering.profile; v != nil && v.card.name == v.card.vendorName+" "+v.card.deviceName {
			load.gpus.add(vm.offering.gpus(), 0)
		}
	}
	load.memory = share{load.memory.used << 20, load.memory.total << 20}
	return load
}

type capacityReply struct {
	Type int    `json:"type"`
	Name string `json:"name"`
	placeFields
	Allocated *int64 `json:"capacityallocated,omitempty"`
	Used      int64  `json:"capacityused"`
	Total     int64  `json:"capacitytotal"`
	Percent   string `json:"percentused"`
}

func listCapacity(c *call, p struct {
	hostPlaceParams
	Type *int
}) (reply, error) {
	hosts := where(c, func(h *host) bool { return p.holds(h.cluster) })
	if hosts == nil {
		return listOf[capacityReply]("capacity", 0, nil), nil
	}
	place, wholeZone := hosts[0].zone().place(), p.Pod == nil && p.Cluster == nil
	if p.Cluster != nil {
		place = p.Cluster.place()
	} else if p.Pod != nil {
		place = p.Pod.place()
	}
	var rows []capacityReply
	add := func(kind int, name string, s share, allocated bool) {
		if equals(p.Type, kind) {
			rows = append(rows, capacityReply{kind, name, place, nil, s.used, s.total, s.percent()})
			if allocated {
				rows[len(rows)-1].Allocated = &s.used
			}
		}
	}
	load, storage := c.loadOn(hosts...), c.storageShare(p.hostPlaceParams)
	add(0, "MEMORY", load.memory, wholeZone)
	add(1, "CPU", load.cpu, wholeZone)
	add(2, "STORAGE", storage, false)
	add(3, "STORAGE_ALLOCATED", share{storage.used, storage.total * storageOverprovisioning}, false)
	add(90, "CPU_CORE", load.cores, wholeZone)
	if p.Cluster == nil {
		add(5, "PRIVATE_IP", share{0, addressesPerRange}, false)
	}
	if wholeZone {
		add(4, "VIRTUAL_NETWORK_PUBLIC_IP", share{c.domainUsage(c.root)[resourcePublicIP], addressesPerRange}, false)
		add(6, "SECONDARY_STORAGE", share{}, false)
		add(7, "VLAN", c.vlanShare(hosts[0].zone()), false)
	}
	// The GPU row is added only to a result of several types, so asking for its type gives nothing.
	if len(rows) > 1 {
		if p.Cluster != nil {
			place.PodID, place.PodName = "", ""
		}
		add(19, "GPU", load.gpus, true)
	}
	slices.SortFunc(rows, func(a, b capacityReply) int { return cmp.Compare(a.Type, b.Type) })
	return listOf("capacity", len(rows), rows), nil
}

func (s *Server) vlanShare(z *zone) (vlans share) {
	used := where(s, func(n *network) bool { return n.zone == z && n.vlan != "" && !n.offering.specifyVLAN })
	if z.guestNetwork != nil {
		vlans.add(len(used), z.guestNetwork.vlanCount())
	}
	return vlans
}

func (s *Server) storageShare(in hostPlaceParams) share {
	var storage share
	for _, pool := range where(s, func(pool *storagePool) bool { return pool.liesIn(in) }) {
		storage.total += pool.bytes
		for _, v := range where(s, func(v *volume) bool { return v.pool == pool }) {
			storage.used += v.size
		}
	}
	return storage
}
