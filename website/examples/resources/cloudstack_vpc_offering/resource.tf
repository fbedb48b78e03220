resource "cloudstack_vpc_offering" "redundant" {
  name               = "redundant"
  display_text       = "Two routers, and internal load balancers"
  supported_services = ["Dhcp", "Dns", "UserData", "SourceNat", "NetworkACL", "Lb", "Vpn"]
  enable             = true

  service_provider_list = { Lb = "VpcVirtualRouter,InternalLbVm" }

  service_capability_list {
    service          = "SourceNat"
    capability_type  = "RedundantRouter"
    capability_value = "true"
  }
}
