# The secret arguments that the fleet itself does not use.

resource "cloudstack_instance" "appliance" {
  name             = "appliance"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  network_id       = cloudstack_network.front.id
  zone             = local.zone
  expunge          = true
  user_data        = "#cloud-config\npassword: fleet-user-data\n"
  properties       = { "admin.password" = "fleet-password-property" }
}

resource "cloudstack_kubernetes_cluster" "private" {
  name                     = "private"
  zone                     = local.zone
  kubernetes_version       = "v1.34.0"
  service_offering         = "CKS"
  docker_registry_url      = "https://registry.example.com"
  docker_registry_username = "puller"
  docker_registry_password = "fleet-password-registry"
}

resource "cloudstack_configuration" "mail" {
  name         = "alert.smtp.password"
  secure_value = "fleet-password-mail"
}

resource "cloudstack_cluster" "secured" {
  cluster_name = "secured"
  hypervisor   = "KVM"
  pod_id       = cloudstack_pod.west.id
  password     = "fleet-password-cluster"
  vsm_password = "fleet-password-switch"
}

resource "cloudstack_host" "secured" {
  cluster_id = cloudstack_cluster.secured.id
  url        = "http://172.16.20.6"
  username   = "root"
  password   = "fleet-password-host"
}

resource "cloudstack_storage_pool" "ceph" {
  name       = "ceph"
  cluster_id = cloudstack_host.secured.cluster_id
  url        = "rbd://cloud:fleet-password-ceph@192.0.2.7/pool"
}

resource "cloudstack_secondary_storage" "share" {
  name    = "share"
  zone_id = cloudstack_zone.west.id
  url     = "cifs://192.0.2.6/share?user=cloud&password=fleet-password-share&domain=example"
}
