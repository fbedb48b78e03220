# The state beside this file was written from the official schema, and not by the official provider.

terraform {
  required_providers {
    cloudstack = { source = "cloudstack/cloudstack" }
  }
}

resource "cloudstack_network_offering" "o" {
  name          = "old"
  display_text  = "Old"
  guest_ip_type = "Isolated"
  traffic_type  = "Guest"
}
