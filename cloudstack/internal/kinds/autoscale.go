package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Autoscale groups and their parts.
var (
	AutoScaleGroup = declare(api.Kind{
		Noun: "autoscale group", Command: "listAutoScaleVmGroups", Key: "autoscalevmgroup",
		Resource: "cloudstack_autoscale_vm_group", Owned: true, Names: byName,
		DisplayParam: "fordisplay",
	})
	AutoScaleProfile = declare(api.Kind{
		Noun: "autoscale profile", Command: "listAutoScaleVmProfiles", Key: "autoscalevmprofile",
		Resource: "cloudstack_autoscale_vm_profile", Owned: true,
		DisplayParam: "fordisplay",
	})
	AutoScalePolicy = declare(api.Kind{
		Noun: "autoscale policy", Command: "listAutoScalePolicies", Key: "autoscalepolicy",
		Resource: "cloudstack_autoscale_policy", Owned: true, Names: byName,
	})
	AutoScaleCondition = declare(api.Kind{
		Noun: "autoscale condition", Command: "listConditions", Key: "condition",
		Resource: "cloudstack_condition", Owned: true,
	})
	AutoScaleCounter = declare(api.Kind{
		Noun: "counter", Command: "listCounters", Key: "counter",
		Resource: "cloudstack_counter", Names: byName,
	})
)
