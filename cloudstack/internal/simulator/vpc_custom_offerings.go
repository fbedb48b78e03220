package simulator

import (
	"cmp"
	"slices"
)

var vpcOfferingFamily = family{
	commands: []command{
		asyncCommand("createVPCOffering", rootAdmin, createVPCOffering),
		jobCommand("updateVPCOffering", rootAdmin, updateVPCOffering),
		jobCommand("deleteVPCOffering", rootAdmin, deleteVPCOffering),
	},
	domainDeleted: dropNetworkOfferingsOf,
}

// dropNetworkOfferingsOf deletes the network offerings and VPC offerings of a domain. One in use only loses the domain.
func dropNetworkOfferingsOf(s *Server, d *domain) {
	drop := func(row *record, audience *offering, inUse bool) {
		if at := slices.Index(audience.domains, d); at >= 0 {
			audience.domains, row.Removed = slices.Delete(audience.domains, at, at+1), !inUse
		}
	}
	for _, o := range all[*networkOffering](s) {
		drop(o.Base(), &o.audience, first(s, func(n *network) bool { return n.offering == o }) != nil)
	}
	for _, o := range all[*vpcOffering](s) {
		drop(o.Base(), &o.audience, first(s, func(v *vpc) bool { return v.offering == o }) != nil)
	}
}

func createVPCOffering(c *call, p struct {
	newServicesParams
	ConserveMode bool `param:",added=4.23"`
}) (work, error) {
	added := []string{"NetworkACL"}
	if p.NetworkMode != "ROUTED" {
		added = append(added, "SourceNat")
	}
	providers, err := p.providers([]string{"VpcVirtualRouter"}, added...)
	switch {
	case len(p.SupportedServices) == 0:
		return work{}, invalid("Supported services needs to be provided")
	case err != nil:
		return work{}, err
	case providers.has("SecurityGroup"):
		return work{}, invalid("Service SecurityGroup is not supported in VPC")
	case first(c, func(old *vpcOffering) bool { return sameName(cmp.Or(old.firstName, old.name), p.Name) }) != nil:
		return work{}, errEntityExists()
	}
	o := &vpcOffering{
		name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), services: providers.services(), custom: true,
		disabled: !p.Enable, dualStack: sameName(p.InternetProtocol, dualStack), conserveMode: p.ConserveMode,
		redundant: sameName(p.capability("SourceNat", "RedundantRouter"), "true"),
	}
	if o.offeringSettings, err = p.settings(c, providers); err != nil {
		return work{}, err
	}
	insert(c, o)
	return work{ID: o.ID, Run: func() (reply, error) { return one("vpcoffering", o.reply()), nil }}, nil
}

func updateVPCOffering(c *call, p struct {
	Offering *vpcOffering `param:"id,required"`
	offeringSettingsChange
}) (reply, error) {
	o := p.Offering
	if o.Removed {
		return reply{}, invalid("Unable to find vpc offering %d", o.Num)
	}
	err := p.apply(c, &o.offeringSettings, &o.name, &o.displayText, &o.disabled)
	return one("vpcoffering", o.reply()), err
}

func deleteVPCOffering(c *call, p struct {
	Offering *vpcOffering `param:"id,required"`
}) (reply, error) {
	o := p.Offering
	switch users := len(where(c, func(v *vpc) bool { return v.offering == o })); {
	case o.Removed:
		return reply{}, invalid("unable to find vpc offering %d", o.Num)
	case !o.custom:
		return reply{}, invalid("Default network offering can't be deleted")
	case users > 0:
		return reply{}, invalid(`Can't delete vpc offering VPCOffering {"id":%d,"name":%q,"uuid":%q} as its used by `+
			"%d vpcs. To make the network offering unavailable, disable it", o.Num, o.name, o.ID, users)
	}
	o.Removed = true
	return success, nil
}
