package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

type updateInstanceParams struct {
	instanceParam
	Name, Group                     *string
	DisplayName                     string
	HAEnable, IsDynamicallyScalable *bool
	DeleteProtection                *bool `param:",added=4.20"`
	DisplayVM                       *bool `param:",admin"`
	Details                         paramMap
	CleanupDetails                  bool
	userDataParams
	securityGroupParams
}

func updateVirtualMachine(c *call, p updateInstanceParams) (reply, error) {
	if p.VM.Removed {
		return reply{}, internal("Failed to update Instance, due to: unable to find virtual machine with id: %d",
			p.VM.Num)
	}
	if err := cmp.Or(c.checkHostNameForm(p.Name), c.checkInstance(p.VM)); err != nil {
		return reply{}, err
	}
	if err := p.VM.checkSized("service.ServiceOfferingVO"); err != nil && len(p.Details) > 0 {
		return reply{}, err
	}
	if err := p.apply(c); err != nil {
		return reply{}, internal("Failed to update Instance, due to: %s", err)
	}
	return c.instanceAnswer(p.VM), nil
}

// apply follows the server's order, so the details are stored even if a later check fails.
func (p updateInstanceParams) apply(c *call) error {
	vm := p.VM
	data, dataErr := p.guestData(c, vm.template)
	groups, groupsErr := p.securityGroups(c, vm.account)
	if err := cmp.Or(dataErr, groupsErr); err != nil {
		return err
	}
	if err := cmp.Or(p.replaceDetails(c), p.checkChange(c)); err != nil {
		return err
	}
	if groups != nil && slices.ContainsFunc(vm.nics, func(n *nic) bool { return n.network.hasSecurityGroups() }) {
		if vm.state != instanceStopped {
			return invalid("VM %s must be stopped prior to update security groups", vm.ID)
		}
		vm.securityGroups = groups
	}
	vm.guestData = guestData{
		cmp.Or(data.userData, vm.userData), cmp.Or(data.registered, vm.registered),
		cmp.Or(data.variables, vm.variables),
	}
	if strings.TrimSpace(p.DisplayName) != "" {
		vm.displayName = p.DisplayName
	}
	renamed := p.Name != nil && *p.Name != vm.name
	assign(&vm.name, p.Name)
	assign(&vm.highlyAvailable, p.HAEnable)
	assign(&vm.scalable, p.IsDynamicallyScalable)
	assign(&vm.isProtected, p.DeleteProtection)
	c.joinGroup(vm, p.Group)
	if p.DisplayVM != nil {
		vm.hidden = !*p.DisplayVM
		for _, v := range c.volumesOf(vm) {
			v.hidden = vm.hidden
		}
	}
	if data.userData != "" {
		return vm.deliverUserData()
	}
	if renamed && vm.state == instanceRunning && vm.hasRouter() && vm.deliverUserData() != nil {
		return internal("Failed to update hostname of VM %s to %s", vm.instanceName(), vm.name)
	}
	return nil
}

func (vm *instance) hasRouter() bool {
	return slices.ContainsFunc(vm.nics, func(n *nic) bool { return n.network.offering.offers("Dhcp") })
}

// deliverUserData hands saved user data to the instance's networks. It stays saved if that fails. The refusal of
// a config drive follows ConfigDriveNetworkElement and has no transcript, because the simulator hypervisor of a real
// server cannot start an instance with such a drive.
func (vm *instance) deliverUserData() error {
	if vm.state == instanceRunning && slices.ContainsFunc(vm.nics, (*nic).hasConfigDrive) {
		return internal("Instance should to stopped to reset password")
	}
	if !slices.ContainsFunc(vm.nics, func(n *nic) bool { return n.network.offering.offers("UserData") }) {
		return internal("Failed to reset userdata for the virtual machine ")
	}
	return nil
}

func (n *nic) hasConfigDrive() bool { return n.network.offering.configDrive }

func (p updateInstanceParams) checkChange(c *call) error {
	switch vm := p.VM; {
	case vm.state == instanceError || vm.state == instanceExpunging:
		return invalid("Vm %s is not in the right state", vm)
	case valueOr(p.HAEnable, false) && !vm.offering.offerHA:
		return invalid("Can't enable ha for the vm as it's created from the Service offering having HA disabled")
	case valueOr(p.IsDynamicallyScalable, false) && !vm.template.dynamicallyScalable:
		return invalid("Dynamic Scaling cannot be enabled for the Instance since its Template does not have dynamic " +
			"scaling enabled")
	case p.Name != nil && *p.Name != vm.name:
		return c.checkHostName(*p.Name, each(vm.nics, func(n *nic) *network { return n.network }))
	}
	return nil
}

// replaceDetails swaps the whole map for the first entry of the parameter. Only what the caller may not edit survives.
func (p updateInstanceParams) replaceDetails(c *call) error {
	if len(p.Details) == 0 && !p.CleanupDetails {
		return nil
	}
	vm, details := p.VM, map[string]string{}
	if !p.CleanupDetails {
		details = maps.Clone(p.Details[0])
		if _, sent := details["extraconfig"]; sent {
			return invalid("'extraconfig' should not be included in details as key")
		}
		maps.DeleteFunc(details, func(key, _ string) bool { return strings.HasPrefix(key, "extraconfig") })
		if err := c.checkSizeDetails(vm.offering, details); err != nil {
			return err
		}
	}
	if !c.isRoot() {
		locked := slices.Concat(c.detailKeys("user.vm.denied.details"), c.detailKeys("user.vm.readonly.details"),
			[]string{"guest.cpu.mode", "guest.cpu.model"})
		for _, key := range locked {
			if _, sent := details[key]; sent {
				return invalid("You're not allowed to add or edit the restricted setting: %s", key)
			}
			if value, held := vm.details[key]; held {
				details[key] = value
			}
		}
	}
	if len(details) > 0 || p.CleanupDetails { // The server saves no empty map.
		vm.details = details
	}
	return nil
}

func (s *Server) checkSizeDetails(o *serviceOffering, details map[string]string) error {
	if o.customized {
		return s.checkCustomSize(o, details)
	}
	if hasSizeDetail(details) {
		return invalid("CPU number, Memory and CPU speed cannot be updated for a non-dynamic offering")
	}
	return nil
}
