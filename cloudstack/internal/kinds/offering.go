package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Service and disk offerings.
var (
	// A deleted offering stays as an inactive row, which is read by ID but never found by name.
	ServiceOffering = declare(api.Kind{
		Noun: "service offering", Command: "listServiceOfferings", Key: "serviceoffering",
		Params:   api.Params{"state": "all"},
		Resource: "cloudstack_service_offering", Names: activeByName,
	})
	DiskOffering = declare(api.Kind{
		Noun: "disk offering", Command: "listDiskOfferings", Key: "diskoffering",
		Params:   api.Params{"state": "all"},
		Resource: "cloudstack_disk_offering", Names: activeByName,
	})
	StoragePolicy = declare(api.Kind{
		Noun: "storage policy", Command: "listVsphereStoragePolicies", Key: "StoragePolicy",
		NoIDFilter: true, Names: byName,
	})
)
