# A fleet from the module, to be put beside a configuration that has the terraform block. Needs root admin.

resource "cloudstack_network" "fleet" {
  name             = "fleet"
  cidr             = "10.30.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

module "fleet" {
  source = "../../../modules/gpu-instance"

  name_prefix    = "fleet"
  instance_count = 2
  zone           = "Sandbox-simulator"
  template       = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  network_id     = cloudstack_network.fleet.id

  new_offering = {
    cpu_number = 1
    memory     = 512
    gpu        = { card = "Simulator Graphics Card Basic" }
  }
}

output "fleet_gpu" {
  value = module.fleet.gpu
}
