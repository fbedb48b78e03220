package simulator

import (
	"slices"
	"strings"
)

var instanceParts = []string{
	"all", "group", "nics", "stats", "secgrp", "tmpl", "servoff", "diskoff", "backoff", "iso", "volume", "min",
	"affgrp", "vnfnics",
}

type instanceFilters struct {
	Name          *string
	Keyword       string
	State         string
	Zone          *zone            `param:"zoneid"`
	Pod           *pod             `param:"podid,admin"`
	Cluster       *cluster         `param:"clusterid,admin"`
	Host          *host            `param:"hostid,admin"`
	Network       *network         `param:"networkid"`
	VPC           *vpc             `param:"vpcid"`
	Template      *template        `param:"templateid"`
	Offering      *serviceOffering `param:"serviceofferingid,since"`
	Group         *instanceGroup   `param:"groupid"`
	AffinityGroup *affinityGroup   `param:"affinitygroupid"`
	SecurityGroup *securityGroup   `param:"securitygroupid,since"`
	GPUEnabled    *bool            `param:",added=4.21"`
	Display       *bool            `param:"displayvm,admin"`
	Tags          paramMap
}

func (p instanceFilters) admit(vm *instance) bool {
	return nameIs(p.Name, vm.name) && p.admitsState(vm.state) && is(p.Zone, vm.zone) && is(p.Host, vm.host) &&
		is(p.Template, vm.template) && is(p.Offering, vm.offering) && is(p.Group, vm.group) && vm.hasAnyTag(p.Tags) &&
		equals(p.GPUEnabled, vm.offering.profile != nil) && vm.hidden != valueOr(p.Display, true) &&
		(p.Pod == nil || vm.host != nil && vm.host.cluster.pod == p.Pod) &&
		(p.Cluster == nil || vm.host != nil && vm.host.cluster == p.Cluster) &&
		(p.Network == nil || vm.nicOn(p.Network) != nil) &&
		(p.VPC == nil || slices.ContainsFunc(vm.nics, func(n *nic) bool { return n.network.vpc == p.VPC })) &&
		(p.AffinityGroup == nil || slices.Contains(vm.affinityGroups, p.AffinityGroup)) &&
		(p.SecurityGroup == nil || slices.Contains(vm.securityGroups, p.SecurityGroup))
}

func (p instanceFilters) admitsState(state string) bool {
	if strings.EqualFold(p.State, "present") {
		return !awaitsCleanup(state)
	}
	return p.State == "" || sameName(p.State, state)
}

func awaitsCleanup(state string) bool {
	return state == instanceDestroyed || state == instanceExpunging
}

func listVirtualMachines(c *call, p struct {
	scopeParams
	instanceFilters
	ID       *instance
	IDs      []*instance `param:",since"`
	Details  []string
	UserData bool
}) (reply, error) {
	if p.ID != nil && len(p.IDs) > 0 {
		return reply{}, invalid("Specify either id or ids but not both parameters")
	}
	for _, part := range p.Details {
		if !slices.Contains(instanceParts, part) {
			return reply{}, invalid("The details parameter contains a non permitted value. The allowed values are [%s]",
				strings.Join(instanceParts, ", "))
		}
	}
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword, seesDestroyed := like(p.Keyword), c.isAdmin() || c.settingBool("allow.user.view.destroyed.vm", c.caller)
	rows := narrow(c, p.ID, func(vm *instance) bool {
		return visible(vm.account) && p.admit(vm) && keyword(vm.name, vm.displayName) &&
			(seesDestroyed || !awaitsCleanup(vm.state)) && (len(p.IDs) == 0 || slices.Contains(p.IDs, vm))
	})
	view := instanceView{parts: p.Details, userData: p.UserData}
	return page(c, "virtualmachine", rows, func(vm *instance) instanceReply { return c.instanceReply(vm, view) }), nil
}
