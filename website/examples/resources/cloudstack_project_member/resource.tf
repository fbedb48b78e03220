resource "cloudstack_project" "training" {
  name = "training"
}

resource "cloudstack_account" "vision" {
  account    = "vision"
  username   = "vision-lead"
  password   = "change-me-at-first-login"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = "Lead"
}

resource "cloudstack_project_member" "vision" {
  project = cloudstack_project.training.id
  account = cloudstack_account.vision.id
  role    = "Admin"
}
