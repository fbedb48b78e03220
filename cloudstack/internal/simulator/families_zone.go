package simulator

// The system VMs of the inventory need its hosts, its pools and its public addresses.
func init() {
	families = append(families, &zoneFamily, &podFamily, &clusterFamily, &physicalNetworkFamily, &serviceProviderFamily,
		&vlanRangeFamily, &storageRangeFamily, &systemVMFamily)
}
