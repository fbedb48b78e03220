package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Networks and VPCs.
var (
	Network = declare(api.Kind{
		Noun: "network", Command: "listNetworks", Key: "network",
		Resource: "cloudstack_network", Owned: true, Names: byKeyword,
		DisplayParam: "displaynetwork",
	})
	NetworkOffering = declare(api.Kind{
		Noun: "network offering", Command: "listNetworkOfferings", Key: "networkoffering",
		Resource: "cloudstack_network_offering", Names: byName,
	})
	VPC = declare(api.Kind{
		Noun: "VPC", Command: "listVPCs", Key: "vpc",
		Resource: "cloudstack_vpc", Owned: true, Names: byName,
		DisplayParam: "fordisplay",
	})
	VPCOffering = declare(api.Kind{
		Noun: "VPC offering", Command: "listVPCOfferings", Key: "vpcoffering",
		Resource: "cloudstack_vpc_offering", Names: byName,
	})
	IPRange = declare(api.Kind{
		Noun: "IP range", Command: "listVlanIpRanges", Key: "vlaniprange",
	})
)
