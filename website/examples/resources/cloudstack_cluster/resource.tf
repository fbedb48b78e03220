data "cloudstack_pod" "main" {
  name = "POD0"
}

resource "cloudstack_cluster" "gpu" {
  cluster_name = "gpu"
  hypervisor   = "KVM"
  pod_id       = data.cloudstack_pod.main.id
}
