data "cloudstack_vgpu_profiles" "installed" {
  active_only = true
}

output "video_ram" {
  value = { for p in data.cloudstack_vgpu_profiles.installed.vgpu_profiles : "${p.gpu_card_name}: ${p.name}" => p.video_ram }
}
