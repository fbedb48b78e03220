resource "cloudstack_network" "serving" {
  name             = "serving"
  cidr             = "10.20.0.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
  source_nat_ip    = true
}

# The rule has no member_ids, because the group chooses the members.
resource "cloudstack_loadbalancer_rule" "inference" {
  name          = "inference"
  ip_address_id = cloudstack_network.serving.source_nat_ip_id
  algorithm     = "leastconn"
  public_port   = 80
  private_port  = 8000
}

data "cloudstack_counter" "connections" {
  name             = "Load Balancer - average connections per vm"
  counter_provider = "VirtualRouter"
}

resource "cloudstack_condition" "busy" {
  counter_id          = data.cloudstack_counter.connections.id
  relational_operator = "GT"
  threshold           = 20
}

resource "cloudstack_condition" "idle" {
  counter_id          = data.cloudstack_counter.connections.id
  relational_operator = "LT"
  threshold           = 2
}

resource "cloudstack_autoscale_policy" "grow" {
  name          = "grow"
  action        = "SCALEUP"
  condition_ids = [cloudstack_condition.busy.id]
  duration      = 60
}

resource "cloudstack_autoscale_policy" "shrink" {
  name          = "shrink"
  action        = "SCALEDOWN"
  condition_ids = [cloudstack_condition.idle.id]
  duration      = 600
}

resource "cloudstack_autoscale_vm_profile" "model" {
  zone             = "Sandbox-simulator"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
}

resource "cloudstack_autoscale_vm_group" "inference" {
  name                 = "inference"
  lbrule_id            = cloudstack_loadbalancer_rule.inference.id
  vm_profile_id        = cloudstack_autoscale_vm_profile.model.id
  min_members          = 1
  max_members          = 4
  scaleup_policy_ids   = [cloudstack_autoscale_policy.grow.id]
  scaledown_policy_ids = [cloudstack_autoscale_policy.shrink.id]
  cleanup              = true
}

data "cloudstack_autoscale_vm_group" "inference" {
  name = cloudstack_autoscale_vm_group.inference.name
}
