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

resource "cloudstack_instance_snapshot" "before_upgrade" {
  name               = "before-upgrade"
  virtual_machine_id = cloudstack_instance.trainer.id
  with_memory        = true
}

data "cloudstack_instance_snapshot" "current" {
  virtual_machine_id = cloudstack_instance_snapshot.before_upgrade.virtual_machine_id
  current            = true
}
