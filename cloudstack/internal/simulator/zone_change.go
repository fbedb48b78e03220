package simulator

import (
	"cmp"
	"fmt"
	"net/netip"
)

var zoneFamily = family{commands: []command{
	syncCommand("createZone", rootAdmin, createZone),
	syncCommand("updateZone", rootAdmin, updateZone),
	syncCommand("deleteZone", rootAdmin, deleteZone),
}}

const (
	allocationDisabled = "Disabled"
	zoneAdvanced       = "Advanced"
	zoneBasic          = "Basic"
)

func (z *zone) String() string {
	return fmt.Sprintf(`Zone {"id": "%d", "name": %q, "uuid": %q}`, z.Num, z.name, z.ID)
}

// zoneParams are what both createZone and updateZone take.
type zoneParams struct {
	DNS2, InternalDNS2, IP6DNS1, IP6DNS2, Domain, GuestCIDRAddress *string
	AllocationState                                                string
	LocalStorageEnabled                                            *bool
}

// applyTo checks the parameters and writes them to a zone that is not stored, or to a copy of one.
func (p zoneParams) applyTo(c *call, z *zone) error {
	z.dns2, z.internalDNS2 = cmp.Or(p.DNS2, z.dns2), cmp.Or(p.InternalDNS2, z.internalDNS2)
	z.ip6DNS1, z.ip6DNS2 = cmp.Or(p.IP6DNS1, z.ip6DNS1), cmp.Or(p.IP6DNS2, z.ip6DNS2)
	assign(&z.networkDomain, p.Domain)
	assign(&z.guestCIDR, p.GuestCIDRAddress)
	assign(&z.localStorage, p.LocalStorageEnabled)
	z.allocationState = cmp.Or(p.AllocationState, z.allocationState)
	if guest, _ := netip.ParsePrefix(z.guestCIDR); p.GuestCIDRAddress != nil &&
		(!guest.IsValid() || !isPrivate(guest)) {
		return invalid("Please enter a valid guest cidr")
	}
	if first(c, func(other *zone) bool { return other.ID != z.ID && sameName(other.name, z.name) }) != nil {
		return invalid("A zone with that name already exists. Please specify a unique zone name.")
	}
	for _, server := range [][2]string{
		{z.dns, "DNS1"}, {valueOr(z.dns2, ""), "DNS2"},
		{z.internalDNS, "internal DNS1"}, {valueOr(z.internalDNS2, ""), "internal DNS2"},
	} {
		if server[0] != "" && !addressOf(server[0]).Is4() {
			return invalid("Please enter a valid IP address for %s", server[1])
		}
	}
	return checkAllocationState(z.allocationState)
}

func checkAllocationState(state string) error {
	if state != allocationEnabled && state != allocationDisabled {
		return invalid("Unable to resolve Allocation State '%s' to a supported state", state)
	}
	return nil
}

func createZone(c *call, p struct {
	zoneParams
	Name, DNS1, InternalDNS1, NetworkType string  `param:",required"`
	Owner                                 *domain `param:"domainid"`
	SecurityGroupEnabled                  bool
}) (reply, error) {
	z := newZone(p.Name)
	z.dns, z.internalDNS, z.securityGroups = p.DNS1, p.InternalDNS1, p.SecurityGroupEnabled
	switch basic := sameName(p.NetworkType, zoneBasic); {
	case basic && p.GuestCIDRAddress != nil:
		return reply{}, invalid("guestCidrAddress parameter is not supported for Basic zone")
	case basic:
		z.networkType, z.securityGroups = zoneBasic, true
	case !sameName(p.NetworkType, zoneAdvanced):
		return reply{}, invalid("Invalid zone type; only Advanced and Basic values are supported")
	}
	if p.Owner != nil && p.Owner.Removed {
		return reply{}, invalid("Please specify a valid domain id")
	}
	if err := p.applyTo(c, z); err != nil {
		return reply{}, err
	}
	insert(c, z)
	if p.Owner != nil {
		c.dedicateZoneTo(z, p.Owner)
	}
	return one("zone", c.zoneReply(z)), nil
}

func updateZone(c *call, p struct {
	zoneParams
	Zone                                   *zone `param:"id,required"`
	Name, DNS1, InternalDNS1, DHCPProvider *string
}) (reply, error) {
	if p.Zone.Removed {
		return reply{}, invalid("unable to find zone by id %d", p.Zone.Num)
	}
	next := *p.Zone
	assign(&next.name, p.Name)
	assign(&next.dns, p.DNS1)
	assign(&next.internalDNS, p.InternalDNS1)
	assign(&next.dhcpProvider, p.DHCPProvider)
	err := p.applyTo(c, &next)
	if err == nil && p.AllocationState == allocationEnabled {
		err = c.completeTraffic(p.Zone)
	}
	if err != nil {
		return reply{}, err
	}
	*p.Zone = next
	return one("zone", c.zoneReply(p.Zone)), nil
}

// completeTraffic demands the traffic types that an enabled zone needs, and adds Storage if that is missing.
func (s *Server) completeTraffic(z *zone) error {
	needed := []string{trafficManagement}
	if z.networkType == zoneAdvanced && !z.securityGroups {
		needed = append(needed, trafficPublic)
	}
	for _, kind := range needed {
		if s.trafficIn(z, kind) == nil {
			return invalid("Cannot enable this Zone since: %s", noDefaultNetwork(z, kind).Error())
		}
	}
	if s.trafficIn(z, trafficStorage) == nil {
		storage := *s.trafficIn(z, trafficManagement)
		storage.record, storage.kind = record{}, trafficStorage
		insert(s, &storage)
	}
	return nil
}

func deleteZone(c *call, p struct {
	Zone *zone `param:"id,required"`
}) (reply, error) {
	z, obstacle := p.Zone, ""
	switch {
	case z.Removed:
		return reply{}, invalid("A zone with ID: %d does not exist.", z.Num)
	case first(c, func(h *host) bool { return h.zone() == z }) != nil:
		obstacle = "servers"
	case first(c, func(row *pod) bool { return row.zone == z }) != nil:
		obstacle = "pods"
	case first(c, func(vm *instance) bool { return vm.zone == z }) != nil,
		first(c, func(vm *systemVM) bool { return vm.zone == z }) != nil:
		obstacle = "virtual machines"
	case first(c, func(v *volume) bool { return v.zone == z }) != nil:
		obstacle = "storage volumes"
	case first(c, func(n *physicalNetwork) bool { return n.zone == z }) != nil:
		obstacle = "physical networks"
	case c.hasImageStore(z):
		obstacle = "Secondary storages"
	}
	if obstacle != "" {
		return reply{}, internal("The zone cannot be deleted because there are %s in this zone.", obstacle)
	}
	c.releaseZone(z)
	c.dropTemplatesFrom(z)
	z.Removed = true
	return success, nil
}
