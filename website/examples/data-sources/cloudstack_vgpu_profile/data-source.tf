data "cloudstack_gpu_card" "a100" {
  vendor_id = "10de"
  device_id = "20f1"
}

# Every card has a profile of this name, so say which card.
data "cloudstack_vgpu_profile" "whole_a100" {
  gpu_card_id = data.cloudstack_gpu_card.a100.id
  name        = "passthrough"
}

data "cloudstack_vgpu_profile" "four_gib" {
  filter {
    name  = "video_ram"
    value = "^4096$"
  }
}
