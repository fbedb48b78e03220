data "cloudstack_host" "newest" {
  most_recent = true
}

data "cloudstack_vgpu_profile" "whole_a100" {
  gpu_card_name = "NVIDIA Corporation GA100 [A100 PCIe 40GB]"
  name          = "passthrough"
}

resource "cloudstack_gpu_device" "a100" {
  host_id         = data.cloudstack_host.newest.id
  bus_address     = "3b:00.0"
  gpu_card_id     = data.cloudstack_vgpu_profile.whole_a100.gpu_card_id
  vgpu_profile_id = data.cloudstack_vgpu_profile.whole_a100.id

  # No instance gets it until it has been repaired.
  managed = false
}
