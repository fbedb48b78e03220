data "cloudstack_domain" "root" {
  path = "ROOT"
}
