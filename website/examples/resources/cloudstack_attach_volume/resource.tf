resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "trainer" {
  name             = "trainer"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  network_id       = cloudstack_network.training.id
  zone             = "Sandbox-simulator"
  expunge          = true
}

resource "cloudstack_disk" "checkpoints" {
  name          = "checkpoints"
  disk_offering = "Medium"
  zone          = "Sandbox-simulator"
}

resource "cloudstack_attach_volume" "checkpoints" {
  volume_id          = cloudstack_disk.checkpoints.id
  virtual_machine_id = cloudstack_instance.trainer.id
  device_id          = 2
}
