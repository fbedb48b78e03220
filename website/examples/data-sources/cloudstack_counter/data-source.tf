data "cloudstack_counter" "connections" {
  name             = "Load Balancer - average connections per vm"
  counter_provider = "VirtualRouter"
}
