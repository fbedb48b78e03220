# The state beside this file was written from the official schema, and not by the official provider.

terraform {
  required_providers {
    cloudstack = { source = "cloudstack/cloudstack" }
  }
}

resource "cloudstack_network_offering" "o" {
  name                  = "old"
  display_text          = "Old"
  guest_ip_type         = "Isolated"
  traffic_type          = "Guest"
  supported_services    = ["Dhcp", "StaticNat"]
  service_provider_list = {"Dhcp": "VirtualRouter", "StaticNat": "VirtualRouter"}
}

resource "cloudstack_vpc_offering" "o" {
  name               = "old"
  display_text       = "Old"
  supported_services = ["Dhcp"]
}
