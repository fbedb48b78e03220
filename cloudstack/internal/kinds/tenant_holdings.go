package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Kinds without a resource, which the server deletes together with their account or project.
var (
	Webhook = declare(api.Kind{
		Noun: "webhook", Command: "listWebhooks", Key: "webhook", Owned: true, Since: "4.20",
	})
	KMSKey = declare(api.Kind{Noun: "KMS key", Command: "listKMSKeys", Key: "kmskey", Owned: true, Since: "4.23"})
)

// Kinds that a root admin can dedicate to a tenant. Deleting the tenant ends the dedication.
var (
	IPv4Subnet = declare(api.Kind{
		Noun: "IPv4 subnet", Command: "listIpv4SubnetsForZone", Key: "zoneipv4subnet", Since: "4.20",
	})
	BGPPeer = declare(api.Kind{Noun: "BGP peer", Command: "listBgpPeers", Key: "bgppeer", Since: "4.20"})

	DedicatedVLANRange = declare(api.Kind{
		Noun: "dedicated VLAN range", Command: "listDedicatedGuestVlanRanges", Key: "dedicatedguestvlanrange",
	})
	DedicatedZone = declare(api.Kind{
		Noun: "dedicated zone", Command: "listDedicatedZones", Key: "dedicatedzone", NoIDFilter: true,
	})
	DedicatedPod = declare(api.Kind{
		Noun: "dedicated pod", Command: "listDedicatedPods", Key: "dedicatedpod", NoIDFilter: true,
	})
	DedicatedCluster = declare(api.Kind{
		Noun: "dedicated cluster", Command: "listDedicatedClusters", Key: "dedicatedcluster", NoIDFilter: true,
	})
	DedicatedHost = declare(api.Kind{
		Noun: "dedicated host", Command: "listDedicatedHosts", Key: "dedicatedhost", NoIDFilter: true,
	})
)
