resource "cloudstack_service_offering" "inference" {
  name         = "gpu.inference"
  display_text = local.note
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 1024
  dynamic "gpu" {
    for_each = data.cloudstack_vgpu_profile.slice
    content {
      vgpu_profile_id = gpu.value.id
    }
  }
}

resource "cloudstack_service_offering_constrained" "training" {
  name           = "gpu.training"
  display_text   = local.note
  cpu_speed      = 500
  min_cpu_number = 1
  max_cpu_number = 4
  min_memory     = 1024
  max_memory     = 8192
  dynamic "gpu" {
    for_each = data.cloudstack_vgpu_profile.slice
    content {
      vgpu_profile_id = gpu.value.id
      count           = 2
    }
  }
}

resource "cloudstack_service_offering_fixed" "worker" {
  name         = "gpu.worker"
  display_text = local.note
  cpu_number   = 2
  cpu_speed    = 500
  memory       = 2048
  dynamic "gpu" {
    for_each = data.cloudstack_vgpu_profile.slice
    content {
      vgpu_profile_id = gpu.value.id
    }
  }
}

resource "cloudstack_service_offering_unconstrained" "l40s" {
  name            = "gpu.l40s"
  display_text    = local.note
  purge_resources = var.release >= 4.20 ? true : null
  dynamic "gpu" {
    for_each = cloudstack_vgpu_profile.quarter
    content {
      vgpu_profile_id = gpu.value.id
    }
  }
}

resource "cloudstack_disk_offering" "scratch" {
  name         = "scratch"
  display_text = local.note
  customized   = true
}
