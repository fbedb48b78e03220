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
	name, url string
	zone      *zone
	bootable  bool
}

func (i *iso) reply() isoReply {
	return isoReply{
		ID: i.ID, Name: i.name, DisplayText: i.name, Created: date(i.Created), IsReady: true, Format: "ISO",
		Bootable: i.bootable, OSTypeID: noOSTypeID, OSTypeName: "None", ownerFields: i.ownerFields(),
		ZoneID: i.zone.ID, ZoneName: i.zone.name, Size: downloadedSize, PhysicalSize: downloadedSize,
		Arch: "x86_64", Bits: 64, URL: i.url, Tags: []tagReply{},
	}
}

func registerISO(c *call, p struct {
	ownerParams
	Name, URL string `param:",required"`
	Zone      *zone  `param:"zoneid,required"`
	Bootable  *bool
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	made := insert(c, &iso{owner: o, name: p.Name, url: p.URL, zone: p.Zone, bootable: valueOr(p.Bootable, true)})
	return listOf("iso", 1, []isoReply{made.reply()}), nil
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
