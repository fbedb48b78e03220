package simulator

import (
	"maps"
	"strconv"
)

type scaleParams struct {
	instanceParam
	Offering *serviceOffering `param:"serviceofferingid,required"`
	Details  paramMap
}

func changeServiceForVirtualMachine(c *call, p scaleParams) (reply, error) {
	if err := c.checkInstance(p.VM); err != nil {
		return reply{}, err
	}
	if p.VM.state != instanceStopped {
		return reply{}, p.VM.mustBeStopped()
	}
	if err := c.scaleInstance(p.VM, p.Offering, p.Details.Merged()); err != nil {
		return reply{}, err
	}
	return c.instanceAnswer(p.VM), nil
}

func (vm *instance) mustBeStopped() error {
	return invalid("Unable to upgrade Instance %s  in state %s; make sure the Instance is stopped", vm, vm.state)
}

func scaleVirtualMachine(c *call, p scaleParams) (reply, error) {
	details, size := p.Details.Merged(), p.VM.size()
	keep := func(key string, fixed *int, current int) {
		if _, sent := details[key]; fixed == nil && !sent {
			details[key] = strconv.Itoa(current)
		}
	}
	keep(detailCPUNumber, p.Offering.cpuNumber, size.cpuNumber)
	keep(detailCPUSpeed, p.Offering.cpuSpeed, size.cpuSpeed)
	keep(detailMemory, p.Offering.memory, size.memory)
	if err := c.scaleInstance(p.VM, p.Offering, details); err != nil {
		return reply{}, err
	}
	return c.instanceAnswer(p.VM), nil
}

// scaleInstance moves an instance to an offering. It touches no GPU: a running instance keeps those that it has.
func (s *Server) scaleInstance(vm *instance, to *serviceOffering, details map[string]string) error {
	if err := s.checkScale(vm, to, details); err != nil {
		return err
	}
	more := instanceAmounts(to, sizeOn(to, details))
	for t, held := range instanceAmounts(vm.offering, vm.size()) {
		more[t] -= held
	}
	if err := s.checkLimits(vm.account, more); err != nil {
		return err
	}
	// A key that a custom offering fixes stays behind. So do all three if there are no other details, since the server
	// saves no empty map.
	rest := maps.Clone(vm.details)
	for _, key := range []string{detailCPUNumber, detailCPUSpeed, detailMemory} {
		delete(rest, key)
		if value, sent := details[key]; sent && to.customized {
			vm.details[key] = value
		}
	}
	if vm.offering.customized && !to.customized && len(rest) > 0 {
		vm.details = rest
	}
	vm.offering, vm.highlyAvailable = to, to.offerHA
	vm.scalable = vm.scalable && to.dynamicScaling && vm.template.dynamicallyScalable &&
		s.settingBool("enable.dynamic.scale.vm", vm.zone)
	return nil
}

func (s *Server) checkScale(vm *instance, to *serviceOffering, details map[string]string) error {
	from := vm.offering
	switch {
	case to.Removed || to.inactive:
		return invalid("Unable to upgrade Instance %s with an inactive service offering %s", vm.ID, to.ID)
	case vm.state != instanceStopped && vm.state != instanceRunning:
		return vm.mustBeStopped()
	case vm.size().cpuNumber == 0:
		return vm.checkSized("service.ServiceOfferingVO")
	case to == from && !to.customized:
		return invalid("Not upgrading vm %s since it already has the requested service offering (%s)", vm, to.name)
	case to.strictDisk != from.strictDisk:
		return invalid("Unable to Scale VM, since disk offering strictness flag is not same for new service offering " +
			"and old service offering")
	case to.disk.storageType != from.disk.storageType:
		return invalid("Unable to upgrade virtual machine %s, cannot switch between local storage and shared storage "+
			"service offerings", vm)
	case !to.offeredTo(vm.account.domain) && vm.account.rank() != rootAdmin:
		return denied("There's no way to confirm %s has access to service offering %s", vm.account, to.ID)
	}
	if to.customized {
		if err := s.checkCustomSize(to, details); err != nil {
			return err
		}
	}
	if vm.state == instanceRunning {
		return s.checkLiveScale(vm, to, sizeOn(to, details))
	}
	return nil
}

func (s *Server) checkLiveScale(vm *instance, to *serviceOffering, size instanceSize) error {
	switch now := vm.size(); {
	case to.dynamicScaling != vm.offering.dynamicScaling:
		return invalid("Unable to Scale VM: since dynamic scaling enabled flag is not same for new service offering " +
			"and old service offering")
	case size.cpuNumber < now.cpuNumber || size.cpuSpeed < now.cpuSpeed || size.memory < now.memory:
		return invalid("Scaling down is not supported while the VM is running. The new service offering attributes " +
			"must not be lower than the current values.")
	case size == now:
		return invalid("While the VM is running, scaling to a service offering with the same attributes (memory, CPU " +
			"speed and vCPUs) is only allowed when the CPU cap is changed.")
	case !s.settingBool("enable.dynamic.scale.vm", vm.zone):
		return denied("Dynamically scaling Instances is disabled for this zone, please contact your admin.")
	case !vm.scalable:
		return internal("Unable to scale %s as it does not have tools to support dynamic scaling.", vm)
	}
	return nil
}
