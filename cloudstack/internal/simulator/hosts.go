package simulator

import (
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

type host struct {
	record
	name, address string
	cluster       *cluster
	resourceState string
	tags          []string
	// username and password are what the server logs in with.
	username, password string
	// cpuSpeed is in MHz and memory in MiB.
	cpuNumber, cpuSpeed, memory int
	gpus                        hostGPUs
}

func (h *host) zone() *zone { return h.cluster.pod.zone }

// cpuLimit is how many MHz the host's instances may have together.
func (h *host) cpuLimit() int { return h.cluster.cpuOvercommit.times(h.cpuNumber * h.cpuSpeed) }

// memoryLimit is how many MiB the host's instances may have together.
func (h *host) memoryLimit() int { return h.cluster.memoryOvercommit.times(h.memory) }

// usable reports whether anything may start on the host.
func (h *host) usable() bool {
	return !h.Removed && h.resourceState == allocationEnabled && h.cluster.allocationState == allocationEnabled
}

// hostDetails are the values of the details parameter, which choose the parts of a reply.
var hostDetails = []string{"all", "capacity", "core", "events", "stats", "min"}

type hostReply struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	State     string `json:"state"`
	Type      string `json:"type"`
	IPAddress string `json:"ipaddress"`
	placeFields
	ClusterType       string `json:"clustertype,omitempty"`
	Version           string `json:"version"`
	Hypervisor        string `json:"hypervisor"`
	HypervisorVersion string `json:"hypervisorversion,omitempty"`
	Arch              string `json:"arch,omitempty"`
	CPUNumber         int    `json:"cpunumber"`
	CPUSpeed          int    `json:"cpuspeed"`
	MemoryAllocated   int64  `json:"memoryallocated"`
	Capabilities      string `json:"capabilities"`
	LastPinged        string `json:"lastpinged"`
	Created           string `json:"created"`
	Events            string `json:"events,omitempty"`
	ResourceState     string `json:"resourcestate"`
	*hostExtras
	*hostCapacity
	pendingJob
}

// hostExtras is what details=core leaves out.
type hostExtras struct {
	GPUTotal             *int64           `json:"gputotal,omitempty"`
	GPUUsed              *int64           `json:"gpuused,omitempty"`
	GPUGroups            []*gpuGroupReply `json:"gpugroup,omitempty"`
	IsLocalStorageActive bool             `json:"islocalstorageactive"`
	HA                   struct {
		Enabled bool   `json:"haenable"`
		State   string `json:"hastate"`
	} `json:"hostha"`
	OutOfBand struct {
		PowerState string `json:"powerstate"`
		Enabled    bool   `json:"enabled"`
	} `json:"outofbandmanagement"`
	UEFI           bool `json:"ueficapability"`
	HasAnnotations bool `json:"hasannotations"`
}

type hostCapacity struct {
	CPUAllocated                     string `json:"cpuallocated"`
	CPUAllocatedValue                int64  `json:"cpuallocatedvalue"`
	CPUAllocatedPercentage           string `json:"cpuallocatedpercentage"`
	CPUAllocatedWithOverprovisioning string `json:"cpuallocatedwithoverprovisioning"`
	CPUWithOverprovisioning          string `json:"cpuwithoverprovisioning"`
	MemoryTotal                      int64  `json:"memorytotal"`
	MemoryWithOverprovisioning       string `json:"memorywithoverprovisioning"`
	MemoryAllocatedPercentage        string `json:"memoryallocatedpercentage"`
	MemoryAllocatedBytes             int64  `json:"memoryallocatedbytes"`
	HAHost                           bool   `json:"hahost"`
	Tags                             string `json:"hosttags,omitempty"`
	ExplicitTags                     string `json:"explicithosttags,omitempty"`
	IsTagARule                       *bool  `json:"istagarule,omitempty"`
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
		profile := vgpuReply{row.profile, row.gpuDisplay, row.perGPU, row.free, row.total}
		groups[at].VGPUs = append(groups[at].VGPUs, profile)
	}
	return groups
}

func (c *call) hostReply(h *host, details []string) hostReply {
	wants := func(parts ...string) bool {
		return len(details) == 0 ||
			slices.ContainsFunc(details, func(d string) bool { return d == "all" || slices.Contains(parts, d) })
	}
	r := hostReply{
		ID: h.ID, Name: h.name, State: "Up", Type: "Routing", IPAddress: h.address, placeFields: h.cluster.place(),
		ClusterType: h.cluster.clusterType, Version: c.options.Version, Hypervisor: h.cluster.hypervisor.name,
		CPUNumber: h.cpuNumber, CPUSpeed: h.cpuSpeed, Capabilities: "hvm", LastPinged: date(c.Now()),
		Created: date(h.Created), ResourceState: h.resourceState,
	}
	if !wants("capacity", "core", "events", "stats") {
		r.ZoneName, r.PodName, r.ClusterName, r.ClusterType = "", "", "", ""
	}
	if wants("capacity", "core") {
		r.HypervisorVersion, r.Arch = c.options.Version, h.cluster.arch
	}
	if wants("events") {
		r.Events = "AgentDisconnected; AgentConnected; ManagementServerDown; Ping; ShutdownRequested; Remove; " +
			"HostDown; StartAgentRebalance; PingTimeout"
	}
	if slices.Contains(details, "core") {
		return r
	}
	r.hostExtras = &hostExtras{}
	r.HA.State, r.OutOfBand.PowerState = "Disabled", "Disabled"
	if len(h.gpus.summary) > 0 {
		total, used := gpuTotals(h)
		r.GPUTotal, r.GPUUsed, r.GPUGroups = &total, &used, gpuGroupReplies(h)
	}
	if wants("capacity") {
		load := c.loadOn(h)
		cpu := load.cpu.percent() + "%"
		r.MemoryAllocated = load.memory.used
		r.hostCapacity = &hostCapacity{
			CPUAllocated: cpu, CPUAllocatedValue: load.cpu.used, CPUAllocatedPercentage: cpu,
			CPUAllocatedWithOverprovisioning: cpu,
			CPUWithOverprovisioning:          strconv.FormatInt(load.cpu.total, 10),
			MemoryTotal:                      load.memory.total,
			MemoryWithOverprovisioning:       strconv.FormatInt(load.memory.total, 10),
			MemoryAllocatedPercentage:        load.memory.percent() + "%", MemoryAllocatedBytes: load.memory.used,
			Tags: strings.Join(h.tags, ","),
		}
		if len(h.tags) > 0 {
			r.IsTagARule = new(false)
		}
		if c.AtLeast("4.20") {
			r.ExplicitTags = r.Tags
		}
	}
	return r
}

func (c *call) hostResult(h *host) reply {
	r := c.hostReply(h, nil)
	r.pendingJob = pendingJob{c.JobID, new(engine.JobPending)}
	return one("host", r)
}

// hostPlaceParams narrow a list to the hosts of a zone, a pod or a cluster.
type hostPlaceParams struct {
	Zone    *zone    `param:"zoneid"`
	Pod     *pod     `param:"podid"`
	Cluster *cluster `param:"clusterid"`
}

func (p hostPlaceParams) holds(k *cluster) bool {
	return is(p.Zone, k.pod.zone) && is(p.Pod, k.pod) && is(p.Cluster, k)
}

func listHosts(c *call, p struct {
	ID *host
	hostPlaceParams
	Name, State, ResourceState, Hypervisor, Arch *string
	Keyword, Type                                string
	Details                                      []string
}) (reply, error) {
	if slices.ContainsFunc(p.Details, func(d string) bool { return !slices.Contains(hostDetails, d) }) {
		return reply{}, invalid("The details parameter contains a non permitted value. The allowed values are [%s]",
			strings.Join(hostDetails, ", "))
	}
	keyword, hostType := like(p.Keyword), like(p.Type)
	rows := narrow(c, p.ID, func(h *host) bool {
		return p.holds(h.cluster) && nameIs(p.Name, h.name) && nameIs(p.State, "Up") && hostType("Routing") &&
			nameIs(p.ResourceState, h.resourceState) && nameIs(p.Hypervisor, h.cluster.hypervisor.name) &&
			nameIs(p.Arch, h.cluster.arch) && keyword(h.name, "Up", "Routing")
	})
	return page(c, "host", rows, func(h *host) hostReply { return c.hostReply(h, p.Details) }), nil
}
