package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Zones and what they hold.
var (
	Zone = declare(api.Kind{
		Noun: "zone", Command: "listZones", Key: "zone",
		Names: byName,
	})
	Pod = declare(api.Kind{
		Noun: "pod", Command: "listPods", Key: "pod",
		Names: byName,
	})
	Cluster = declare(api.Kind{
		Noun: "cluster", Command: "listClusters", Key: "cluster",
		Names: byName,
	})
	Configuration = declare(api.Kind{
		Noun: "setting", Command: "listConfigurations", Key: "configuration",
		NoIDFilter: true, Names: byName,
	})
	// Host leaves out the system VMs, which the server lists as hosts too.
	Host = declare(api.Kind{
		Noun: "host", Command: "listHosts", Key: "host",
		Params: api.Params{"type": "Routing", "details": "min"},
		Names:  byName,
	})
)
