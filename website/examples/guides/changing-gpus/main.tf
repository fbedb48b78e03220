variable "offerings" {
  description = "The GPUs of each generation of the offering. Add and remove entries, but never edit one that is in use."
  type        = map(object({ profile = string, count = number }))
  default = {
    v1 = { profile = "sim-2q", count = 1 }
  }
}

variable "workers" {
  description = "The generation that each instance runs on."
  type        = map(string)
  default     = { a = "v1", b = "v1", c = "v1" }
}

data "cloudstack_vgpu_profile" "fleet" {
  for_each = var.offerings
  name     = each.value.profile
}

resource "cloudstack_service_offering_fixed" "fleet" {
  for_each     = var.offerings
  name         = "fleet.${each.key}"
  display_text = "${each.value.count} x ${each.value.profile}"
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 512

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.fleet[each.key].id
    count           = each.value.count
  }
}

resource "cloudstack_network" "fleet" {
  name             = "fleet"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "worker" {
  for_each         = var.workers
  name             = "worker-${each.key}"
  service_offering = cloudstack_service_offering_fixed.fleet[each.value].id
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.fleet.id
  expunge          = true
}

output "gpus" {
  value = { for key, vm in cloudstack_instance.worker : key => "${vm.gpu[0].count} x ${vm.gpu[0].vgpu_profile_name}" }
}
