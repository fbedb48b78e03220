data "cloudstack_hosts" "up" {
  state = "Up"
}

output "gpus_by_host" {
  value = { for host in data.cloudstack_hosts.up.hosts : host.name => host.gpu_total }
}
