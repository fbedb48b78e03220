data "cloudstack_vgpu_profile" "slice" {
  name = "sim-2q"
}

resource "cloudstack_service_offering" "inference" {
  name         = "gpu.inference"
  display_text = "Two cores and a 2 GiB vGPU"
  cpu_number   = 2
  cpu_speed    = 1000
  memory       = 4096

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}
