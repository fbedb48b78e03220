data "cloudstack_user" "admin" {
  username = "admin"
}
