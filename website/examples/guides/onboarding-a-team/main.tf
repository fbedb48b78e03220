terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

variable "team" {
  type    = string
  default = "vision"
}

variable "password" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "cloudstack_domain" "team" {
  name = var.team
}

resource "cloudstack_account" "team" {
  account      = var.team
  domain_id    = cloudstack_domain.team.id
  account_type = 2 # Admin of the team's domain.

  username    = "${var.team}-lead"
  password_wo = var.password
  email       = "${var.team}@example.com"
  first_name  = "Team"
  last_name   = "Lead"
}

resource "cloudstack_project" "training" {
  name      = "${var.team}-training"
  accountid = cloudstack_account.team.id
}

# The team's total, whichever account or project uses it.
resource "cloudstack_limits" "domain_gpus" {
  type      = "gpu"
  domain_id = cloudstack_domain.team.id
  max       = 4
}

# The project's share, which every member can see.
resource "cloudstack_limits" "project_gpus" {
  type    = "gpu"
  project = cloudstack_project.training.id
  max     = 4
}

resource "cloudstack_user_keys" "team" {
  user_id = cloudstack_account.team.user_id
}

data "cloudstack_gpu_card" "card" {
  name = "Simulator Graphics Card Basic"
}

data "cloudstack_vgpu_profile" "whole_card" {
  name        = "passthrough"
  gpu_card_id = data.cloudstack_gpu_card.card.id
}

resource "cloudstack_service_offering_fixed" "two_gpus" {
  name         = "${var.team}.2gpu"
  display_text = "Two whole GPUs"
  cpu_number   = 1
  cpu_speed    = 500
  memory       = 512
  domain_ids   = [cloudstack_domain.team.id]

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.whole_card.id
    count           = 2
  }
}
