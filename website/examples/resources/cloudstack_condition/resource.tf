data "cloudstack_counter" "connections" {
  name             = "Load Balancer - average connections per vm"
  counter_provider = "VirtualRouter"
}

resource "cloudstack_condition" "busy" {
  counter_id          = data.cloudstack_counter.connections.id
  relational_operator = "GT"
  threshold           = 20
}
