data "cloudstack_host" "newest" {
  most_recent = true
}

resource "cloudstack_gpu_discovery" "newest" {
  host_id = data.cloudstack_host.newest.id

  triggers = {
    driver = "570.133"
  }
}

output "profiles_found" {
  value = toset(cloudstack_gpu_discovery.newest.devices[*].vgpu_profile_name)
}
