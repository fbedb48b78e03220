package simulator

import (
	"slices"
	"strings"
)

var affinityFamily = family{
	commands: []command{
		asyncCommand("createAffinityGroup", anyone, createAffinityGroup).
			javaClass("user.affinitygroup.CreateAffinityGroupCmd"),
		jobCommand("deleteAffinityGroup", anyone, deleteAffinityGroup).
			javaClass("user.affinitygroup.DeleteAffinityGroupCmd"),
		syncCommand("listAffinityGroups", anyone, listAffinityGroups),
		syncCommand("listAffinityGroupTypes", anyone, listAffinityGroupTypes),
	},
	cleanUp: eraseOwned[*affinityGroup],
}

var affinityTypes = []string{hostAntiAffinity, hostAffinity, nonStrictHostAntiAffinity, nonStrictHostAffinity}

type affinityGroupReply struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Type        string   `json:"type"`
	Members     []string `json:"virtualmachineIds,omitempty"`
	ownerFields
}

func (s *Server) membersOf(g *affinityGroup) []*instance {
	return where(s, func(vm *instance) bool { return slices.Contains(vm.affinityGroups, g) })
}

func (s *Server) affinityGroupReply(g *affinityGroup) affinityGroupReply {
	members := each(s.membersOf(g), func(vm *instance) string { return vm.ID })
	return affinityGroupReply{g.ID, g.name, g.description, g.kind, members, g.ownerFields()}
}

func createAffinityGroup(c *call, p struct {
	ownerParams
	Name, Type  string `param:",required"`
	Description string
}) (work, error) {
	o, err := c.resolveOwner(p.ownerParams)
	switch {
	case err != nil:
		return work{}, err
	case p.Type == explicitDedication && !c.isRoot():
		return work{}, denied("Cannot create the affinity group")
	case !slices.Contains(affinityTypes, p.Type) && p.Type != explicitDedication:
		return work{}, invalid("Unable to create affinity group, invalid affinity group type: %s. Valid values are "+
			"%s,ExplicitDedication", p.Type, strings.Join(affinityTypes, ","))
	case c.findAffinityGroup(o.account, p.Name) != nil:
		return work{}, invalid("Unable to create affinity group, a group with name %s already exists.", p.Name)
	}
	g := insert(c, &affinityGroup{owner: o, name: p.Name, description: p.Description, kind: p.Type})
	return work{ID: g.ID, InstanceType: "AffinityGroup", Run: func() (reply, error) {
		return one("affinitygroup", c.affinityGroupReply(g)), nil
	}}, nil
}

func deleteAffinityGroup(c *call, p struct {
	ownerParams
	ID   *affinityGroup
	Name string
}) (reply, error) {
	g := p.ID
	if g == nil && p.Name == "" {
		return reply{}, invalid("Either the affinity group Id or group name must be specified to delete the group")
	}
	if g == nil {
		o, err := c.resolveOwner(p.ownerParams)
		if err != nil {
			return reply{}, err
		}
		g = c.findAffinityGroup(o.account, p.Name)
	}
	if g == nil || g.Removed {
		return reply{}, invalid("Unable to find affinity group %s", p.Name)
	}
	if err := c.checkAccess(g.account); err != nil {
		return reply{}, err
	}
	for _, vm := range c.membersOf(g) {
		vm.affinityGroups = slices.DeleteFunc(vm.affinityGroups, func(other *affinityGroup) bool { return other == g })
	}
	erase(c, g)
	return success, nil
}

func listAffinityGroups(c *call, p struct {
	scopeParams
	ID         *affinityGroup
	Instance   *instance `param:"virtualmachineid"`
	Name, Type *string
	Keyword    string
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(g *affinityGroup) bool {
		return visible(g.account) && nameIs(p.Name, g.name) && nameIs(p.Type, g.kind) && keyword(g.name, g.kind) &&
			(p.Instance == nil || slices.Contains(p.Instance.affinityGroups, g))
	})
	return page(c, "affinitygroup", rows, c.affinityGroupReply), nil
}

func listAffinityGroupTypes(*call, struct{}) (reply, error) {
	return listOf("affinityGroupType", len(affinityTypes), each(affinityTypes, func(name string) map[string]string {
		return map[string]string{"type": name}
	})), nil
}
