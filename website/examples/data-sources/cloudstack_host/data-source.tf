# The newest host of a cluster. Use name to find a certain one.
data "cloudstack_host" "newest" {
  cluster_name = "C0"
  most_recent  = true
}

output "gpus" {
  value = data.cloudstack_host.newest.gpu_total
}
