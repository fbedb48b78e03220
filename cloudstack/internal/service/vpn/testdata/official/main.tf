# The state beside this file was written from the official schema, and not by the official provider.

terraform {
  required_providers {
    cloudstack = { source = "cloudstack/cloudstack" }
  }
}

resource "cloudstack_vpn_gateway" "g" {
  vpc_id = "VPC-ID"
}

resource "cloudstack_vpn_customer_gateway" "c" {
  name       = "office"
  gateway    = "203.0.113.10"
  cidr       = "192.168.10.0/24"
  ipsec_psk  = "first key"
  ike_policy = "aes256-sha256;modp2048"
  esp_policy = "aes256-sha256"
}

resource "cloudstack_vpn_connection" "c" {
  vpn_gateway_id      = "GATEWAY-ID"
  customer_gateway_id = "CUSTOMER-ID"
}
