// Package gpu manages the GPU fleet: cards, their vGPU profiles, the devices on hosts, discovery and capacity.
package gpu

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

var (
	cards    = api.ListerOf[cloudstack.GpuCard](kinds.GPUCard)
	profiles = api.ListerOf[cloudstack.VgpuProfile](kinds.VGPUProfile)
	devices  = api.ListerOf[cloudstack.GpuDevice](kinds.GPUDevice)
	hosts    = api.ListerOf[cloudstack.Host](kinds.Host)
)

var withGPUs = map[string]api.Release{"": "4.21"}

// Where IDs come from, for the messages of validators.
const (
	cardRemedy    = "Use the id of a cloudstack_gpu_card resource or data source"
	profileRemedy = "Use the id of a cloudstack_vgpu_profile resource or data source, or a card's " +
		"passthrough_profile_id"
	hostRemedy = "Use the id of the cloudstack_host data source"
)
