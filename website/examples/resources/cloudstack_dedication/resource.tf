data "cloudstack_cluster" "gpu" {
  name = "C1"
}

resource "cloudstack_domain" "research" {
  name = "research"
}

resource "cloudstack_dedication" "research" {
  cluster_id = data.cloudstack_cluster.gpu.id
  domain_id  = cloudstack_domain.research.id
}
