resource "cloudstack_domain" "research" {
  name = "research"
}

data "cloudstack_limits" "research" {
  domain_id = cloudstack_domain.research.id
  type      = "gpu"
}

output "research_gpus" {
  value = data.cloudstack_limits.research.limits[0].max
}
