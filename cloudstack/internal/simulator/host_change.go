package simulator

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

var hostFamily = family{commands: []command{
	syncCommand("listHosts", rootAdmin, listHosts),
	syncCommand("addHost", rootAdmin, addHost),
	syncCommand("updateHost", rootAdmin, updateHost),
	syncCommand("updateHostPassword", rootAdmin, updateHostPassword),
	syncCommand("deleteHost", rootAdmin, deleteHost),
	jobCommand("prepareHostForMaintenance", rootAdmin, prepareHostForMaintenance),
	jobCommand("cancelHostMaintenance", rootAdmin, cancelHostMaintenance),
}}

// The resource states of a host besides Enabled and Disabled. A pool has the first too.
const (
	maintenanceState     = "Maintenance"
	preparingMaintenance = "PrepareForMaintenance"
	errorInMaintenance   = "ErrorInMaintenance"
)

// evacuationTime is how long a host's instances take to leave it.
const evacuationTime = 200 * time.Millisecond

type hostParam struct {
	Host *host `param:"id,required"`
}

type addHostParams struct {
	URL, Hypervisor                 string   `param:",required"`
	Zone                            *zone    `param:"zoneid,required"`
	Pod                             *pod     `param:"podid,required"`
	Cluster                         *cluster `param:"clusterid"`
	ClusterName, Username, Password string
	HostTags                        []string
}

// cluster returns the cluster that the parameters name. One that is named and does not exist is made.
func (p addHostParams) cluster(c *call, kind *hypervisor) *cluster {
	name := cmp.Or(p.ClusterName, "Standalone-"+p.URL)
	k := cmp.Or(p.Cluster, c.findCluster(p.Pod, name))
	if k == nil {
		k = c.addCluster(p.Pod, name, kind)
		k.cpuOvercommit, k.memoryOvercommit = "1", "1"
	}
	return k
}

func addHost(c *call, p addHostParams) (reply, error) {
	kind := c.findHypervisor(p.Hypervisor)
	address, notURL := url.Parse(p.URL)
	switch err := checkPodInZone(p.Pod, p.Zone); {
	case err != nil:
		return reply{}, err
	case p.Cluster != nil && p.Cluster.Removed:
		return reply{}, invalid("can not find cluster for specified clusterId")
	case p.Cluster != nil && p.ClusterName != "":
		return reply{}, invalid("Can't specify cluster by both id and name")
	case p.Username == "" || p.Password == "" && !sameName(p.Hypervisor, "KVM"):
		return reply{}, invalid("Username and Password need to be provided.")
	case notURL != nil || address.Scheme == "":
		return reply{}, invalid("uri.scheme is null %s, add nfs:// (or cifs://) as a prefix", p.URL)
	case kind == nil:
		return reply{}, internal("Do not support HypervisorType %s for %s", p.Hypervisor, p.URL)
	}
	// Every KVM address answers, unless its host is added already.
	k, name, simulated := p.cluster(c, kind), address.Hostname(), kind.name == hypervisorName
	answers := simulated && strings.HasPrefix(name, "sim") ||
		kind.name == "KVM" && first(c, func(h *host) bool { return h.address == name }) == nil
	if !answers || k.hypervisor != kind || address.Scheme != "http" {
		return reply{}, failure(codeInternal, "Unable to add the host: Cannot find the server resources at %s", p.URL)
	}
	h := c.addHost(k, name)
	if simulated {
		h.address = fmt.Sprintf("172.16.%d.%d", 15+h.Num/200, 20+h.Num%200)
	} else {
		h.name = "kvm-" + strings.ReplaceAll(name, ".", "-")
	}
	h.username, h.password, h.tags = p.Username, p.Password, hostTags(p.HostTags)
	if c.AtLeast(gpuRelease) {
		h.gpus.hardware = simulatedHardware()
	}
	return listOf("host", 1, []hostReply{c.hostReply(h, nil)}), nil
}

func hostTags(sent []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(splitTags(new(strings.Join(sent, ","))))))
}

func updateHost(c *call, p struct {
	hostParam
	Name, AllocationState string
	HostTags              *string
}) (reply, error) {
	h := p.Host
	events := map[string]string{"enable": allocationEnabled, "disable": allocationDisabled}
	state := events[strings.ToLower(p.AllocationState)]
	switch {
	case h.Removed:
		return reply{}, invalid("Host with id %d doesn't exist", h.Num)
	case p.AllocationState != "" && state == "":
		return reply{}, failure(codeInternal,
			"Failed to update host:%d,Invalid allocation state: %s, only Enable/Disable are allowed",
			h.Num, p.AllocationState)
	case state != "" && h.inMaintenance():
		return reply{}, failure(codeInternal,
			"Failed to update host:%d,No next resource state found for current state = %s event = %s",
			h.Num, h.resourceState, p.AllocationState)
	}
	h.name, h.resourceState = cmp.Or(p.Name, h.name), cmp.Or(state, h.resourceState)
	if p.HostTags != nil {
		h.tags = hostTags([]string{*p.HostTags})
	}
	return one("host", c.hostReply(h, nil)), nil
}

func (h *host) inMaintenance() bool { return strings.Contains(h.resourceState, maintenanceState) }

func updateHostPassword(_ *call, p struct {
	Host               *host  `param:"hostid"`
	Username, Password string `param:",required"`
}) (reply, error) {
	switch h := p.Host; {
	case h == nil:
		return reply{}, invalid("You should provide an host id.")
	case h.cluster.hypervisor.name != "KVM":
		return reply{}, invalid("This operation is not supported for this hypervisor type")
	case h.username != p.Username:
		return reply{}, invalid("The username is not same for the hosts..")
	}
	p.Host.password = p.Password
	return success, nil
}

// HostPassword returns the password that the server logs in to a host with, which no command shows.
func (s *Server) HostPassword(id string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return find[*host](s, id).password
}

func (s *Server) instancesOn(h *host) []*instance {
	return where(s, func(vm *instance) bool { return vm.host == h })
}

func (s *Server) systemVMsOn(h *host) []*systemVM {
	return where(s, func(vm *systemVM) bool { return vm.host == h })
}

func prepareHostForMaintenance(c *call, p hostParam) (reply, error) {
	h := p.Host
	preparing := func(other *host) bool { return other.resourceState == preparingMaintenance }
	switch {
	case h.Removed:
		return reply{}, invalid("Unable to find host with ID: %d. Please specify a valid host ID.", h.Num)
	case h.resourceState == maintenanceState || preparing(h):
		return reply{}, internal("Failed to prepare host for maintenance due to: Host is already in state %s. "+
			"Cannot recall for maintenance until resolved.", h.resourceState)
	case slices.ContainsFunc(c.hostsIn(h.cluster), preparing):
		return reply{}, internal("Failed to prepare host for maintenance due to: There are other servers attempting "+
			"migrations for maintenance. Found hosts in PrepareForMaintenance OR ErrorInPrepareForMaintenance STATUS "+
			"in cluster %s", h.cluster.name)
	case h.resourceState == allocationDisabled:
		return reply{}, internal("Failed to prepare host for maintenance due to: Cannot transit resource state of %s "+
			"to MaintenanceNo next resource state found for current state = Disabled event = AdminAskMaintenance",
			h.name)
	}
	h.resourceState = preparingMaintenance
	// The host stays in that state after this refusal.
	if len(c.instancesOn(h))+len(c.systemVMsOn(h)) > 0 && !slices.ContainsFunc(c.hostsIn(h.cluster), (*host).usable) {
		return reply{}, internal("Failed to prepare host for maintenance due to: Unable to prepare for maintenance "+
			"host %s", h.name)
	}
	c.After(evacuationTime, func() { c.evacuate(h) })
	return c.hostResult(h), nil
}

// evacuate moves what it can to other hosts of the cluster, and powers off the instances that have a GPU.
func (s *Server) evacuate(h *host) {
	if h.resourceState != preparingMaintenance {
		return
	}
	h.resourceState = maintenanceState
	for _, vm := range s.systemVMsOn(h) {
		vm.host = cmp.Or(first(s, func(other *host) bool { return other.cluster == h.cluster && other.usable() }), h)
	}
	for _, vm := range s.instancesOn(h) {
		if vm.offering.profile != nil {
			s.stopInstance(vm)
		} else if next := s.place(vm, placementParams{Cluster: h.cluster}); next != nil {
			vm.host, vm.lastHost = next, next
		} else {
			h.resourceState = errorInMaintenance
		}
	}
}

func cancelHostMaintenance(c *call, p hostParam) (reply, error) {
	if h := p.Host; h.Removed || !h.inMaintenance() {
		return reply{}, internal("Cannot perform cancelMaintenance when resource state is %s, host: %s",
			h.resourceState, h.name)
	}
	p.Host.resourceState = allocationEnabled
	return c.hostResult(p.Host), nil
}

// deleteHost leaves the rows of the host's GPU devices.
func deleteHost(c *call, p struct {
	hostParam
	Forced bool
}) (reply, error) {
	h := p.Host
	switch {
	case h.Removed:
		return reply{}, invalid("Host with ID [%d] was not found", h.Num)
	case h.resourceState != maintenanceState && !p.Forced:
		return reply{}, internal("Host with UUID [%s] is not in maintenance mode and no forced deletion was requested.",
			h.ID)
	}
	for _, vm := range c.instancesOn(h) {
		c.stopInstance(vm)
	}
	h.Removed = true
	c.release(h)
	return success, nil
}
