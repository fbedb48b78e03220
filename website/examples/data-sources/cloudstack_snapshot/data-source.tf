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

resource "cloudstack_snapshot" "system" {
  name      = "trainer-system"
  volume_id = cloudstack_instance.trainer.root_volume_id
}

data "cloudstack_snapshot" "newest" {
  volume_id   = cloudstack_snapshot.system.volume_id
  most_recent = true
}
