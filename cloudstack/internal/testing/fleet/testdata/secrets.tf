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
