variable "instances" {
  type    = number
  default = 2
}

# The URL comes from CLOUDSTACK_API_URL, as it does for the admin.
provider "cloudstack" {
  alias      = "team"
  api_key    = cloudstack_user_keys.team.api_key
  secret_key = cloudstack_user_keys.team.secret_key
  project    = cloudstack_project.training.id
}

resource "cloudstack_network" "training" {
  provider         = cloudstack.team
  name             = "training"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "trainer" {
  provider         = cloudstack.team
  count            = var.instances
  name             = "trainer-${count.index}"
  service_offering = cloudstack_service_offering_fixed.two_gpus.id
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.training.id
  expunge          = true

  depends_on = [cloudstack_limits.domain_gpus, cloudstack_limits.project_gpus]
}

data "cloudstack_project" "training" {
  provider   = cloudstack.team
  depends_on = [cloudstack_instance.trainer]
}

output "gpus" {
  value = {
    limit     = data.cloudstack_project.training.gpu_limit
    used      = data.cloudstack_project.training.gpu_used
    available = data.cloudstack_project.training.gpu_available
  }
}
