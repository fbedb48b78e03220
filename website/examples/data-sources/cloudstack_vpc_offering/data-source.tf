data "cloudstack_vpc_offering" "redundant" {
  name = "Redundant VPC offering"
}
