resource "cloudstack_zone" "west" {
  name               = "west"
  network_type       = "Advanced"
  allocation_state   = "Enabled"
  dns1               = "192.0.2.53"
  internal_dns1      = "192.0.2.53"
  guest_cidr_address = "10.1.1.0/24"
}
