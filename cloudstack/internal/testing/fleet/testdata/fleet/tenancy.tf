resource "cloudstack_domain" "research" {
  name           = "research"
  network_domain = "r${var.revision}.example"
}

resource "cloudstack_limits" "gpus" {
  type      = local.has_gpus ? "gpu" : "instance"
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
