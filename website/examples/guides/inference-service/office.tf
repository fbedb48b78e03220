variable "office_key" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "cloudstack_vpn_gateway" "platform" {
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_vpn_customer_gateway" "office" {
  name                 = "office"
  gateway              = "203.0.113.10"
  cidr                 = local.office_cidr
  ike_policy           = "aes256-sha256;modp2048"
  esp_policy           = "aes256-sha256;modp2048"
  ike_version          = "ikev2"
  dpd                  = true
  ipsec_psk_wo         = var.office_key
  ipsec_psk_wo_version = 1
}

resource "cloudstack_vpn_connection" "office" {
  vpn_gateway_id      = cloudstack_vpn_gateway.platform.id
  customer_gateway_id = cloudstack_vpn_customer_gateway.office.id
}

output "vpn_address" {
  value = cloudstack_vpn_gateway.platform.public_ip
}
