variable "host_password" {
  sensitive = true
}

resource "cloudstack_pod" "rack1" {
  name     = "${var.name}-rack1"
  zone_id  = cloudstack_zone.main.id
  gateway  = "172.16.20.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.20.200"
}

resource "cloudstack_cluster" "gpu" {
  cluster_name = "gpu"
  pod_id       = cloudstack_pod.rack1.id
  hypervisor   = "simulator" # KVM on a real cloud
}

resource "cloudstack_host" "gpu" {
  for_each = toset(["h1", "h2"])

  cluster_id = cloudstack_cluster.gpu.id
  url        = "http://sim/${var.name}/${each.key}" # http://172.16.20.11 on a real cloud
  username   = "root"
  password   = var.host_password

  depends_on = [cloudstack_traffic_type.main]
}

resource "cloudstack_storage_pool" "primary" {
  name       = "${var.name}-primary"
  cluster_id = cloudstack_cluster.gpu.id
  url        = "nfs://192.0.2.6/export/${var.name}/primary"
}

resource "cloudstack_secondary_storage" "main" {
  name    = "${var.name}-secondary"
  zone_id = cloudstack_zone.main.id
  url     = "nfs://192.0.2.6/export/${var.name}/secondary"
}
