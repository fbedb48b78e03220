package simulator

import "slices"

// joinGroup puts the instance in the owner's group of that name, if one was sent, making the group if need be.
func (s *Server) joinGroup(vm *instance, name *string) {
	if name == nil {
		return
	}
	vm.group = first(s, func(g *instanceGroup) bool { return g.account == vm.account && sameName(g.name, *name) })
	if vm.group == nil {
		vm.group = insert(s, &instanceGroup{owner: vm.owner, name: *name})
	}
}

type affinityGroupParams struct {
	AffinityGroupIDs   []*affinityGroup
	AffinityGroupNames []string
}

func (p affinityGroupParams) affinityGroups(c *call, a *account) ([]*affinityGroup, error) {
	if p.AffinityGroupIDs != nil && p.AffinityGroupNames != nil {
		return nil, invalid("affinitygroupids parameter is mutually exclusive with affinitygroupnames parameter")
	}
	groups := slices.Clone(p.AffinityGroupIDs)
	for _, name := range p.AffinityGroupNames {
		g := c.findAffinityGroup(a, name)
		if g == nil {
			return nil, invalid("Unable to find affinity group by name %s", name)
		}
		groups = append(groups, g)
	}
	for _, g := range groups {
		if g.account != a {
			return nil, denied("Affinity Group %s does not belong to the VM's account", g.ID)
		}
	}
	return groups, nil
}

func updateVMAffinityGroup(c *call, p struct {
	instanceParam
	affinityGroupParams
}) (reply, error) {
	if p.AffinityGroupIDs == nil && p.AffinityGroupNames == nil {
		return reply{}, invalid("affinitygroupids parameter or affinitygroupnames parameter must be given")
	}
	if p.VM.state != instanceStopped {
		return reply{}, invalid("Unable update affinity groups of the virtual machine %s in state %s; make sure the "+
			"virtual machine is stopped and not in an error state before updating.", p.VM, p.VM.state)
	}
	groups, err := p.affinityGroups(c, p.VM.account)
	if err != nil {
		return reply{}, err
	}
	p.VM.affinityGroups = groups
	return one("virtualmachine", c.instanceReply(p.VM, instanceView{parts: []string{"affgrp"}})), nil
}

type securityGroupParams struct {
	SecurityGroupIDs   []*securityGroup
	SecurityGroupNames []string
}

// securityGroups is nil if neither parameter was sent.
func (p securityGroupParams) securityGroups(c *call, a *account) ([]*securityGroup, error) {
	if p.SecurityGroupNames == nil {
		return p.SecurityGroupIDs, nil
	}
	if p.SecurityGroupIDs != nil {
		return nil, invalid("securitygroupids parameter is mutually exclusive with securitygroupnames parameter")
	}
	groups := each(p.SecurityGroupNames, func(name string) *securityGroup { return c.findSecurityGroup(a, name) })
	if at := slices.Index(groups, nil); at >= 0 {
		return nil, invalid("Unable to find group by name %s", p.SecurityGroupNames[at])
	}
	return groups, nil
}

func (n *network) hasSecurityGroups() bool {
	return n.zone.securityGroups || n.offering.guestType == guestShared && n.offering.offers("SecurityGroup")
}
