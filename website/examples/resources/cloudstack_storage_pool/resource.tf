data "cloudstack_cluster" "main" {
  name = "C0"
}

resource "cloudstack_storage_pool" "scratch" {
  name       = "scratch"
  cluster_id = data.cloudstack_cluster.main.id
  url        = "nfs://192.0.2.6/export/scratch"
  tags       = "nvme"
}
