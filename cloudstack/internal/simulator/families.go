package simulator

// families lists what the server is made of. Inventories are seeded from the top down, and an owner's resources are
// cleaned up from the bottom up, so a family stands below those that it builds on.
var families = []*family{
	&unmodelledFamily,
	&configurationFamily,
	&jobFamily,
	&identityFamily,
	&limitDefaults,
	&tenancyFamily,

	&infrastructureFamily,
	&gpuFamily,
	&diskOfferingFamily,
	&serviceOfferingFamily,

	// Templates, keys and groups.
	&userDataFamily,
	&templateFamily,
	&sshKeyPairFamily,
	&affinityFamily,

	// Networks and VPCs.
	&networkFamily,
	&vpcFamily,
	&routerFamily,

	// Public addresses and security groups.
	&addressFamily,
	&securityGroupFamily,

	// Volumes and tags.
	&volumeFamily,
	&tagFamily,

	// Instances.
	&instanceFamily,

	// Kubernetes.
	&kubernetesFamily,
	&isoFamily,

	// Autoscaling. An account's groups are removed before its instances and addresses.
	&balancerPolicyFamily,
	&autoscaleFamily,

	// Copies of volumes and instances, and schedules.
	&snapshotFamily,
	&snapshotPolicyFamily,
	&instanceSnapshotFamily,
	&templateCopyFamily,
	&instanceScheduleFamily,
	&backupFamily,

	// Hosts and their storage.
	&hostFamily,
	&poolFamily,
	&imageStoreFamily,
	&dedicationFamily,

	&roleFamily,
	&cniFamily,
	&ipv6FirewallFamily,
	&quotaFamily,
	&objectStorageFamily,
	&sharedFSFamily,

	// VPNs and the other links of a VPC.
	&siteToSiteFamily,
	&remoteAccessFamily,
	&privateGatewayFamily,
	&internalBalancerFamily,
	&vpcOfferingFamily,

	// Zones. The system VMs of the inventory need its hosts, its pools and its public addresses.
	&zoneFamily,
	&podFamily,
	&clusterFamily,
	&physicalNetworkFamily,
	&serviceProviderFamily,
	&vlanRangeFamily,
	&storageRangeFamily,
	&systemVMFamily,
}
