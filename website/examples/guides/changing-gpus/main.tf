terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

variable "offerings" {
  description = "The GPUs of each generation of the offering. Add and remove entries, but never edit one that is in use."
  type        = map(object({ profile = string, count = number }))
  default = {
    v1 = { profile = "sim-2q", count = 1 }
  }
}

variable "generation" {
  description = "The generation that the instances run on."
  type        = string
  default     = "v1"
}

variable "allow_restarts" {
  description = "While this is false, a plan that would restart an instance fails."
  type        = bool
  default     = false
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
  count            = 3
  name             = "worker-${count.index}"
  service_offering = cloudstack_service_offering_fixed.fleet[var.generation].id
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.fleet.id
  expunge          = true

  allow_stop_for_update = var.allow_restarts

  rolling_update {
    group           = "workers"
    max_unavailable = 1
  }
}

output "gpus" {
  value = [for vm in cloudstack_instance.worker : "${vm.gpu[0].count} x ${vm.gpu[0].vgpu_profile_name}"]
}
