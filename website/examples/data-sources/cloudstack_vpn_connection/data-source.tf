resource "cloudstack_vpc" "platform" {
  name         = "platform"
  cidr         = "10.20.0.0/16"
  vpc_offering = "Default VPC offering"
  zone         = "Sandbox-simulator"
}

resource "cloudstack_vpn_gateway" "platform" {
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_vpn_customer_gateway" "office" {
  name       = "office"
  gateway    = "203.0.113.10"
  cidr       = "192.168.10.0/24,192.168.20.0/24"
  ike_policy = "aes256-sha256;modp2048"
  esp_policy = "aes256-sha256;modp2048"
  dpd        = true

  # Take the key from a secret store. Raise the version when it changes.
  ipsec_psk_wo         = "replace-this-key"
  ipsec_psk_wo_version = 1
}

resource "cloudstack_vpn_connection" "office" {
  vpn_gateway_id      = cloudstack_vpn_gateway.platform.id
  customer_gateway_id = cloudstack_vpn_customer_gateway.office.id
}

data "cloudstack_vpn_connection" "office" {
  s2s_customer_gateway_id = cloudstack_vpn_connection.office.customer_gateway_id

  depends_on = [cloudstack_vpn_connection.office]
}

output "tunnel_state" {
  value = data.cloudstack_vpn_connection.office.state
}
