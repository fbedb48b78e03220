resource "cloudstack_vpn_gateway" "platform" {
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_vpn_customer_gateway" "office" {
  name       = "office"
  gateway    = "203.0.113.10"
  cidr       = "192.168.${var.revision}.0/24"
  ike_policy = "aes256-sha256;modp2048"
  esp_policy = "aes256-sha256"
  ipsec_psk  = "key-of-the-office"
}

resource "cloudstack_vpn_connection" "office" {
  vpn_gateway_id      = cloudstack_vpn_gateway.platform.id
  customer_gateway_id = cloudstack_vpn_customer_gateway.office.id
}

resource "cloudstack_remote_access_vpn" "front" {
  ip_address_id = cloudstack_network.front.source_nat_ip_id
}

resource "cloudstack_vpn_user" "laptop" {
  username = "laptop"
  password = "password-of-the-laptop"
}
