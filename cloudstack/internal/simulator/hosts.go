package simulator

import "slices"

type hostReply struct {
	ID                   string           `json:"id"`
	Name                 string           `json:"name"`
	State                string           `json:"state"`
	Type                 string           `json:"type"`
	IPAddress            string           `json:"ipaddress"`
	ZoneID               string           `json:"zoneid"`
	PodID                string           `json:"podid"`
	Version              string           `json:"version"`
	Hypervisor           string           `json:"hypervisor"`
	CPUNumber            int              `json:"cpunumber"`
	CPUSpeed             int              `json:"cpuspeed"`
	GPUTotal             *int64           `json:"gputotal,omitempty"`
	GPUUsed              *int64           `json:"gpuused,omitempty"`
	GPUGroups            []*gpuGroupReply `json:"gpugroup,omitempty"`
	Capabilities         string           `json:"capabilities"`
	ClusterID            string           `json:"clusterid"`
	IsLocalStorageActive bool             `json:"islocalstorageactive"`
	Created              string           `json:"created"`
	HA                   struct {
		Enabled bool   `json:"haenable"`
		State   string `json:"hastate"`
	} `json:"hostha"`
	OutOfBand struct {
		PowerState string `json:"powerstate"`
		Enabled    bool   `json:"enabled"`
	} `json:"outofbandmanagement"`
	ResourceState  string `json:"resourcestate"`
	UEFI           bool   `json:"ueficapability"`
	HasAnnotations bool   `json:"hasannotations"`
}

type gpuGroupReply struct {
	Name  string      `json:"gpugroupname"`
	VGPUs []vgpuReply `json:"vgpu"`
}

type vgpuReply struct {
	Type string `json:"vgputype"`
	gpuDisplay
	PerGPU    *int64 `json:"maxvgpuperpgpu,omitempty"`
	Remaining int64  `json:"remainingcapacity"`
	Max       int64  `json:"maxcapacity"`
}

func gpuGroupReplies(h *host) []*gpuGroupReply {
	var groups []*gpuGroupReply
	for _, row := range h.gpus.summary {
		at := slices.IndexFunc(groups, func(g *gpuGroupReply) bool { return g.Name == row.card })
		if at < 0 {
			at, groups = len(groups), append(groups, &gpuGroupReply{Name: row.card})
		}
		groups[at].VGPUs = append(groups[at].VGPUs, vgpuReply{row.profile, row.gpuDisplay, row.perGPU, row.free, row.total})
	}
	return groups
}

func (c *call) hostReply(h *host, details []string) hostReply {
	r := hostReply{
		ID: h.id, Name: h.name, State: "Up", Type: "Routing", IPAddress: h.address, ZoneID: h.zone().id, PodID: h.cluster.pod.id,
		Version: c.options.Version, Hypervisor: hypervisorName, CPUNumber: h.cpuNumber, CPUSpeed: h.cpuSpeed, Capabilities: "hvm",
		ClusterID: h.cluster.id, Created: date(h.created), ResourceState: "Enabled",
	}
	r.HA.State, r.OutOfBand.PowerState = "Disabled", "Disabled"
	if len(h.gpus.summary) > 0 && !slices.Contains(details, "core") {
		total, used := gpuTotals(h)
		r.GPUTotal, r.GPUUsed, r.GPUGroups = &total, &used, gpuGroupReplies(h)
	}
	return r
}

func listHosts(c *call, p struct {
	ID                                     *host
	Zone                                   *zone    `param:"zoneid"`
	Pod                                    *pod     `param:"podid"`
	Cluster                                *cluster `param:"clusterid"`
	Name, State, ResourceState, Hypervisor *string
	Keyword, Type                          string
	Details                                []string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(h *host) bool {
		return is(p.Zone, h.zone()) && is(p.Pod, h.cluster.pod) && is(p.Cluster, h.cluster) && nameIs(p.Name, h.name) &&
			nameIs(p.State, "Up") && nameIs(p.ResourceState, "Enabled") && nameIs(p.Hypervisor, hypervisorName) &&
			like(p.Type)("Routing") && keyword(h.name, "Up", "Routing")
	})
	return page(c, "host", rows, func(h *host) hostReply { return c.hostReply(h, p.Details) }), nil
}
