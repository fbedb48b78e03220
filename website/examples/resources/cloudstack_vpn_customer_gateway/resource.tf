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
