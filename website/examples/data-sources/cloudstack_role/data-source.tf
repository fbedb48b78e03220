data "cloudstack_role" "domain_admin" {
  name = "Domain Admin"
}
