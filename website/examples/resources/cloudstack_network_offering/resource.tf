resource "cloudstack_network_offering" "fast" {
  name               = "fast"
  display_text       = "Isolated, without a bandwidth limit"
  guest_ip_type      = "Isolated"
  supported_services = ["Dhcp", "Dns", "UserData", "SourceNat", "StaticNat", "Firewall"]
  network_rate       = -1
  enable             = true

  # The other services come from the virtual router.
  service_provider_list = { UserData = "ConfigDrive" }
}
