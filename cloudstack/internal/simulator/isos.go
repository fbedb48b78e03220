package simulator

// isoFamily has the ISOs that tenants register. Its listIsos takes the place of the Kubernetes family's.
var isoFamily = family{
	commands: []command{
		syncCommand("registerIso", anyone, registerISO),
		syncCommand("listIsos", anyone, listISOs),
	},
	owned:   ownedAs[*iso]("ISOs"),
	cleanUp: removeOwned[*iso],
}

type iso struct {
	record
	owner
	name string
}

type ownedISOReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	ownerFields
}

func (i *iso) reply() ownedISOReply { return ownedISOReply{i.id, i.name, i.ownerFields()} }

func registerISO(c *call, p struct {
	ownerParams
	Name, URL string `param:",required"`
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	return listOf("iso", 1, []ownedISOReply{insert(c, &iso{owner: o, name: p.Name}).reply()}), nil
}

func listISOs(c *call, p struct {
	scopeParams
	ID, ISOFilter string
}) (reply, error) {
	if p.ISOFilter != "self" {
		return listKubernetesISOs(c, struct{ ID string }{p.ID})
	}
	visible, err := c.scope(p.scopeParams, false)
	if err != nil {
		return reply{}, err
	}
	return page(c, "iso", where(c, func(i *iso) bool { return visible(i.account) }), (*iso).reply), nil
}
