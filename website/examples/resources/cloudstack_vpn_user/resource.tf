resource "cloudstack_vpn_user" "laptop" {
  username = "laptop"

  # Take the password from a secret store. Raise the version when it changes.
  password_wo         = "replace-this-password"
  password_wo_version = 1
}
