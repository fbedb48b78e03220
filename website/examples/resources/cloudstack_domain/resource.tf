resource "cloudstack_domain" "research" {
  name           = "research"
  network_domain = "research.example"
}

resource "cloudstack_domain" "vision" {
  name             = "vision"
  parent_domain_id = cloudstack_domain.research.id
}
