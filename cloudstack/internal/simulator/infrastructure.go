package simulator

import "net/netip"

var infrastructureFamily = family{
	seed: seedInfrastructure,
	commands: []command{
		syncCommand("listZones", anyone, listZones),
		syncCommand("listCapacity", rootAdmin, listCapacity),
	},
}

// allocationEnabled is the allocation state of a zone, a pod or a cluster that takes new instances.
const allocationEnabled = "Enabled"

type zone struct {
	record
	name, token string
	// networkType is "Advanced" or "Basic".
	networkType      string
	allocationState  string
	dns, internalDNS string
	// A DNS server that was cleared is "", and one that was never set is nil.
	dns2, internalDNS2, ip6DNS1, ip6DNS2   *string
	guestCIDR, networkDomain, dhcpProvider string
	securityGroups, localStorage           bool
	// domain is set for a dedicated zone.
	domain *domain
	// guestNetwork is the first physical network that carries guest traffic, or nil. All guest networks are on it.
	guestNetwork *physicalNetwork
	// The IDs of the system's own networks.
	publicNetworkID, storageNetworkID string
	hadSystemVMs                      bool
}

func newZone(name string) *zone {
	return &zone{
		name: name, token: newUUID(), networkType: zoneAdvanced, allocationState: allocationDisabled,
		dhcpProvider: "VirtualRouter", publicNetworkID: newUUID(), storageNetworkID: newUUID(),
	}
}

// guestPrefix is invalid for a zone without a guest CIDR.
func (z *zone) guestPrefix() netip.Prefix {
	prefix, _ := netip.ParsePrefix(z.guestCIDR)
	return prefix
}

func seedInfrastructure(s *Server) {
	if !s.options.Empty {
		s.zone = s.addZone("Sandbox-simulator", "Sandbox-pnet")
		s.addPod(s.zone, "POD0")
	}
	seedHosts(s)
}

// addZone makes an enabled zone with one physical network for all traffic.
func (s *Server) addZone(name, physicalNetworkName string) *zone {
	z := insert(s, newZone(name))
	z.allocationState, z.dns, z.internalDNS, z.guestCIDR = allocationEnabled, "192.0.2.6", "192.0.2.6", "10.1.1.0/24"
	n := insert(s, &physicalNetwork{
		name: physicalNetworkName, state: allocationEnabled, isolation: "VLAN", zone: z, vlans: []vlanRange{{100, 400}},
	})
	for _, kind := range []string{trafficGuest, trafficManagement, trafficPublic, trafficStorage} {
		s.addTraffic(n, kind)
	}
	s.addDefaultProviders(n)
	for _, element := range where(s, func(e *providerElement) bool { return e.provider.network == n }) {
		element.enabled, element.provider.state = true, allocationEnabled
	}
	return z
}
