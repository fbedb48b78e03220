resource "cloudstack_affinity_group" "inference" {
  name        = "inference"
  type        = "host anti-affinity"
  description = "One replica on each host"
}
