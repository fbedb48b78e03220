variables {
  name_prefix      = "node"
  zone             = "Sandbox-simulator"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  project          = "team"
  custom_size      = { cpu_number = 1, cpu_speed = 500, memory = 128 }
  service_offering = "gpu.slice"
  public_ips       = true
}

run "site" {
  module {
    source = "./tests/site"
  }
}

run "create" {
  variables {
    network_id     = run.site.tier_id
    vpc_id         = run.site.vpc_id
    instance_count = 2

    # OpenTofu cannot refer to another run in an assert.
    earlier = { offering_id = run.site.offering_id, vpc_id = run.site.vpc_id }
  }

  assert {
    condition     = output.service_offering_id == var.earlier.offering_id && cloudstack_instance.this[0].service_offering == var.earlier.offering_id
    error_message = "The instances must be given the ID of the named offering."
  }

  assert {
    condition     = output.gpu.profile == "sim-2q" && cloudstack_instance.this[1].memory == 128
    error_message = "The instances must have the offering's GPU and the custom size."
  }

  assert {
    condition     = cloudstack_static_nat.this[*].vm_guest_ip == output.ip_addresses && cloudstack_ipaddress.this[1].vpc_id == var.earlier.vpc_id
    error_message = "The public addresses must be the VPC's."
  }
}

run "rename_protect_and_stop" {
  variables {
    network_id       = run.site.tier_id
    vpc_id           = run.site.vpc_id
    instance_count   = 2
    name_prefix      = "worker"
    project          = run.site.project_id
    service_offering = run.site.offering_id

    power_state       = "stopped"
    delete_protection = true

    earlier = { ids = run.create.ids }
  }

  assert {
    condition     = output.ids == var.earlier.ids && output.names == ["worker-0", "worker-1"]
    error_message = "A new name_prefix must rename the instances in place."
  }

  assert {
    condition     = alltrue([for vm in cloudstack_instance.this : vm.state == "Stopped" && vm.delete_protection])
    error_message = "The instances must be stopped and protected."
  }
}

run "lift_the_protection" {
  variables {
    network_id        = run.site.tier_id
    vpc_id            = run.site.vpc_id
    instance_count    = 2
    delete_protection = false
  }

  assert {
    condition     = alltrue([for vm in cloudstack_instance.this : vm.state == "Stopped" && !vm.delete_protection])
    error_message = "The protection must be off, and a power_state of null must start nothing."
  }
}
