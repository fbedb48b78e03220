package simulator

import "fmt"

var infrastructureFamily = family{
	seed: seedInfrastructure,
	commands: []command{
		syncCommand("listZones", anyone, listZones),
		syncCommand("listPods", rootAdmin, listPods),
		syncCommand("listClusters", rootAdmin, listClusters),
		syncCommand("listHosts", rootAdmin, listHosts),
		syncCommand("listStoragePools", rootAdmin, listStoragePools),
		syncCommand("listPhysicalNetworks", rootAdmin, listPhysicalNetworks),
		syncCommand("listCapacity", rootAdmin, listCapacity),
	},
}

type zone struct {
	record
	name, token       string
	physicalNetworkID string
	// networkType is "Advanced" or "Basic".
	networkType    string
	dns, guestCIDR string
	securityGroups bool
	localStorage   bool
}

type pod struct {
	record
	name                             string
	zone                             *zone
	gateway, netmask, startIP, endIP string
}

type cluster struct {
	record
	name string
	pod  *pod
}

// A storagePool is a cluster's primary storage.
type storagePool struct {
	record
	name    string
	cluster *cluster
	bytes   int64
}

type host struct {
	record
	name, address string
	cluster       *cluster
	// cpuSpeed is in MHz and memory in MB.
	cpuNumber, cpuSpeed, memory int
	gpus                        hostGPUs
}

func (h *host) zone() *zone { return h.cluster.pod.zone }

const (
	hypervisorName   = "Simulator"
	hostArch         = "x86_64"
	hostClusterType  = "CloudManaged"
	overprovisioning = 30
)

func seedInfrastructure(s *Server) {
	s.zone = insert(s, &zone{
		physicalNetworkID: newUUID(),
		name:              "Sandbox-simulator", token: newUUID(), networkType: "Advanced", dns: "192.0.2.6", guestCIDR: "10.1.1.0/24",
	})
	p := insert(s, &pod{
		name: "POD0", zone: s.zone, gateway: "172.16.15.1", netmask: "255.255.255.0", startIP: "172.16.15.2", endIP: "172.16.15.200",
	})
	for i := range 2 {
		c := insert(s, &cluster{name: fmt.Sprintf("C%d", i), pod: p})
		insert(s, &storagePool{name: fmt.Sprintf("PS%d", i), cluster: c, bytes: 1 << 40})
		for j := range 2 {
			insert(s, &host{
				name: "SimulatedAgent." + newUUID(), address: fmt.Sprintf("172.16.15.%d", 10+2*i+j), cluster: c,
				cpuNumber: 4, cpuSpeed: 8000, memory: 8192,
			})
		}
	}
}
