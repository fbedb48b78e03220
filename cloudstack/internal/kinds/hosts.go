package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Clusters, their hosts and storage, and what runs on them.
var (
	Cluster = declare(api.Kind{
		Noun: "cluster", Command: "listClusters", Key: "cluster",
		Resource: "cloudstack_cluster", Parent: &Pod, ParentParam: "podid", Names: byName,
	})
	// Host leaves out the system VMs, which the server lists as hosts too.
	Host = declare(api.Kind{
		Noun: "host", Command: "listHosts", Key: "host",
		Params:   api.Params{"type": "Routing", "details": "min"},
		Resource: "cloudstack_host", Parent: &Cluster, ParentParam: "clusterid", Names: byName,
	})
	StoragePool = declare(api.Kind{
		Noun: "storage pool", Command: "listStoragePools", Key: "storagepool",
		Resource: "cloudstack_storage_pool", Parent: &Zone, ParentParam: "zoneid", Names: byName,
	})
	ImageStore = declare(api.Kind{
		Noun: "secondary storage", Command: "listImageStores", Key: "imagestore",
		Resource: "cloudstack_secondary_storage", Parent: &Zone, ParentParam: "zoneid", Names: byName,
	})
	SystemVM = declare(api.Kind{
		Noun: "system VM", Command: "listSystemVms", Key: "systemvm",
		Names: byName,
	})
	Configuration = declare(api.Kind{
		Noun: "setting", Command: "listConfigurations", Key: "configuration",
		NoIDFilter: true, Names: byName,
	})
)
