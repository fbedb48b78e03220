variables {
  name_prefix      = "node"
  zone             = "Sandbox-simulator"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  project          = "team"
  check_quota      = "project"
  custom_size      = { cpu_number = 1, cpu_speed = 500, memory = 128 }
  service_offering = "gpu.slice"
  public_ips       = true
}

run "site" {
  module {
    source = "./tests/site"
  }

  variables {
    gpu_limit = 2
  }
}

run "fill_the_quota" {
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

run "one_too_many" {
  command = plan

  variables {
    network_id     = run.site.tier_id
    vpc_id         = run.site.vpc_id
    instance_count = 3
  }

  expect_failures = [terraform_data.checks]
}

run "rename_at_the_limit" {
  variables {
    network_id       = run.site.tier_id
    vpc_id           = run.site.vpc_id
    instance_count   = 2
    name_prefix      = "worker"
    project          = run.site.project_id
    service_offering = run.site.offering_id

    earlier = { ids = run.fill_the_quota.ids }
  }

  assert {
    condition     = local.quota == 0 && output.ids == var.earlier.ids && output.names == ["worker-0", "worker-1"]
    error_message = "The fleet's own GPUs must not count against it, under a new name either."
  }
}

run "project_left_to_the_network" {
  command = plan

  variables {
    network_id     = run.site.tier_id
    vpc_id         = run.site.vpc_id
    instance_count = 2
    name_prefix    = "worker"
    project        = null
    check_quota    = "account"
  }

  expect_failures = [cloudstack_instance.this]
}
