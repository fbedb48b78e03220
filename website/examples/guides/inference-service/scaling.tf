variable "max_instances" {
  default = 4
}

data "cloudstack_vgpu_profile" "inference" {
  name = "sim-8q"
}

resource "cloudstack_service_offering" "inference" {
  name       = "inference"
  cpu_number = 1
  cpu_speed  = 1000
  memory     = 1024

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.inference.id
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "cloudstack_autoscale_vm_profile" "inference" {
  zone                    = local.zone
  service_offering        = cloudstack_service_offering.inference.id
  template                = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  destroy_vm_grace_period = "5m"
  user_data               = <<-EOT
    #cloud-config
    runcmd: [systemctl start model-server]
  EOT
}

data "cloudstack_counter" "connections" {
  name             = "Load Balancer - average connections per vm"
  counter_provider = "VpcVirtualRouter"
}

resource "cloudstack_condition" "busy" {
  counter_id          = data.cloudstack_counter.connections.id
  relational_operator = "GT"
  threshold           = 16
}

resource "cloudstack_condition" "idle" {
  counter_id          = data.cloudstack_counter.connections.id
  relational_operator = "LT"
  threshold           = 4
}

resource "cloudstack_autoscale_policy" "grow" {
  name          = "grow"
  action        = "SCALEUP"
  condition_ids = [cloudstack_condition.busy.id]
  duration      = 60
  quiet_time    = 600
}

resource "cloudstack_autoscale_policy" "shrink" {
  name          = "shrink"
  action        = "SCALEDOWN"
  condition_ids = [cloudstack_condition.idle.id]
  duration      = 900
}

resource "cloudstack_autoscale_vm_group" "inference" {
  name                 = "inference"
  lbrule_id            = cloudstack_loadbalancer_rule.inference.id
  vm_profile_id        = cloudstack_autoscale_vm_profile.inference.id
  min_members          = 1
  max_members          = var.max_instances
  interval             = 10
  scaleup_policy_ids   = [cloudstack_autoscale_policy.grow.id]
  scaledown_policy_ids = [cloudstack_autoscale_policy.shrink.id]
  cleanup              = true
}
