package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Instances.
var (
	Instance = declare(api.Kind{
		Noun: "instance", Command: "listVirtualMachines", Key: "virtualmachine",
		Params:   api.Params{"details": "min"},
		Resource: "cloudstack_instance", Owned: true,
		Names:        api.Names{Fields: []string{"name"}, Param: "name", Params: api.Params{"state": "present"}},
		DisplayParam: "displayvm",
	})
)
