resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_vpn_gateway" "platform" {
  vpc_id = cloudstack_vpc.platform.id
}

output "tunnel_address" {
  value = cloudstack_vpn_gateway.platform.public_ip
}
