# Stopped instances give their GPUs back.
resource "cloudstack_configuration" "detach_gpus" {
  name  = "gpu.detach.on.stop"
  value = "true"
}

data "cloudstack_cluster" "main" {
  name = "C0"
}

resource "cloudstack_configuration" "cpu" {
  name       = "cpu.overprovisioning.factor"
  value      = "2"
  cluster_id = data.cloudstack_cluster.main.id
}
