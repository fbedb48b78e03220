data "cloudstack_service_offering" "small" {
  name = "Small Instance"
}

# Stands in for an offering that the cloud's operator publishes.
data "cloudstack_vgpu_profile" "slice" {
  name = "sim-4q"
}

resource "cloudstack_service_offering_unconstrained" "published" {
  name = "gpu.custom"

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}

# A tenant finds it by its GPU.
data "cloudstack_service_offering" "with_gpu" {
  vgpu_profile_name = "sim-4q"
  gpu_count         = 1

  depends_on = [cloudstack_service_offering_unconstrained.published]
}
