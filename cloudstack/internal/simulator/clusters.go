package simulator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var clusterFamily = family{
	commands: []command{
		syncCommand("listClusters", rootAdmin, listClusters),
		syncCommand("listHosts", rootAdmin, listHosts),
		syncCommand("listStoragePools", rootAdmin, listStoragePools),
		syncCommand("updateStoragePool", rootAdmin, updateStoragePool),
	},
}

// A hypervisor is a type of hypervisor that the server knows, whether or not a cluster runs it.
type hypervisor struct {
	record
	name string
}

type cluster struct {
	record
	name, arch, clusterType       string
	allocationState, managedState string
	pod                           *pod
	hypervisor                    *hypervisor
	// A host takes this many times its CPU and its memory.
	cpuOvercommit, memoryOvercommit int
}

// takes reports whether an instance may start in the cluster.
func (k *cluster) takes(vm *instance) bool {
	return k.pod.zone == vm.zone && k.hypervisor.name == vm.template.hypervisor &&
		k.allocationState == allocationEnabled && k.pod.allocationState == allocationEnabled
}

// A storagePool is a cluster's primary storage.
type storagePool struct {
	record
	tags    []string
	name    string
	cluster *cluster
	bytes   int64
}

type host struct {
	record
	name, address string
	cluster       *cluster
	// cpuSpeed is in MHz and memory in MiB.
	cpuNumber, cpuSpeed, memory int
	gpus                        hostGPUs
}

func (h *host) zone() *zone { return h.cluster.pod.zone }

// cpuLimit is how many MHz the host's instances may have together.
func (h *host) cpuLimit() int { return h.cpuNumber * h.cpuSpeed * h.cluster.cpuOvercommit }

// memoryLimit is how many MiB the host's instances may have together.
func (h *host) memoryLimit() int { return h.memory * h.cluster.memoryOvercommit }

// findHypervisor returns the type with that name, in any letter case, or nil.
func (s *Server) findHypervisor(name string) *hypervisor {
	return first(s, func(h *hypervisor) bool { return strings.EqualFold(h.name, name) })
}

func (s *Server) hypervisorNames() string {
	return strings.Join(each(all[*hypervisor](s), func(h *hypervisor) string { return h.name }), ", ")
}

// runs reports whether some cluster has the hypervisor: in one of the zones or, if none is given, anywhere.
func (s *Server) runs(hypervisor string, zones ...*zone) bool {
	return first(s, func(k *cluster) bool {
		return sameName(k.hypervisor.name, hypervisor) && (len(zones) == 0 || slices.Contains(zones, k.pod.zone))
	}) != nil
}

// hypervisorName is the hypervisor of the starting inventory.
const hypervisorName = "Simulator"

func seedHosts(s *Server) {
	for _, name := range []string{
		"XenServer", "KVM", "VMware", "Hyperv", "VirtualBox", "Parralels", "BareMetal", "Simulator", "Ovm", "Ovm3",
		"LXC", "Custom", "External", "Any",
	} {
		insert(s, &hypervisor{name: name})
	}
	for _, p := range all[*pod](s) {
		for i := range 2 {
			k := s.addCluster(p, fmt.Sprintf("C%d", i), s.findHypervisor(hypervisorName))
			insert(s, &storagePool{name: fmt.Sprintf("PS%d", i), cluster: k, bytes: 1 << 40})
			for j := range 2 {
				s.addHost(k, fmt.Sprintf("172.16.15.%d", 10+2*i+j))
			}
		}
	}
}

func (s *Server) addCluster(p *pod, name string, h *hypervisor) *cluster {
	return insert(s, &cluster{
		name: name, arch: "x86_64", clusterType: "CloudManaged", pod: p, hypervisor: h,
		allocationState: allocationEnabled, managedState: "Managed", cpuOvercommit: 30, memoryOvercommit: 30,
	})
}

func (s *Server) addHost(k *cluster, address string) *host {
	return insert(s, &host{
		name: "SimulatedAgent." + newUUID(), address: address, cluster: k, cpuNumber: 4, cpuSpeed: 8000, memory: 8192,
	})
}

type clusterReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Hypervisor       string            `json:"hypervisortype"`
	Type             string            `json:"clustertype"`
	AllocationState  string            `json:"allocationstate"`
	ManagedState     string            `json:"managedstate"`
	CPUOvercommit    string            `json:"cpuovercommitratio"`
	MemoryOvercommit string            `json:"memoryovercommitratio"`
	Details          map[string]string `json:"resourcedetails"`
	Arch             string            `json:"arch"`
	HasAnnotations   bool              `json:"hasannotations"`
}

func (k *cluster) reply() clusterReply {
	cpu, memory := strconv.Itoa(k.cpuOvercommit), strconv.Itoa(k.memoryOvercommit)
	return clusterReply{
		ID: k.ID, Name: k.name, placeFields: k.pod.place(), Hypervisor: k.hypervisor.name, Type: k.clusterType,
		AllocationState: k.allocationState, ManagedState: k.managedState, Arch: k.arch,
		CPUOvercommit: cpu, MemoryOvercommit: memory,
		Details: map[string]string{"cpuOvercommitRatio": cpu, "memoryOvercommitRatio": memory},
	}
}

func listClusters(c *call, p struct {
	ID                                                                 *cluster
	Zone                                                               *zone `param:"zoneid"`
	Pod                                                                *pod  `param:"podid"`
	Name, Hypervisor, ClusterType, AllocationState, ManagedState, Arch *string
	Keyword                                                            string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(k *cluster) bool {
		return is(p.Zone, k.pod.zone) && is(p.Pod, k.pod) && nameIs(p.Name, k.name) && nameIs(p.Arch, k.arch) &&
			keyword(k.name, k.hypervisor.name) && nameIs(p.Hypervisor, k.hypervisor.name) &&
			nameIs(p.ClusterType, k.clusterType) && nameIs(p.AllocationState, k.allocationState) &&
			nameIs(p.ManagedState, k.managedState)
	})
	return page(c, "cluster", rows, (*cluster).reply), nil
}

// hasImageStore reports whether the zone has secondary storage.
func (s *Server) hasImageStore(z *zone) bool { return z == s.zone }

// usable reports whether a system VM may start on the host.
func (h *host) usable() bool { return h.cluster.allocationState == allocationEnabled }

// poolFor returns a pool that the host reaches, or nil.
func (s *Server) poolFor(h *host) *storagePool {
	return first(s, func(pool *storagePool) bool { return pool.cluster == h.cluster })
}

func (s *Server) dedicateZoneTo(z *zone, d *domain) { z.domain = d }

func (s *Server) releaseZone(z *zone) { z.domain = nil }
