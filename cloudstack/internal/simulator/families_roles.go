package simulator

// sharedFSFamily stands below instanceFamily, because a file system has an instance.
func init() {
	families = append(families,
		&roleFamily, &cniFamily, &ipv6FirewallFamily, &quotaFamily, &objectStorageFamily, &sharedFSFamily)
}
