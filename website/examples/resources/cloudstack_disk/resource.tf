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

# A larger size grows the disk while it stays attached.
resource "cloudstack_disk" "datasets" {
  name               = "datasets"
  disk_offering      = "Custom"
  size               = 100
  zone               = "Sandbox-simulator"
  attach             = true
  virtual_machine_id = cloudstack_instance.trainer.id
  tags               = { content = "imagenet" }
}
