resource "cloudstack_disk" "datasets" {
  name          = "datasets"
  disk_offering = "Large"
  zone          = "Sandbox-simulator"
}

data "cloudstack_volume" "datasets" {
  name       = "datasets"
  depends_on = [cloudstack_disk.datasets]
}
