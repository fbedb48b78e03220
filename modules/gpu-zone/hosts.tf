resource "cloudstack_pod" "this" {
  for_each = var.pods

  name     = each.key
  zone_id  = cloudstack_zone.this.id
  gateway  = each.value.gateway
  netmask  = each.value.netmask
  start_ip = each.value.start_ip
  end_ip   = each.value.end_ip
}

resource "cloudstack_cluster" "this" {
  for_each = var.clusters

  cluster_name = each.key
  pod_id       = cloudstack_pod.this[each.value.pod].id
  hypervisor   = each.value.hypervisor
}

resource "cloudstack_host" "this" {
  for_each = var.hosts

  cluster_id  = cloudstack_cluster.this[each.value.cluster].id
  url         = each.value.url
  username    = var.host_username
  password    = var.host_password
  host_tags   = each.value.tags
  maintenance = each.value.maintenance

  # CloudStack writes the names of the bridges into a KVM host's configuration when it adds the host.
  depends_on = [cloudstack_traffic_type.this]
}

resource "cloudstack_storage_pool" "this" {
  for_each = var.primary_storage

  name       = each.key
  zone_id    = cloudstack_zone.this.id
  scope      = each.value.cluster == null ? "ZONE" : "CLUSTER"
  cluster_id = each.value.cluster == null ? null : cloudstack_cluster.this[each.value.cluster].id
  url        = each.value.url
  tags       = join(",", each.value.tags)

  depends_on = [cloudstack_host.this]
}

resource "cloudstack_secondary_storage" "this" {
  zone_id = cloudstack_zone.this.id
  url     = var.secondary_storage_url
}
