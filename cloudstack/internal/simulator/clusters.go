package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var clusterFamily = family{
	commands: []command{
		syncCommand("listClusters", rootAdmin, listClusters),
		syncCommand("addCluster", rootAdmin, addCluster),
		syncCommand("updateCluster", rootAdmin, updateCluster),
		syncCommand("deleteCluster", rootAdmin, deleteCluster),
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
	cpuOvercommit, memoryOvercommit factor
}

// takes reports whether an instance may start in the cluster.
func (k *cluster) takes(vm *instance) bool {
	return k.pod.zone == vm.zone && k.hypervisor.name == vm.hypervisor() &&
		k.allocationState == allocationEnabled && k.pod.allocationState == allocationEnabled
}

// A factor is a ratio of overprovisioning, as the text that it was set with.
type factor string

func (f factor) number() float64 {
	number, _ := strconv.ParseFloat(string(f), 32) // updateConfiguration admits only numbers.
	return number
}

func (f factor) times(amount int) int { return int(float64(amount) * f.number()) }

// decimal is the factor as Java prints a float.
func (f factor) decimal() string {
	text := strconv.FormatFloat(f.number(), 'f', -1, 32)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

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
	for _, z := range all[*zone](s) {
		address := "nfs://" + z.dns + "/export/secondary"
		insert(s, &imageStore{name: address, url: address, protocol: "nfs", zone: z})
	}
	for _, p := range all[*pod](s) {
		for i := range 2 {
			k := s.addCluster(p, fmt.Sprintf("C%d", i), s.findHypervisor(hypervisorName))
			pool := newPool(fmt.Sprintf("PS%d", i), p.zone, k, p.zone.dns, fmt.Sprintf("/export/primary%d", i))
			insert(s, pool).iops = 1_000_000
			for j := range 2 {
				s.addHost(k, fmt.Sprintf("172.16.15.%d", 10+2*i+j))
			}
		}
	}
}

func (s *Server) addCluster(p *pod, name string, h *hypervisor) *cluster {
	return insert(s, &cluster{
		name: name, arch: "x86_64", clusterType: "CloudManaged", pod: p, hypervisor: h,
		allocationState: allocationEnabled, managedState: "Managed", cpuOvercommit: "30", memoryOvercommit: "30",
	})
}

func (s *Server) addHost(k *cluster, address string) *host {
	return insert(s, &host{
		name: "SimulatedAgent." + newUUID(), address: address, cluster: k, cpuNumber: 4, cpuSpeed: 8000, memory: 8192,
		resourceState: allocationEnabled, username: "root",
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
	Capacity         []clusterCapacity `json:"capacity,omitempty"`
}

func (k *cluster) reply() clusterReply {
	cpu, memory := string(k.cpuOvercommit), string(k.memoryOvercommit)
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
	ShowCapacities                                                     bool
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(k *cluster) bool {
		return is(p.Zone, k.pod.zone) && is(p.Pod, k.pod) && nameIs(p.Name, k.name) && nameIs(p.Arch, k.arch) &&
			keyword(k.name, k.hypervisor.name) && nameIs(p.Hypervisor, k.hypervisor.name) &&
			nameIs(p.ClusterType, k.clusterType) && nameIs(p.AllocationState, k.allocationState) &&
			nameIs(p.ManagedState, k.managedState)
	})
	return page(c, "cluster", rows, func(k *cluster) clusterReply {
		r := k.reply()
		if p.ShowCapacities {
			r.Capacity = c.capacityOf(k)
		}
		return r
	}), nil
}

type clusterCapacity struct {
	Type    int    `json:"type"`
	Name    string `json:"name"`
	Used    int64  `json:"capacityused"`
	Total   int64  `json:"capacitytotal"`
	Percent string `json:"percentused"`
}

func (s *Server) capacityOf(k *cluster) (rows []clusterCapacity) {
	add := func(kind int, name string, amount share) {
		if amount.total > 0 || name == "STORAGE" {
			rows = append(rows, clusterCapacity{kind, name, amount.used, amount.total, amount.percent()})
		}
	}
	load, storage := s.loadOn(s.hostsIn(k)...), s.storageShare(hostPlaceParams{Cluster: k})
	add(0, "MEMORY", load.memory)
	add(1, "CPU", load.cpu)
	add(3, "STORAGE_ALLOCATED", share{storage.used, storage.total * storageOverprovisioning})
	add(2, "STORAGE", storage)
	return rows
}

func (s *Server) hostsIn(k *cluster) []*host {
	return where(s, func(h *host) bool { return h.cluster == k })
}

func (s *Server) findCluster(p *pod, name string) *cluster {
	return first(s, func(k *cluster) bool { return k.pod == p && sameName(k.name, name) })
}

func checkPodInZone(p *pod, z *zone) error {
	switch {
	case z.Removed:
		return invalid("Can't find zone by the id specified")
	case p.Removed:
		return invalid("Can't find pod by id %d", p.Num)
	case p.zone != z:
		return invalid("Pod with specified id doesn't belong to the zone %s", z.name)
	}
	return nil
}

// clusterChoices are the parameters that both addCluster and updateCluster take.
type clusterChoices struct {
	AllocationState string
	Arch            string `param:",added=4.20"`
}

func (p clusterChoices) check() error {
	if !slices.Contains([]string{"", allocationEnabled, allocationDisabled}, p.AllocationState) {
		return invalid("Unable to resolve Allocation State '%s' to a supported state", p.AllocationState)
	}
	return nil
}

func (p clusterChoices) apply(k *cluster) {
	k.allocationState, k.arch = cmp.Or(p.AllocationState, k.allocationState), cmp.Or(p.Arch, k.arch)
}

func addCluster(c *call, p struct {
	ClusterName, ClusterType, Hypervisor string `param:",required"`
	Zone                                 *zone  `param:"zoneid,required"`
	Pod                                  *pod   `param:"podid,required"`
	clusterChoices
}) (reply, error) {
	kind := c.findHypervisor(p.Hypervisor)
	switch err := cmp.Or(checkPodInZone(p.Pod, p.Zone), p.check()); {
	case err != nil:
		return reply{}, err
	case p.ClusterType != "CloudManaged" && p.ClusterType != "ExternalManaged":
		return reply{}, invalid("No enum constant com.cloud.org.Cluster.ClusterType.%s", p.ClusterType)
	case kind == nil:
		return reply{}, invalid("Could not find corresponding resource manager for %s", p.Hypervisor)
	case c.findCluster(p.Pod, p.ClusterName) != nil:
		return reply{}, internal("Unable to create cluster %s in pod and data center with specified ids", p.ClusterName)
	case p.ClusterType == "ExternalManaged": // No vCenter answers.
		return reply{}, internal("Unable to add the external cluster")
	}
	k := c.addCluster(p.Pod, p.ClusterName, kind)
	k.cpuOvercommit = factor(factor(c.setting(cpuFactor)).decimal())
	k.memoryOvercommit = factor(factor(c.setting(memoryFactor)).decimal())
	p.apply(k)
	return listOf("cluster", 1, []clusterReply{k.reply()}), nil
}

func updateCluster(c *call, p struct {
	Cluster                              *cluster `param:"id,required"`
	ClusterName, ClusterType, Hypervisor string
	clusterChoices
}) (reply, error) {
	k := p.Cluster
	switch other := c.findCluster(k.pod, p.ClusterName); {
	case k.Removed:
		return reply{}, invalid("Unable to find the cluster by id=%d", k.Num)
	case p.check() != nil:
		return reply{}, p.check()
	case p.ClusterName != "" && k.hypervisor.name == "VMware":
		return reply{}, invalid("Renaming VMware cluster is not supported as it could cause problems if the updated  " +
			"cluster name is not mapped on VCenter.")
	case other != nil && other != k:
		return reply{}, internal("Entity already exists")
	case p.Arch != "" && p.Arch != k.arch && c.hostsIn(k) != nil:
		return reply{}, invalid("Cluster has host(s) present with arch type(s): %s", k.arch)
	}
	k.name, k.clusterType = cmp.Or(p.ClusterName, k.name), cmp.Or(p.ClusterType, k.clusterType)
	k.hypervisor = cmp.Or(c.findHypervisor(p.Hypervisor), k.hypervisor)
	p.apply(k)
	return one("cluster", k.reply()), nil
}

func deleteCluster(c *call, p struct {
	Cluster *cluster `param:"id,required"`
}) (reply, error) {
	switch k := p.Cluster; {
	case k.Removed:
		return reply{}, internal("Cluster: %d does not exist", k.Num)
	case c.hostsIn(k) != nil:
		return reply{}, internal("Cluster: %d cannot be removed. Cluster still has hosts", k.Num)
	case first(c, func(pool *storagePool) bool { return pool.cluster == k }) != nil:
		return reply{}, internal("Cluster: %s cannot be removed. Cluster still has storage pools", k.name)
	}
	p.Cluster.Removed = true
	c.release(p.Cluster)
	return success, nil
}
