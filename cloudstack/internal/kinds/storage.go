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
		Owned: true, Names: byName,
	})
)
