resource "cloudstack_domain" "research" {
  name = "research"
}

data "cloudstack_role" "user" {
  name = "User"
}

resource "cloudstack_account" "vision" {
  account   = "vision"
  domain_id = cloudstack_domain.research.id
  role_id   = data.cloudstack_role.user.id

  username   = "vision-lead"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = "Lead"

  # Stays out of the state. Raise the version to set it again.
  password_wo         = "change-me-at-first-login"
  password_wo_version = 1
}
