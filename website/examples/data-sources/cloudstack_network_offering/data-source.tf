data "cloudstack_network_offering" "tier" {
  name = "DefaultIsolatedNetworkOfferingForVpcNetworks"
}
