resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.30.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_service_offering_fixed" "file_server" {
  name       = "file-server"
  cpu_number = 2
  cpu_speed  = 500
  memory     = 1024
  offer_ha   = true
}

resource "cloudstack_shared_filesystem" "models" {
  name             = "models"
  size             = 50
  disk_offering    = "Custom"
  service_offering = cloudstack_service_offering_fixed.file_server.id
  network_id       = cloudstack_network.training.id
  zone             = "Sandbox-simulator"
  expunge          = true
}

output "nfs_source" {
  value = "${cloudstack_shared_filesystem.models.ip_address}:${cloudstack_shared_filesystem.models.path}"
}
