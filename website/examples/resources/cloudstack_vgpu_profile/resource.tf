data "cloudstack_gpu_card" "a100" {
  vendor_id = "10de"
  device_id = "20f1"
}

resource "cloudstack_vgpu_profile" "a100_10c" {
  gpu_card_id               = data.cloudstack_gpu_card.a100.id
  name                      = "GRID A100-10C"
  description               = "A quarter of an A100, for compute"
  video_ram                 = 10240
  max_vgpu_per_physical_gpu = 4
}
