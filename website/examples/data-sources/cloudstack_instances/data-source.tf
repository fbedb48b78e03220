# By default a stopped instance keeps its GPUs.
data "cloudstack_instances" "idle" {
  has_gpu = true
  state   = "Stopped"
}

output "idle_gpus" {
  value = { for vm in data.cloudstack_instances.idle.instances : vm.name => vm.gpu[0].count }
}
