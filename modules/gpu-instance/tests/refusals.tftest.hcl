# Each run breaks one rule of an otherwise valid call.

variables {
  name_prefix      = "node"
  zone             = "Sandbox-simulator"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  service_offering = "Small Instance"
  network_id       = "00000000-0000-4000-8000-000000000000"
}

run "valid" {
  command = plan

  variables {
    instance_count = 2
  }

  assert {
    condition     = output.names == ["node-0", "node-1"] && output.gpu == null
    error_message = "The valid call must plan two instances without a GPU."
  }
}

run "bad_prefix" {
  command = plan

  variables {
    name_prefix = "gpu_node"
  }

  expect_failures = [var.name_prefix]
}

run "fractional_count" {
  command = plan

  variables {
    instance_count = 1.5
  }

  expect_failures = [var.instance_count]
}

run "empty_label" {
  command = plan

  variables {
    labels = { team = " " }
  }

  expect_failures = [var.labels]
}

run "no_offering" {
  command = plan

  variables {
    service_offering = null
  }

  expect_failures = [var.service_offering]
}

run "unknown_offering" {
  command = plan

  variables {
    service_offering = "small instance"
  }

  expect_failures = [data.cloudstack_service_offerings.existing]
}

run "two_offerings" {
  command = plan

  variables {
    new_offering = { cpu_number = 1, memory = 512 }
  }

  expect_failures = [var.service_offering]
}

run "custom_size_of_new_offering" {
  command = plan

  variables {
    service_offering = null
    new_offering     = { cpu_number = 1, memory = 512 }
    custom_size      = { memory = 1024 }
  }

  expect_failures = [var.custom_size]
}

run "memory_in_gibibytes" {
  command = plan

  variables {
    service_offering = null
    new_offering     = { cpu_number = 1, memory = 16 }
  }

  expect_failures = [var.new_offering]
}

run "zero_gpus" {
  command = plan

  variables {
    service_offering = null
    new_offering     = { cpu_number = 1, memory = 512, gpu = { card = "Simulator Graphics Card Basic", count = 0 } }
  }

  expect_failures = [var.new_offering]
}

run "empty_root_disk" {
  command = plan

  variables {
    root_disk_size = 0
  }

  expect_failures = [var.root_disk_size]
}

run "disk_on_cd_drive" {
  command = plan

  variables {
    data_disks = { a = { device_id = 3, disk_offering = "Small" } }
  }

  expect_failures = [var.data_disks]
}

run "disks_on_one_device" {
  command = plan

  variables {
    data_disks = { a = { device_id = 1, disk_offering = "Small" }, b = { device_id = 1, disk_offering = "Small" } }
  }

  expect_failures = [var.data_disks]
}

run "empty_data_disk" {
  command = plan

  variables {
    data_disks = { a = { device_id = 1, disk_offering = "Custom", size = 0 } }
  }

  expect_failures = [var.data_disks]
}

run "address_with_prefix_length" {
  command = plan

  variables {
    network_id         = null
    network_interfaces = [{ network_id = "00000000-0000-4000-8000-000000000000", ip_address = "10.1.0.10/24" }]
  }

  expect_failures = [var.network_interfaces]
}

run "unknown_placement" {
  command = plan

  variables {
    placement = "scattered"
  }

  expect_failures = [var.placement]
}

run "strict_without_placement" {
  command = plan

  variables {
    strict_placement = true
  }

  expect_failures = [var.strict_placement]
}

run "none_unavailable" {
  command = plan

  variables {
    max_unavailable = 0
  }

  expect_failures = [var.max_unavailable]
}

run "no_network" {
  command = plan

  variables {
    network_id = null
  }

  expect_failures = [terraform_data.checks]
}

run "networks_named_twice" {
  command = plan

  variables {
    network_interfaces = [{ network_id = "00000000-0000-4000-8000-000000000000" }]
  }

  expect_failures = [terraform_data.checks]
}

run "fixed_address_for_two" {
  command = plan

  variables {
    instance_count     = 2
    network_id         = null
    network_interfaces = [{ network_id = "00000000-0000-4000-8000-000000000000", ip_address = "10.1.0.10" }]
  }

  expect_failures = [terraform_data.checks]
}

run "schedule_and_mounts" {
  command = plan

  variables {
    power_state        = "running"
    schedule           = { stop = "0 20 * * *", timezone = "UTC" }
    shared_filesystems = { "my models" = { address = "10.1.0.5", path = "/export" } }
  }

  expect_failures = [var.schedule, var.shared_filesystems]
}
