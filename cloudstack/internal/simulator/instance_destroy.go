package simulator

import (
	"slices"
	"time"
)

// purgeDelay is how long the row of an expunged instance stays if its offering asks for a purge.
const purgeDelay = 3 * time.Minute

// failInstance leaves what a failed deploy leaves.
func (s *Server) failInstance(vm *instance) {
	if !vm.live() {
		return
	}
	vm.state, vm.updated, vm.affinityGroups = instanceError, s.Now(), nil
	s.expungeVolumes(vm)
	s.expungeLater(vm)
}

// destroyInstance stops an instance and takes its GPUs and data volumes. It keeps its name and its addresses.
func (s *Server) destroyInstance(vm *instance) {
	if awaitsCleanup(vm.state) {
		return
	}
	s.stopInstance(vm)
	s.freeGPUs(vm)
	s.detachDataVolumes(vm)
	if vm.state == instanceError {
		vm.state = instanceExpunging
	} else {
		vm.state = instanceDestroyed
	}
	vm.updated = s.Now()
	for _, r := range all[*addressRule](s) {
		r.members = slices.DeleteFunc(r.members, func(m guestTarget) bool { return m.vm == vm })
	}
	s.expungeLater(vm)
}

func (s *Server) expungeLater(vm *instance) {
	since := vm.updated
	s.After(time.Duration(s.settingInt("expunge.delay"))*time.Second, func() {
		if !vm.live() && vm.updated.Equal(since) {
			s.expungeInstance(vm)
		}
	})
}

// expungeInstance removes an instance in any state, with its NICs and its root volume.
func (s *Server) expungeInstance(vm *instance) {
	if vm.Removed {
		return
	}
	s.destroyInstance(vm)
	s.dropRulesTo(vm)
	for _, n := range slices.Clone(vm.nics) {
		s.removeNIC(n)
	}
	s.expungeVolumes(vm)
	vm.state, vm.Removed, vm.tags, vm.affinityGroups, vm.securityGroups = instanceExpunging, true, nil, nil, nil
	if vm.offering.purge {
		s.After(purgeDelay, func() { erase(s, vm) })
	}
}

func (c *call) mayExpunge() bool {
	return c.isAdmin() || c.settingBool("allow.user.expunge.recover.vm", c.caller)
}

func (vm *instance) checkDestroyable() error {
	switch {
	case vm.isProtected:
		return invalid("Instance [id = %s, name = %s] has delete protection enabled and cannot be deleted.", vm.ID,
			vm.instanceName())
	case vm.size().cpuNumber == 0:
		return internal("Failed to destroy vm with specified vmId")
	case vm.vmType == fileServerType:
		return invalid("Operation not supported on Shared FileSystem Instance")
	case vm.vmType != "":
		return internal("Instance is a part of a Kubernetes cluster. Use Instance delete option from Kubernetes " +
			"cluster details or scale API for CloudManaged clusters")
	}
	return nil
}

func destroyVirtualMachine(c *call, p struct {
	instanceParam
	Expunge bool
	Volumes []*volume `param:"volumeids,since"`
}) (reply, error) {
	vm := p.VM
	if p.Expunge && !c.mayExpunge() {
		return reply{}, denied("Account does not have permission for expunging.")
	}
	if awaitsCleanup(vm.state) && !p.Expunge {
		return c.instanceAnswer(vm), nil
	}
	if err := vm.checkDestroyable(); err != nil {
		return reply{}, err
	}
	for _, v := range p.Volumes {
		if v.instance != vm || v.isRoot() {
			return reply{}, invalid("The following supplied volumes are not attached to the VM: %s", v)
		}
	}
	c.destroyInstance(vm)
	for _, v := range p.Volumes {
		if p.Expunge || v.state == volumeAllocated {
			v.expunge()
		} else {
			v.state = volumeDestroyed
		}
	}
	if !p.Expunge {
		return c.instanceAnswer(vm), nil
	}
	c.expungeInstance(vm)
	return one("virtualmachine", emptyInstanceLists()), nil
}

func expungeVirtualMachine(c *call, p instanceParam) (reply, error) {
	switch {
	case !awaitsCleanup(p.VM.state):
		return reply{}, internal("Please destroy vm with specified vmId before expunge")
	case !c.mayExpunge():
		return reply{}, denied("Expunging a vm can only be done by an Admin. Or when the " +
			"allow.user.expunge.recover.vm key is set.")
	}
	c.expungeInstance(p.VM)
	return success, nil
}

func recoverVirtualMachine(c *call, p instanceParam) (reply, error) {
	vm := p.VM
	switch err := c.checkInstance(vm); {
	case err != nil:
		return reply{}, err
	case !c.mayExpunge():
		return reply{}, denied("Recovering a vm can only be done by an Admin. Or when the " +
			"allow.user.expunge.recover.vm key is set.")
	case vm.state != instanceDestroyed:
		return reply{}, invalid("Vm with id %s is not in the right state", vm.ID)
	}
	if err := c.checkLimits(vm.account, instanceAmounts(vm.offering, vm.size())); err != nil {
		return reply{}, err
	}
	vm.state, vm.updated, vm.details[detailCapacityFreed] = instanceStopped, c.Now(), "false"
	return c.instanceAnswer(vm), nil
}
