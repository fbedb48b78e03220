resource "cloudstack_gpu_discovery" "host" {
  for_each = cloudstack_host.gpu
  host_id  = each.value.id
}

locals {
  # A device of the type PCI is a whole GPU.
  whole_gpus = [for device in cloudstack_gpu_discovery.host["h1"].devices : device if device.type == "PCI"]
}

resource "cloudstack_service_offering_fixed" "gpu" {
  name            = "${var.name}.gpu"
  cpu_number      = 2
  cpu_speed       = 1000
  memory          = 2048
  zone_ids        = [cloudstack_zone.main.id]
  purge_resources = true

  gpu {
    vgpu_profile_id = local.whole_gpus[0].vgpu_profile_id
  }
}

resource "cloudstack_network" "training" {
  name             = "${var.name}-training"
  zone             = cloudstack_zone.main.id
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
}

resource "cloudstack_instance" "trainer" {
  name             = "${var.name}-trainer"
  zone             = cloudstack_zone.main.id
  network_id       = cloudstack_network.training.id
  service_offering = cloudstack_service_offering_fixed.gpu.id
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  expunge          = true
}

output "gpu" {
  value = cloudstack_instance.trainer.gpu[0].gpu_card_name
}
