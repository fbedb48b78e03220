package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Volumes and their snapshots.
var (
	Volume = declare(api.Kind{
		Noun: "volume", Command: "listVolumes", Key: "volume",
		Resource: "cloudstack_disk", Owned: true, Names: byName,
		DisplayParam: "displayvolume",
	})
	Snapshot = declare(api.Kind{
		Noun: "snapshot", Command: "listSnapshots", Key: "snapshot",
		Resource: "cloudstack_snapshot", Owned: true, Names: byName,
	})
	SnapshotPolicy = declare(api.Kind{
		Noun: "snapshot policy", Command: "listSnapshotPolicies", Key: "snapshotpolicy",
		Resource: "cloudstack_snapshot_policy", Owned: true, GoneTexts: []string{"unable to find a volume"},
	})
	// The name that a user gives an instance snapshot is its displayname.
	InstanceSnapshot = declare(api.Kind{
		Noun: "instance snapshot", Command: "listVMSnapshot", Key: "vmSnapshot",
		Resource: "cloudstack_instance_snapshot", Owned: true, NoIDFilter: true,
		Names:  api.Names{Fields: []string{"displayname"}, Param: "name"},
		Parent: &Instance, ParentParam: "virtualmachineid",
	})
)
