resource "cloudstack_vpc" "main" {
  name         = "main"
  cidr         = "10.30.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

data "cloudstack_ipaddress" "source_nat" {
  vpc_id        = cloudstack_vpc.main.id
  is_source_nat = true
}

output "outgoing_address" {
  value = data.cloudstack_ipaddress.source_nat.ip_address
}
