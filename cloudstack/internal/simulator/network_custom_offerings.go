package simulator

import (
	"cmp"
	"slices"
)

// createNetworkOffering makes an offering whose services all come from the virtual router.
func createNetworkOffering(c *call, p struct {
	Name, GuestIPType                            string `param:",required"`
	DisplayText, InternetProtocol                string
	SupportedServices                            []string
	Enable, ForVPC, SpecifyVLAN, SpecifyIPRanges bool
	ConserveMode, EgressDefaultPolicy            *bool
}) (reply, error) {
	types := []string{guestIsolated, guestShared, guestL2}
	kind, dual := slices.IndexFunc(types, func(name string) bool { return sameName(name, p.GuestIPType) }),
		sameName(p.InternetProtocol, dualStack)
	switch {
	case kind < 0:
		return reply{}, invalid(`Invalid "type" parameter is given; can have Shared and Isolated values`)
	case dual && types[kind] != guestIsolated:
		return reply{}, invalid("%s is supported only for %s guest type", p.InternetProtocol, guestIsolated)
	case dual && !c.settingBool("ipv6.offering.enabled"):
		return reply{}, invalid("Configuration ipv6.offering.enabled needs to be enabled for creating IPv6 supported " +
			"network offering")
	}
	return one("networkoffering", insert(c, &networkOffering{
		name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), guestType: types[kind], services: p.SupportedServices,
		specifyVLAN: p.SpecifyVLAN, specifyIPRanges: p.SpecifyIPRanges, conserveMode: valueOr(p.ConserveMode, true),
		forVPC:        p.ForVPC,
		egressAllowed: valueOr(p.EgressDefaultPolicy, true), custom: true, disabled: !p.Enable, dualStack: dual,
	}).reply()), nil
}

func updateNetworkOffering(_ *call, p struct {
	Offering          *networkOffering `param:"id,required"`
	Name, DisplayText *string
	State             string
}) (reply, error) {
	o := p.Offering
	if o.Removed {
		return reply{}, invalid("Cannot find network offering %d", o.Num)
	}
	assign(&o.name, p.Name)
	assign(&o.displayText, p.DisplayText)
	o.disabled = !sameName(cmp.Or(p.State, o.state()), "Enabled")
	return one("networkoffering", o.reply()), nil
}

func deleteNetworkOffering(c *call, p struct {
	Offering *networkOffering `param:"id,required"`
}) (reply, error) {
	o := p.Offering
	switch users := len(where(c, func(n *network) bool { return n.offering == o })); {
	case o.Removed:
		return reply{}, invalid("unable to find network offering %d", o.Num)
	case !o.custom:
		return reply{}, invalid("Default network offering can't be deleted")
	case users > 0:
		return reply{},
			invalid(`Can't delete network offering `+
				`NetworkOffering {"id":%d,"name":%q,"trafficType":"Guest","uuid":%q} as its used by %d networks. `+
				"To make the network offering unavailable, disable it", o.Num, o.name, o.ID, users)
	}
	o.Removed = true
	return success, nil
}
