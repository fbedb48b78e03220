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
