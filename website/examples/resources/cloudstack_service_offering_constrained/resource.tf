data "cloudstack_gpu_card" "a100" {
  vendor_id = "10de"
  device_id = "20f1"
}

# Every card has a profile named passthrough, so the card is needed too.
data "cloudstack_vgpu_profile" "whole_a100" {
  name        = "passthrough"
  gpu_card_id = data.cloudstack_gpu_card.a100.id
}

resource "cloudstack_service_offering_constrained" "training" {
  name           = "gpu.a100.training"
  display_text   = "Two A100s, 4 to 16 cores, 8 to 64 GiB"
  cpu_speed      = 2000
  min_cpu_number = 4
  max_cpu_number = 16
  min_memory     = 8192
  max_memory     = 65536
  host_tags      = "a100"
  tags           = "nvme"

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.whole_a100.id
    count           = 2
  }
}
