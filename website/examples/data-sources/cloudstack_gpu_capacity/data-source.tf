data "cloudstack_vgpu_profile" "slice" {
  name = "sim-4q"
}

data "cloudstack_gpu_capacity" "pairs" {
  vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  gpu_count       = 2
}

output "roomiest_host" {
  value = [
    for host in data.cloudstack_gpu_capacity.pairs.hosts : host.name
    if host.instances_that_fit == max(data.cloudstack_gpu_capacity.pairs.hosts[*].instances_that_fit...)
  ][0]

  precondition {
    condition     = data.cloudstack_gpu_capacity.pairs.instances_that_fit >= 3
    error_message = "There is no room for three more instances with two GPUs each."
  }
}
