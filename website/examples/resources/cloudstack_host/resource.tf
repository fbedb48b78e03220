data "cloudstack_pod" "main" {
  name = "POD0"
}

resource "cloudstack_cluster" "gpu" {
  cluster_name = "gpu"
  hypervisor   = "KVM"
  pod_id       = data.cloudstack_pod.main.id
}

# This host accepts the management server's SSH key. For one that does not, set password_wo.
resource "cloudstack_host" "gpu01" {
  cluster_id = cloudstack_cluster.gpu.id
  url        = "http://172.16.15.201"
  username   = "root"
  host_tags  = ["a100", "nvlink"]

  # Set this to true before you work on the host.
  maintenance = false
}
