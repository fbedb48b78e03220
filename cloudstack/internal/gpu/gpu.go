// Package gpu manages the GPU fleet: cards, their vGPU profiles, the devices on hosts, discovery and capacity.
package gpu

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

var (
	cards    = api.Kind[cloudstack.GpuCard]{Noun: "GPU card", Command: "listGpuCards", Key: "gpucard"}
	profiles = api.Kind[cloudstack.VgpuProfile]{Noun: "vGPU profile", Command: "listVgpuProfiles", Key: "vgpuprofile"}
)
