resource "cloudstack_account" "vision" {
  account    = "vision"
  username   = "vision-lead"
  password   = "change-me-at-first-login"
  email      = "vision-lead@example.com"
  first_name = "Team"
  last_name  = "Lead"
}

resource "cloudstack_user_keys" "vision" {
  user_id = cloudstack_account.vision.user_id
}

output "vision_keys" {
  sensitive = true
  value = {
    api_key    = cloudstack_user_keys.vision.api_key
    secret_key = cloudstack_user_keys.vision.secret_key
  }
}
