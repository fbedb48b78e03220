resource "cloudstack_iso" "installer" {
  name    = "ubuntu-24.04-server"
  url     = "https://images.example.com/ubuntu-24.04-server.iso"
  os_type = "Ubuntu 24.04 LTS"
  zone    = "Sandbox-simulator"
}

resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "installed" {
  name                   = "installed"
  iso                    = cloudstack_iso.installer.id
  hypervisor             = "Simulator" # KVM on a real cloud
  service_offering       = "Small Instance"
  override_disk_offering = "Medium"
  network_id             = cloudstack_network.training.id
  zone                   = "Sandbox-simulator"
  expunge                = true
}
