data "cloudstack_vgpu_profile" "half" {
  name = "sim-8q"
}

resource "cloudstack_service_offering_unconstrained" "any_size" {
  name            = "gpu.custom"
  display_text    = "Half a GPU, any size"
  purge_resources = true

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.half.id
  }
}
