resource "cloudstack_domain" "research" {
  name = "research"
}

resource "cloudstack_limits" "research_gpus" {
  type      = "gpu"
  domain_id = cloudstack_domain.research.id
  max       = 8
}

resource "cloudstack_project" "website" {
  name = "website"
}

resource "cloudstack_limits" "website_gpus" {
  type    = "gpu"
  project = cloudstack_project.website.id
  max     = 0 # None at all. -1 is unlimited.
}
