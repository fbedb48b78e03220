resource "cloudstack_object_store" "main" {
  count            = var.release >= 4.19 ? 1 : 0
  name             = "main"
  storage_provider = "MinIO"
  url              = "http://192.0.2.6/s3"
  access_key       = "fleet"
  secret_key       = "fleet-password-store"
}

resource "cloudstack_bucket" "sets" {
  count        = var.release >= 4.19 ? 1 : 0
  name         = "sets"
  object_store = cloudstack_object_store.main[0].id
  quota        = var.revision
}

resource "cloudstack_service_offering_fixed" "file_server" {
  name       = "file-server"
  cpu_number = 2
  cpu_speed  = 500
  memory     = 1024
  offer_ha   = true
}

resource "cloudstack_shared_filesystem" "models" {
  count            = var.release >= 4.20 ? 1 : 0
  name             = "models"
  description      = local.note
  size             = 10
  disk_offering    = "Custom"
  service_offering = cloudstack_service_offering_fixed.file_server.id
  network_id       = cloudstack_network.front.id
  zone             = local.zone
  expunge          = true
}
