resource "cloudstack_gpu_card" "l40s" {
  name        = "NVIDIA L40S"
  vendor_id   = "10de"
  vendor_name = "NVIDIA Corporation"
  device_id   = "26b9"
  device_name = "AD102GL [L40S]"
  video_ram   = 49152
}

resource "cloudstack_service_offering_unconstrained" "whole_l40s" {
  name            = "gpu.l40s"
  purge_resources = true

  gpu {
    vgpu_profile_id = cloudstack_gpu_card.l40s.passthrough_profile_id
  }
}
