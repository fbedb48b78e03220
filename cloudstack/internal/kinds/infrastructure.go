package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Zones, their pods and their physical networks.
var (
	Zone = declare(api.Kind{
		Noun: "zone", Command: "listZones", Key: "zone",
		Resource: "cloudstack_zone", Names: byName,
	})
	Pod = declare(api.Kind{
		Noun: "pod", Command: "listPods", Key: "pod",
		Resource: "cloudstack_pod", Parent: &Zone, ParentParam: "zoneid", Names: byName,
	})
	PhysicalNetwork = declare(api.Kind{
		Noun: "physical network", Command: "listPhysicalNetworks", Key: "physicalnetwork",
		Resource: "cloudstack_physical_network", Parent: &Zone, ParentParam: "zoneid", Names: byName,
	})
	// TrafficType is listed only for one physical network at a time.
	TrafficType = declare(api.Kind{
		Noun: "traffic type", Command: "listTrafficTypes", Key: "traffictype",
		NoIDFilter: true, Parent: &PhysicalNetwork, ParentParam: "physicalnetworkid",
		Names: api.Names{Fields: []string{"traffictype"}},
	})
	ServiceProvider = declare(api.Kind{
		Noun: "network service provider", Command: "listNetworkServiceProviders", Key: "networkserviceprovider",
		Resource: "cloudstack_network_service_provider", NoIDFilter: true,
		Parent: &PhysicalNetwork, ParentParam: "physicalnetworkid", Names: byName,
	})
	StorageIPRange = declare(api.Kind{
		Noun: "storage IP range", Command: "listStorageNetworkIpRange", Key: "storagenetworkiprange",
		Resource: "cloudstack_storage_network_ip_range", Parent: &Pod, ParentParam: "podid",
		Names: api.Names{Fields: []string{"startip"}},
	})
	// VLANRange is an [IPRange] as a root admin manages it, under the name of its first address.
	VLANRange = declare(api.Kind{
		Noun: "VLAN IP range", Command: "listVlanIpRanges", Key: "vlaniprange",
		Resource: "cloudstack_vlan_ip_range", Parent: &Zone, ParentParam: "zoneid",
		Names: api.Names{Fields: []string{"startip", "ip6cidr"}},
	})
)
