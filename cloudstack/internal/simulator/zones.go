package simulator

import (
	"fmt"
	"slices"
	"strconv"
)

type zoneReply struct {
	ID                    string     `json:"id"`
	Name                  string     `json:"name"`
	DNS1                  string     `json:"dns1,omitempty"`
	InternalDNS1          string     `json:"internaldns1,omitempty"`
	GuestCIDR             string     `json:"guestcidraddress,omitempty"`
	NetworkType           string     `json:"networktype"`
	SecurityGroups        bool       `json:"securitygroupsenabled"`
	GPUTotal              *int64     `json:"gputotal,omitempty"`
	GPUUsed               *int64     `json:"gpuused,omitempty"`
	AllocationState       string     `json:"allocationstate"`
	Token                 string     `json:"zonetoken"`
	DHCPProvider          string     `json:"dhcpprovider"`
	LocalStorage          bool       `json:"localstorageenabled"`
	Tags                  []tagReply `json:"tags"`
	AllowUserSpecifyVRMTU bool       `json:"allowuserspecifyvrmtu"`
	PrivateMaxMTU         int        `json:"routerprivateinterfacemaxmtu"`
	PublicMaxMTU          int        `json:"routerpublicinterfacemaxmtu"`
	Type                  string     `json:"type"`
	NSX                   bool       `json:"isnsxenabled"`
	MultiArch             bool       `json:"ismultiarch"`
	ASNRange              string     `json:"asnrange"`
	RoutedMode            bool       `json:"routedmodeenabled"`
	HasAnnotations        bool       `json:"hasannotations"`
}

func (c *call) zoneReply(z *zone) zoneReply {
	r := zoneReply{
		ID: z.ID, Name: z.name, NetworkType: z.networkType, SecurityGroups: z.securityGroups,
		AllocationState: z.allocationState, Token: z.token, DHCPProvider: "VirtualRouter", LocalStorage: z.localStorage,
		Tags: []tagReply{}, PrivateMaxMTU: 1500, PublicMaxMTU: 1500, Type: "Core", RoutedMode: true,
	}
	if c.isRoot() {
		r.DNS1, r.InternalDNS1, r.GuestCIDR = z.dns, z.dns, z.guestCIDR
	}
	if c.AtLeast(gpuRelease) {
		total, used := gpuTotals(where(c, func(h *host) bool { return h.zone() == z })...)
		r.GPUTotal, r.GPUUsed = &total, &used
	}
	return r
}

func listZones(c *call, p struct {
	ID                *zone
	IDs               []*zone `param:",since"`
	Domain            *domain `param:"domainid"`
	Name, NetworkType *string
	Keyword           string
	Tags              paramMap
}) (reply, error) {
	if p.ID != nil && len(p.IDs) > 0 {
		return reply{}, invalid("Specify either id or ids but not both parameters")
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(z *zone) bool {
		if !nameIs(p.NetworkType, z.networkType) || len(p.IDs) > 0 && !slices.Contains(p.IDs, z) {
			return false
		}
		// An ID overrides the name, and a name the other filters. No zone is dedicated to a domain or has tags.
		if p.ID != nil || p.Name != nil {
			return p.ID != nil || nameIs(p.Name, z.name)
		}
		return keyword(z.name) && p.Domain == nil && p.Tags == nil
	})
	return page(c, "zone", rows, c.zoneReply), nil
}

// placeFields names the zone, pod and cluster that an object lies in.
type placeFields struct {
	ZoneID      string `json:"zoneid"`
	ZoneName    string `json:"zonename,omitempty"`
	PodID       string `json:"podid,omitempty"`
	PodName     string `json:"podname,omitempty"`
	ClusterID   string `json:"clusterid,omitempty"`
	ClusterName string `json:"clustername,omitempty"`
}

func (z *zone) place() placeFields { return placeFields{ZoneID: z.ID, ZoneName: z.name} }

func (p *pod) place() placeFields {
	return placeFields{ZoneID: p.zone.ID, ZoneName: p.zone.name, PodID: p.ID, PodName: p.name}
}

func (k *cluster) place() placeFields {
	place := k.pod.place()
	place.ClusterID, place.ClusterName = k.ID, k.name
	return place
}

type physicalNetworkReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Range     string `json:"broadcastdomainrange"`
	State     string `json:"state"`
	VLAN      string `json:"vlan"`
	Isolation string `json:"isolationmethods"`
}

func (p *physicalNetwork) reply() physicalNetworkReply {
	vlans := fmt.Sprintf("%d-%d", p.firstVLAN, p.lastVLAN)
	return physicalNetworkReply{p.ID, p.name, p.zone.place(), "ZONE", p.state, vlans, p.isolation}
}

func listPhysicalNetworks(c *call, p struct {
	ID   *physicalNetwork
	Zone *zone `param:"zoneid"`
	Name string
}) (reply, error) {
	name := like(p.Name)
	rows := narrow(c, p.ID, func(row *physicalNetwork) bool { return is(p.Zone, row.zone) && name(row.name) })
	return page(c, "physicalnetwork", rows, (*physicalNetwork).reply), nil
}

type podRangeReply struct {
	StartIP      string `json:"startip"`
	EndIP        string `json:"endip"`
	ForSystemVMs string `json:"forsystemvms"`
	VLAN         string `json:"vlanid"`
}

type podReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Gateway         string          `json:"gateway"`
	Netmask         string          `json:"netmask"`
	Ranges          []podRangeReply `json:"ipranges"`
	StartIP         []string        `json:"startip"`
	EndIP           []string        `json:"endip"`
	ForSystemVMs    []string        `json:"forsystemvms"`
	VLAN            []string        `json:"vlanid"`
	AllocationState string          `json:"allocationstate"`
	HasAnnotations  bool            `json:"hasannotations"`
}

func (p *pod) reply() podReply {
	r := podRangeReply{p.startIP, p.endIP, "0", "vlan://untagged"}
	return podReply{
		ID: p.ID, Name: p.name, placeFields: p.zone.place(), Gateway: p.gateway, Netmask: p.netmask,
		Ranges: []podRangeReply{r}, StartIP: []string{r.StartIP}, EndIP: []string{r.EndIP},
		ForSystemVMs: []string{r.ForSystemVMs}, VLAN: []string{r.VLAN}, AllocationState: p.allocationState,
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
