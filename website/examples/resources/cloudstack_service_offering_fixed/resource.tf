data "cloudstack_vgpu_profile" "slice" {
  name = "sim-4q"
}

resource "cloudstack_service_offering_fixed" "desktop" {
  name         = "gpu.desktop"
  display_text = "Virtual desktop with a 4 GiB vGPU"
  cpu_number   = 2
  cpu_speed    = 1000
  memory       = 4096

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
    display         = true
  }

  disk_offering {
    root_disk_size = 50
  }
}
