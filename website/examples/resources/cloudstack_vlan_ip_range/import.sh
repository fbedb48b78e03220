# By ID, or by the first address or the IPv6 CIDR, with ZONE/ in front if you like.
terraform import cloudstack_vlan_ip_range.public Sandbox-simulator/198.51.100.10
