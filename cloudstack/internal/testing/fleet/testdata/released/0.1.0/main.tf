# A GPU fleet with every resource type of this release.
variable "revision" {
  default = 1
}

locals {
  zone = "Sandbox-simulator"
  note = "Revision ${var.revision}"
  tags = { revision = var.revision }
}

# GPUs

data "cloudstack_host" "newest" {
  most_recent = true
}

data "cloudstack_vgpu_profile" "slice" {
  name = "sim-2q"
}

resource "cloudstack_gpu_discovery" "newest" {
  host_id = data.cloudstack_host.newest.id
}

resource "cloudstack_gpu_card" "l40s" {
  name        = "NVIDIA L40S"
  vendor_id   = "10de"
  vendor_name = "NVIDIA Corporation"
  device_id   = "26b9"
  device_name = "AD102GL, ${local.note}"
  video_ram   = 49152
}

resource "cloudstack_vgpu_profile" "quarter" {
  gpu_card_id               = cloudstack_gpu_card.l40s.id
  name                      = "L40S-12C"
  description               = local.note
  video_ram                 = 12288
  max_vgpu_per_physical_gpu = 4
}

resource "cloudstack_gpu_device" "spare" {
  host_id         = cloudstack_gpu_discovery.newest.host_id
  bus_address     = "3b:00.0"
  gpu_card_id     = cloudstack_gpu_card.l40s.id
  vgpu_profile_id = cloudstack_gpu_card.l40s.passthrough_profile_id
  managed         = false
}

# Offerings

resource "cloudstack_service_offering" "inference" {
  name         = "gpu.inference"
  display_text = local.note
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 1024
  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}

resource "cloudstack_service_offering_constrained" "training" {
  name           = "gpu.training"
  display_text   = local.note
  cpu_speed      = 500
  min_cpu_number = 1
  max_cpu_number = 4
  min_memory     = 1024
  max_memory     = 8192
  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
    count           = 2
  }
}

resource "cloudstack_service_offering_fixed" "worker" {
  name         = "gpu.worker"
  display_text = local.note
  cpu_number   = 2
  cpu_speed    = 500
  memory       = 2048
  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.slice.id
  }
}

resource "cloudstack_service_offering_unconstrained" "l40s" {
  name            = "gpu.l40s"
  display_text    = local.note
  purge_resources = true
  gpu {
    vgpu_profile_id = cloudstack_vgpu_profile.quarter.id
  }
}

resource "cloudstack_disk_offering" "scratch" {
  name         = "scratch"
  display_text = local.note
  customized   = true
}

# Tenancy

resource "cloudstack_domain" "research" {
  name           = "research"
  network_domain = "r${var.revision}.example"
}

resource "cloudstack_limits" "gpus" {
  type      = "gpu"
  domain_id = cloudstack_domain.research.id
  max       = 8
}

resource "cloudstack_account" "vision" {
  account    = "vision"
  domain_id  = cloudstack_domain.research.id
  username   = "vision-lead"
  password   = "fleet-password-lead"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = local.note
}

resource "cloudstack_user" "pipeline" {
  account    = cloudstack_account.vision.id
  username   = "vision-pipeline"
  password   = "fleet-password-pipeline"
  email      = "vision-pipeline@example.com"
  first_name = "Pipeline"
  last_name  = local.note
}

resource "cloudstack_user_keys" "pipeline" {
  user_id = cloudstack_user.pipeline.id
}

resource "cloudstack_account" "guests" {
  account    = "guests"
  username   = "guest"
  password   = "fleet-password-guest"
  email      = "guest@example.com"
  first_name = "Visiting"
  last_name  = "Researcher"
}

resource "cloudstack_project" "training" {
  name        = "training"
  displaytext = local.note
}

resource "cloudstack_project_member" "guests" {
  project = cloudstack_project.training.id
  account = cloudstack_account.guests.id
}

# What instances are made of

resource "cloudstack_template" "cuda" {
  name         = "cuda"
  display_text = local.note
  url          = "https://images.example.com/cuda.qcow2"
  format       = "QCOW2"
  hypervisor   = "Simulator"
  os_type      = "Ubuntu 22.04 LTS"
  zone         = local.zone

  is_ready_timeout = 600

  userdata_link {
    userdata_id = cloudstack_user_data.drivers.id
  }
}

resource "cloudstack_ssh_keypair" "laptop" {
  name       = "laptop"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIFJaYNa/11JBxf/9y/1Qh9QhsY2E1uc3YrIRDawPegOd"
}

resource "cloudstack_ssh_keypair" "generated" {
  name = "generated"
}

resource "cloudstack_user_data" "drivers" {
  name     = "drivers"
  userdata = "#cloud-config\npackages: [nvtop]\n"
}

resource "cloudstack_affinity_group" "spread" {
  name = "spread"
  type = "host anti-affinity"
}

# Networks

resource "cloudstack_network" "front" {
  name             = "front"
  display_text     = local.note
  cidr             = "10.10.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = local.zone
  source_nat_ip    = true
}

resource "cloudstack_vpc" "platform" {
  name         = "platform"
  display_text = local.note
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = local.zone
}

resource "cloudstack_network_acl" "storage" {
  name   = "storage"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl" "spare" {
  name   = "spare"
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_network_acl_rule" "storage" {
  acl_id = cloudstack_network_acl.storage.id
  rule {
    protocol  = "tcp"
    ports     = ["111", "2049"]
    cidr_list = ["10.20.0.0/16"]
  }
}

resource "cloudstack_network_acl_ruleset" "spare" {
  acl_id = cloudstack_network_acl.spare.id
  rule {
    rule_number = 100
    protocol    = "tcp"
    port        = "22"
    cidr_list   = ["10.20.0.0/16"]
    description = local.note
  }
}

resource "cloudstack_network" "storage" {
  name             = "storage"
  cidr             = "10.20.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  vpc_id           = cloudstack_vpc.platform.id
  acl_id           = cloudstack_network_acl.storage.id
  zone             = local.zone
}

resource "cloudstack_security_group" "workers" {
  name    = "workers"
  project = cloudstack_project.training.id
}

resource "cloudstack_security_group_rule" "workers" {
  security_group_id = cloudstack_security_group.workers.id
  rule {
    protocol  = "tcp"
    ports     = ["22"]
    cidr_list = ["203.0.113.0/24"]
  }
  rule {
    traffic_type = "egress"
    protocol     = "tcp"
    ports        = ["443"]
    cidr_list    = ["198.51.100.0/24"]
  }
}

# Instances and disks

resource "cloudstack_instance" "trainer" {
  name               = "trainer"
  service_offering   = cloudstack_service_offering_constrained.training.id
  cpu_number         = 1
  memory             = 1024 * var.revision
  template           = cloudstack_template.cuda.id
  network_id         = cloudstack_network.front.id
  zone               = local.zone
  keypair            = cloudstack_ssh_keypair.laptop.name
  affinity_group_ids = [cloudstack_affinity_group.spread.id]
  expunge            = true
}

resource "cloudstack_instance" "model" {
  name             = "model"
  display_name     = local.note
  service_offering = cloudstack_service_offering.inference.id
  template         = cloudstack_template.cuda.id
  network_id       = cloudstack_network.front.id
  zone             = local.zone
  userdata_id      = cloudstack_user_data.drivers.id
  expunge          = true
}

resource "cloudstack_nic" "storage" {
  virtual_machine_id = cloudstack_instance.trainer.id
  network_id         = cloudstack_network.storage.id
}

resource "cloudstack_secondary_ipaddress" "service" {
  virtual_machine_id = cloudstack_instance.model.id
}

resource "cloudstack_disk" "datasets" {
  name               = "datasets"
  disk_offering      = cloudstack_disk_offering.scratch.id
  size               = 10 * var.revision
  zone               = local.zone
  shrink_ok          = true
  attach             = true
  virtual_machine_id = cloudstack_instance.model.id
}

data "cloudstack_zone" "main" {
  name = local.zone
}

resource "cloudstack_volume" "checkpoints" {
  name             = "checkpoints"
  zone_id          = data.cloudstack_zone.main.id
  disk_offering_id = cloudstack_disk_offering.scratch.id
  size             = 5
}

resource "cloudstack_attach_volume" "checkpoints" {
  volume_id          = cloudstack_volume.checkpoints.id
  virtual_machine_id = cloudstack_instance.trainer.id
}

# Public addresses

resource "cloudstack_ipaddress" "serving" {
  network_id = cloudstack_network.front.id
  tags       = local.tags
}

resource "cloudstack_ipaddress" "trainer" {
  network_id = cloudstack_network.front.id
}

resource "cloudstack_static_nat" "trainer" {
  ip_address_id      = cloudstack_ipaddress.trainer.id
  virtual_machine_id = cloudstack_instance.trainer.id
}

resource "cloudstack_firewall" "serving" {
  ip_address_id = cloudstack_ipaddress.serving.id
  rule {
    protocol  = "tcp"
    ports     = ["80", "2222"]
    cidr_list = ["203.0.113.0/24"]
  }
}

resource "cloudstack_egress_firewall" "front" {
  network_id = cloudstack_network.front.id
  rule {
    protocol = "tcp"
    ports    = ["443"]
  }
}

resource "cloudstack_port_forward" "ssh" {
  ip_address_id = cloudstack_ipaddress.serving.id
  forward {
    protocol           = "tcp"
    public_port        = 2222
    private_port       = 22
    virtual_machine_id = cloudstack_instance.model.id
  }
}

resource "cloudstack_loadbalancer_rule" "inference" {
  name          = "inference"
  description   = local.note
  ip_address_id = cloudstack_ipaddress.serving.id
  algorithm     = "leastconn"
  public_port   = 80
  private_port  = 8000
  member_ids    = [cloudstack_instance.model.id]
}

# Kubernetes

resource "cloudstack_kubernetes_version" "next" {
  name             = "next"
  semantic_version = "1.35.0"
  url              = "https://images.example.com/kubernetes/setup-1.35.0.iso"
  min_cpu          = 2
  min_memory       = 2048
}

resource "cloudstack_kubernetes_cluster" "batch" {
  name               = "batch"
  zone               = local.zone
  kubernetes_version = cloudstack_kubernetes_version.next.id
  service_offering   = "CKS"
  size               = 1
  noderootdisksize   = 10
  node_offerings     = { worker = cloudstack_service_offering_fixed.worker.id }
}
