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
}
