data "cloudstack_vgpu_profile" "slice" {
  name = "sim-8q"
}

resource "cloudstack_service_offering_constrained" "gpu" {
  name           = "gpu.training"
  display_text   = "Two 8 GiB vGPUs"
  cpu_speed      = 1000
  min_cpu_number = 1
  max_cpu_number = 4
  min_memory     = 1024
  max_memory     = 8192

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
    count           = 2
  }
}

resource "cloudstack_network" "training" {
  name             = "training"
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_network" "storage" {
  name             = "storage"
  cidr             = "10.10.2.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}

resource "cloudstack_instance" "trainer" {
  name             = "trainer"
  service_offering = cloudstack_service_offering_constrained.gpu.id
  cpu_number       = 2
  memory           = 4096
  root_disk_size   = 20
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  power_state      = "running"
  expunge          = true

  user_data = <<-EOT
    #cloud-config
    packages: [nvtop]
  EOT

  network_interface {
    network_id = cloudstack_network.training.id
  }

  network_interface {
    network_id = cloudstack_network.storage.id
    ip_address = "10.10.2.10"
  }
}

output "gpus" {
  value = "${cloudstack_instance.trainer.gpu[0].count} x ${cloudstack_instance.trainer.gpu[0].vgpu_profile_name}"
}
