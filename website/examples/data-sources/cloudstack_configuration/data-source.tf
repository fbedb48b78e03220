data "cloudstack_configuration" "detach_gpus" {
  name = "gpu.detach.on.stop"
}

output "stopped_instances_keep_their_gpus" {
  value = data.cloudstack_configuration.detach_gpus.value == "false"
}
