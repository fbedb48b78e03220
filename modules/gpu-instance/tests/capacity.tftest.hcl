# Each of the four hosts has four GPUs of profile sim-8q.

variables {
  name_prefix    = "node"
  zone           = "Sandbox-simulator"
  template       = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  project        = "team"
  check_capacity = true
  new_offering   = { cpu_number = 1, memory = 128, gpu = { card = "Simulator Graphics Card Pro", profile = "sim-8q", count = 3 } }
}

run "site" {
  module {
    source = "./tests/site"
  }
}

# Sixteen are free and fifteen wanted, but a host has room for one instance.
run "gpus_of_an_instance_share_a_host" {
  command = plan

  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 5
  }

  expect_failures = [terraform_data.checks]
}

run "fill_the_zone" {
  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 4
  }

  assert {
    condition     = alltrue([for vm in cloudstack_instance.this : vm.state == "Running"])
    error_message = "What the check lets through must start."
  }
}

run "full_zone" {
  command = plan

  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 4

    # OpenTofu cannot refer to another run in an assert.
    earlier = { ids = run.fill_the_zone.ids }
  }

  assert {
    condition     = local.instances_that_fit == 0 && output.ids == var.earlier.ids
    error_message = "The fleet's own GPUs must not count against it."
  }
}

run "one_too_many" {
  command = plan

  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 5
  }

  expect_failures = [terraform_data.checks]
}

run "card_without_devices" {
  command = plan

  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 4
    new_offering   = { cpu_number = 1, memory = 128, gpu = { card = "NVIDIA Corporation GA100 [A100 PCIe 40GB]", count = 3 } }
  }

  expect_failures = [terraform_data.checks]
}

run "grow_into_own_gpus" {
  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 4
    new_offering   = { cpu_number = 1, memory = 128, gpu = { card = "Simulator Graphics Card Pro", profile = "sim-8q", count = 4 } }

    earlier = { ids = run.fill_the_zone.ids }
  }

  assert {
    condition     = output.ids == var.earlier.ids && alltrue([for vm in cloudstack_instance.this : vm.state == "Running" && vm.gpu[0].count == 4])
    error_message = "Each instance must take the last GPU of its host."
  }
}
