package simulator

import (
	"fmt"
	"slices"
	"strings"
)

var infrastructureFamily = family{
	seed: seedInfrastructure,
	commands: []command{
		syncCommand("listZones", anyone, listZones),
		syncCommand("listPods", rootAdmin, listPods),
		syncCommand("listClusters", rootAdmin, listClusters),
		syncCommand("listHosts", rootAdmin, listHosts),
		syncCommand("listStoragePools", rootAdmin, listStoragePools),
		syncCommand("updateStoragePool", rootAdmin, updateStoragePool),
		syncCommand("listPhysicalNetworks", rootAdmin, listPhysicalNetworks),
		syncCommand("listCapacity", rootAdmin, listCapacity),
	},
}

// allocationEnabled is the allocation state of a zone, a pod or a cluster that takes new instances.
const allocationEnabled = "Enabled"

type zone struct {
	record
	name, token string
	// networkType is "Advanced" or "Basic".
	networkType     string
	allocationState string
	dns, guestCIDR  string
	securityGroups  bool
	localStorage    bool
	// guestNetwork is the physical network that carries the zone's guest and public traffic.
	guestNetwork *physicalNetwork
}

type physicalNetwork struct {
	record
	name, state, isolation string
	zone                   *zone
	// firstVLAN and lastVLAN bound the range for networks that do not name their VLAN.
	firstVLAN, lastVLAN int
}

func (p *physicalNetwork) hasVLAN(number int) bool {
	return p.firstVLAN <= number && number <= p.lastVLAN
}

type pod struct {
	record
	name, allocationState            string
	zone                             *zone
	gateway, netmask, startIP, endIP string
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

func seedInfrastructure(s *Server) {
	for _, name := range []string{
		"XenServer", "KVM", "VMware", "Hyperv", "VirtualBox", "Parralels", "BareMetal", "Simulator", "Ovm", "Ovm3",
		"LXC", "Custom", "External", "Any",
	} {
		insert(s, &hypervisor{name: name})
	}
	s.zone = s.addZone("Sandbox-simulator", "Sandbox-pnet")
	p := s.addPod(s.zone, "POD0")
	for i := range 2 {
		k := s.addCluster(p, fmt.Sprintf("C%d", i), s.findHypervisor(hypervisorName))
		insert(s, &storagePool{name: fmt.Sprintf("PS%d", i), cluster: k, bytes: 1 << 40})
		for j := range 2 {
			s.addHost(k, fmt.Sprintf("172.16.15.%d", 10+2*i+j))
		}
	}
}

func (s *Server) addZone(name, physicalNetworkName string) *zone {
	z := insert(s, &zone{
		name: name, token: newUUID(), networkType: "Advanced", allocationState: allocationEnabled,
		dns: "192.0.2.6", guestCIDR: "10.1.1.0/24",
	})
	z.guestNetwork = insert(s, &physicalNetwork{
		name: physicalNetworkName, state: "Enabled", isolation: "VLAN", zone: z, firstVLAN: 100, lastVLAN: 400,
	})
	return z
}

func (s *Server) addPod(z *zone, name string) *pod {
	return insert(s, &pod{
		name: name, allocationState: allocationEnabled, zone: z,
		gateway: "172.16.15.1", netmask: "255.255.255.0", startIP: "172.16.15.2", endIP: "172.16.15.200",
	})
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
