resource "cloudstack_security_group" "workers" {
  name        = "workers"
  description = "Training nodes"
}
