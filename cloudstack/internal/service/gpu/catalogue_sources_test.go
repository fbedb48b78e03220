package gpu_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccCatalogueSources(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	w := cloud.Workdir(`
data "cloudstack_gpu_card" "a100" {
  filter {
    name  = "name"
    value = "GA100 \\[A100 PCIe 40GB\\]"
  }
}
data "cloudstack_vgpu_profile" "whole" {
  gpu_card_id = data.cloudstack_gpu_card.a100.id
  name        = "passthrough"
}
data "cloudstack_vgpu_profile" "slice" {
  filter {
    name  = "video_ram"
    value = "4096"
  }
}
data "cloudstack_gpu_cards" "active" { active_only = true }
data "cloudstack_gpu_cards" "slip" { vendor_id = "10DE" }
data "cloudstack_vgpu_profiles" "all" {}
data "cloudstack_vgpu_profiles" "none" {
  gpu_card_id = data.cloudstack_gpu_card.a100.id
  active_only = true
}`)
	assert.Contains(t, w.Apply(), "nearly matches. Capital letters and spaces must match too.")
	a100 := cloud.One("listGpuCards", "gpucard", api.Params{"deviceid": "20f1"})
	slice := cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-4q"})
	w.Check("data.cloudstack_gpu_card.a100", acctest.Attributes{
		"id": a100.ID(), "name": "NVIDIA Corporation GA100 [A100 PCIe 40GB]",
		"vendor_id": "10de", "vendor_name": "NVIDIA Corporation", "device_id": "20f1",
		"device_name": "GA100 [A100 PCIe 40GB]",
	})
	w.Check("data.cloudstack_vgpu_profile.whole",
		acctest.Attributes{"gpu_card_id": a100.ID(), "video_ram": "40960", "max_heads": "0"})
	w.Check("data.cloudstack_vgpu_profile.slice", acctest.Attributes{
		"id": slice.ID(), "name": "sim-4q", "description": "sim-4q", "gpu_card_id": slice.Text("gpucardid"),
		"gpu_card_name": "Simulator Graphics Card Pro",
		"vendor_id":     "1234", "vendor_name": "Simulator", "device_id": "89ab", "device_name": "Graphics Card Pro",
		"video_ram": "4096", "max_vgpu_per_physical_gpu": "4", "max_heads": "2", "max_resolution_x": "1920",
		"max_resolution_y": "1080",
	})
	w.Check("data.cloudstack_gpu_cards.active",
		acctest.Attributes{"ids.#": "2", "gpu_cards.0.device_id": "5678", "gpu_cards.1.device_id": "89ab"})
	w.Check("data.cloudstack_vgpu_profiles.all",
		acctest.Attributes{"ids.#": "6", "ids.4": slice.ID(), "vgpu_profiles.5.name": "sim-8q"})
	w.Check("data.cloudstack_vgpu_profiles.none", acctest.Attributes{"ids.#": "0", "vgpu_profiles.#": "0"})

	output := w.Write(`data "cloudstack_vgpu_profile" "any" { name = "passthrough" }`).Fails("plan")
	assert.Contains(t, output, "found 3 matches")
	assert.Contains(t, output, `"passthrough" of Simulator Graphics Card Pro`)
}
