package simulator

import (
	"crypto/rand"
	"slices"
	"strings"
)

// placementParams narrow the hosts for one start.
type placementParams struct {
	Host    *host    `param:"hostid"`
	Cluster *cluster `param:"clusterid"`
	Pod     *pod     `param:"podid"`
	// withoutLastHost is set if a root admin asks for a new search.
	withoutLastHost bool
}

func (p placementParams) check(c *call) error {
	switch {
	case p.Pod != nil && !c.isRoot():
		return denied("Parameter podid can only be specified by a Root Admin, permission denied")
	case p.Cluster != nil && !c.isRoot():
		return denied("Parameter clusterid can only be specified by a Root Admin, permission denied")
	case p.Host == nil:
		return nil
	case !c.isRoot():
		return denied("Parameter hostid can only be specified by a Root Admin, permission denied")
	case p.Host.Removed:
		return invalid("Unable to find the host to deploy the VM, host id=%d", p.Host.Num)
	}
	return nil
}

// place returns the first host that can run the instance, trying its last one first, or nil.
func (s *Server) place(vm *instance, within placementParams) *host {
	hosts := all[*host](s)
	if mode := vm.details[detailUEFI]; strings.EqualFold(mode, "secure") || strings.EqualFold(mode, "legacy") {
		hosts = nil // None has UEFI, which is looked at only in the search for a new one.
	}
	if vm.lastHost != nil && !within.withoutLastHost {
		hosts = slices.Insert(hosts, 0, vm.lastHost)
	}
	others := where(s, func(other *instance) bool { return other != vm && other.host != nil })
	for _, strict := range []bool{false, true} {
		for _, h := range hosts {
			if h.zone() == vm.zone && is(within.Host, h) && is(within.Cluster, h.cluster) &&
				is(within.Pod, h.cluster.pod) &&
				(!within.withoutLastHost || hasAllTags(h.tags, splitTags(vm.offering.hostTags))) &&
				s.hasRoom(h, vm, others) && vm.mayJoin(h, others, strict) {
				return h
			}
		}
	}
	return nil
}

// hasRoom checks the host's state, tags, dedication, storage, CPUs, memory and GPUs.
func (s *Server) hasRoom(h *host, vm *instance, others []*instance) bool {
	size := vm.size()
	cpu, memory := size.cpuNumber*size.cpuSpeed, size.memory
	for _, other := range others {
		if other.host == h {
			used := other.size()
			cpu, memory = cpu+used.cpuNumber*used.cpuSpeed, memory+used.memory
		}
	}
	o := vm.offering
	// From 4.20 on, the last host is held only to strict tags, of which there are none by default.
	tagged := hasAllTags(h.tags, splitTags(o.hostTags)) || h == vm.lastHost && s.AtLeast("4.20")
	return h.usable() && tagged && s.admits(h, vm) && s.hasStorage(h, vm) &&
		size.cpuNumber <= h.cpuNumber && size.cpuSpeed <= h.cpuSpeed &&
		cpu <= h.cpuLimit() && memory <= h.memoryLimit() && h.cluster.takes(vm) &&
		(o.profile == nil || len(s.availableGPUs(h, o.profile, vm)) >= o.gpus())
}

// mayJoin applies the instance's affinity groups, or only the strict ones among them.
func (vm *instance) mayJoin(h *host, others []*instance, strictOnly bool) bool {
	for _, g := range vm.affinityGroups {
		if g.Removed || g.kind == explicitDedication || strictOnly && strings.HasPrefix(g.kind, "non-strict") {
			continue
		}
		apart := strings.HasSuffix(g.kind, "anti-affinity")
		if slices.ContainsFunc(others, func(other *instance) bool {
			return slices.Contains(other.affinityGroups, g) && (other.host == h) == apart
		}) {
			return false
		}
	}
	return true
}

// startInstance runs a stopped instance, with the GPUs of its offering. If it cannot, the instance stays stopped.
func (s *Server) startInstance(vm *instance, within placementParams) error {
	if err := vm.checkSized("offering.ServiceOffering"); err != nil {
		return err
	}
	h := s.place(vm, within)
	switch {
	case h != nil || !s.AtLeast("4.19") || s.hasTaggedHost(vm.offering):
	case vm.lastHost == nil:
		return internal("No suitable host found.")
	default:
		return vm.notOrchestrated()
	}
	if h == nil || !vm.template.ready {
		if vm.lastHost != nil {
			vm.details[detailCapacityFreed] = "false"
		}
		return vm.noCapacity()
	}
	for _, n := range vm.nics {
		if err := s.implementNetwork(n.network); err != nil {
			return err
		}
	}
	if o := vm.offering; o.profile == nil {
		s.releaseIdleGPUs(vm)
	} else if slices.ContainsFunc(s.allocateGPUs(h, o.profile, o.gpus(), vm),
		func(d *gpuDevice) bool { return !d.reported() }) {
		return internal("Unable to orchestrate the start of %s", vm)
	}
	s.provisionVolumes(vm, h)
	vm.state, vm.host, vm.lastHost, vm.updated = instanceRunning, h, h, s.Now()
	delete(vm.details, detailNeverStarted)
	vm.details["cpuOvercommitRatio"] = h.cluster.cpuOvercommit.decimal()
	vm.details["memoryOvercommitRatio"] = h.cluster.memoryOvercommit.decimal()
	return nil
}

// hasTaggedHost reports whether any host has the offering's host tags, if it has some.
func (s *Server) hasTaggedHost(o *serviceOffering) bool {
	tags := splitTags(o.hostTags)
	return len(tags) == 0 || first(s, func(h *host) bool { return hasAllTags(h.tags, tags) }) != nil
}

// chooseGPUsAgain is what the server does whenever it describes a running instance to its host. It changes only the
// record: the guest keeps the devices that it has.
func (s *Server) chooseGPUsAgain(vm *instance) error {
	o := vm.offering
	if o.profile == nil || vm.state != instanceRunning {
		return nil
	}
	if len(s.availableGPUs(vm.host, o.profile, vm)) < o.gpus() {
		return internal("Not enough GPU devices available for %s", vm)
	}
	s.freeGPUs(vm)
	s.allocateGPUs(vm.host, o.profile, o.gpus(), vm)
	return nil
}

// releaseIdleGPUs frees the devices of an instance that runs without a GPU, once its host reports that.
func (s *Server) releaseIdleGPUs(vm *instance) {
	s.After(statsInterval, func() {
		if vm.state == instanceRunning && vm.offering.profile == nil {
			s.freeGPUs(vm)
		}
	})
}

func (vm *instance) notOrchestrated() error {
	return internal(`Unable to orchestrate the start of VM instance {"instanceName":%q,"uuid":%q}.`,
		vm.instanceName(), vm.ID)
}

// noCapacity is the error of a start that finds no host. It never says what was short.
func (vm *instance) noCapacity() error {
	switch {
	case vm.lastHost != nil:
		return internal("Unable to start a VM [%s] due to [Unable to create a deployment for %s after 2 attempts].",
			vm.ID, vm)
	case len(vm.affinityGroups) > 0:
		return failure(codeInsufficientCapacity, "No destination found for a deployment for %s, Please check the "+
			"affinity groups provided, there may not be sufficient capacity to follow them", vm)
	}
	return failure(codeInsufficientCapacity, "No destination found for a deployment for %s", vm)
}

// startAndAnswer starts an instance for a caller. Only the first start of an instance reveals its password.
func (c *call) startAndAnswer(vm *instance, within placementParams, password string) (reply, error) {
	first := vm.lastHost == nil
	if err := c.startInstance(vm, within); err != nil {
		if !c.isRoot() && strings.Contains(err.Error(), "Unable to create a deployment") {
			err = internal("Unable to start a VM [%s] due to insufficient capacity", vm.ID)
		}
		return reply{}, err
	}
	r := c.instanceInJob(vm)
	if first && vm.template.passwordEnabled {
		r.Password = password
	}
	return one("virtualmachine", r), nil
}

// stopInstance stops an instance if it runs.
func (s *Server) stopInstance(vm *instance) {
	if vm.state != instanceRunning {
		return
	}
	vm.state, vm.host, vm.updated = instanceStopped, nil, s.Now()
	vm.details[detailCapacityFreed] = "false"
	if s.settingBool("gpu.detach.on.stop", vm.account.domain) {
		s.freeGPUs(vm)
	}
}

func startVirtualMachine(c *call, p struct {
	instanceParam
	placementParams
	ConsiderLastHost *bool
}) (reply, error) {
	switch err := p.check(c); {
	case err != nil:
		return reply{}, err
	case p.VM.state == instanceRunning:
		return reply{}, invalid("The virtual machine %s (%s) is already running", p.VM.ID, p.VM.displayName)
	case p.VM.state == instanceError && c.place(p.VM, p.placementParams) == nil:
		return reply{}, p.VM.noCapacity() // A host is sought before the state is looked at.
	case p.VM.state != instanceStopped:
		return reply{}, p.VM.notOrchestrated()
	}
	p.withoutLastHost = c.isRoot() && !valueOr(p.ConsiderLastHost, true)
	return c.startAndAnswer(p.VM, p.placementParams, rand.Text()[:6])
}

func stopVirtualMachine(c *call, p instanceParam) (reply, error) {
	c.stopInstance(p.VM)
	return c.instanceAnswer(p.VM), nil
}

func rebootVirtualMachine(c *call, p instanceParam) (reply, error) {
	vm := p.VM
	if vm.state != instanceRunning {
		return reply{}, invalid("The Instance %s (%s) is not running, unable to reboot it", vm.ID, vm.displayName)
	}
	if err := c.chooseGPUsAgain(vm); err != nil {
		return reply{}, err
	}
	return c.instanceAnswer(vm), nil
}
