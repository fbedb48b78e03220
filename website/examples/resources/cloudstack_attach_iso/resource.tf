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

resource "cloudstack_iso" "drivers" {
  name     = "gpu-drivers"
  url      = "https://images.example.com/gpu-drivers.iso"
  zone     = "Sandbox-simulator"
  bootable = false
}

resource "cloudstack_attach_iso" "drivers" {
  iso_id             = cloudstack_iso.drivers.id
  virtual_machine_id = cloudstack_instance.trainer.id
}
