package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// GPU cards, their profiles and their devices.
var (
	GPUCard = declare(api.Kind{
		Noun: "GPU card", Command: "listGpuCards", Key: "gpucard",
		Resource: "cloudstack_gpu_card", Names: byName,
		Since: "4.21",
	})
	VGPUProfile = declare(api.Kind{
		Noun: "vGPU profile", Command: "listVgpuProfiles", Key: "vgpuprofile",
		Resource: "cloudstack_vgpu_profile", Parent: &GPUCard, ParentParam: "gpucardid", Names: byName,
		Since: "4.21",
	})
	GPUDevice = declare(api.Kind{
		Noun: "GPU device", Command: "listGpuDevices", Key: "gpudevice",
		Resource: "cloudstack_gpu_device", Names: api.Names{Fields: []string{"busaddress"}},
		Parent: &Host, ParentParam: "hostid",
		Since: "4.21",
	})
)
