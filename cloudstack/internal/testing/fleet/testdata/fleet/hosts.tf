# The hardware of the second zone.

resource "cloudstack_cluster" "west" {
  cluster_name     = "west"
  hypervisor       = "KVM"
  pod_id           = cloudstack_pod.west.id
  allocation_state = var.revision > 1 ? "Disabled" : "Enabled"
}

resource "cloudstack_host" "west" {
  cluster_id = cloudstack_cluster.west.id
  url        = "http://172.16.20.5"
  username   = "root"
  host_tags  = ["rack-${var.revision}"]
}

resource "cloudstack_storage_pool" "west" {
  name       = "west"
  cluster_id = cloudstack_host.west.cluster_id
  url        = "nfs://192.0.2.6/export/west"
  tags       = "tier-${var.revision}"
}

resource "cloudstack_secondary_storage" "west" {
  name    = "west"
  zone_id = cloudstack_zone.west.id
  url     = "nfs://192.0.2.6/export/west-secondary"
}

resource "cloudstack_configuration" "west" {
  name       = "cpu.overprovisioning.factor"
  value      = 1 + var.revision
  cluster_id = cloudstack_cluster.west.id
}

resource "cloudstack_dedication" "west" {
  host_id   = cloudstack_host.west.id
  domain_id = cloudstack_domain.research.id
}
