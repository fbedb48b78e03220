resource "cloudstack_account" "vision" {
  account    = "vision"
  username   = "vision-lead"
  password   = "change-me-at-first-login"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = "Lead"
}

resource "cloudstack_user" "pipeline" {
  account     = cloudstack_account.vision.id
  username    = "vision-pipeline"
  password_wo = "change-me-at-first-login"
  email       = "vision-pipeline@example.com"
  first_name  = "Training"
  last_name   = "Pipeline"
}
