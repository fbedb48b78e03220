resource "cloudstack_account" "vision" {
  account    = "vision"
  username   = "vision-lead"
  password   = "change-me-at-first-login"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = "Lead"
}

resource "cloudstack_project" "training" {
  name        = "training"
  displaytext = "Model training"
  accountid   = cloudstack_account.vision.id
}
