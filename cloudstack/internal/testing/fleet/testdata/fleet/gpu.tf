data "cloudstack_host" "newest" {
  count = local.has_gpus ? 1 : 0

  zone_name   = "Sandbox-simulator"
  most_recent = true
}

data "cloudstack_vgpu_profile" "slice" {
  count = local.has_gpus ? 1 : 0

  name = "sim-2q"
}

resource "cloudstack_gpu_discovery" "newest" {
  count = local.has_gpus ? 1 : 0

  host_id = data.cloudstack_host.newest[0].id
}

resource "cloudstack_gpu_card" "l40s" {
  count = local.has_gpus ? 1 : 0

  name        = "NVIDIA L40S"
  vendor_id   = "10de"
  vendor_name = "NVIDIA Corporation"
  device_id   = "26b9"
  device_name = "AD102GL, ${local.note}"
  video_ram   = 49152
}

resource "cloudstack_vgpu_profile" "quarter" {
  count = local.has_gpus ? 1 : 0

  gpu_card_id               = cloudstack_gpu_card.l40s[0].id
  name                      = "L40S-12C"
  description               = local.note
  video_ram                 = 12288
  max_vgpu_per_physical_gpu = 4
}

resource "cloudstack_gpu_device" "spare" {
  count = local.has_gpus ? 1 : 0

  host_id         = cloudstack_gpu_discovery.newest[0].host_id
  bus_address     = "3b:00.0"
  gpu_card_id     = cloudstack_gpu_card.l40s[0].id
  vgpu_profile_id = cloudstack_gpu_card.l40s[0].passthrough_profile_id
  managed         = false
}
