variables {
  name_prefix      = "node"
  zone             = "Sandbox-simulator"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  project          = "team"
  labels           = { team = "ml" }
  root_disk_size   = 10
  placement        = "spread"
  strict_placement = true
  public_ips       = true
  ssh_keypairs     = ["operator"]
  startup_script   = "\ufeff#!/bin/sh\r\nnvidia-smi\r\n"

  new_offering = {
    cpu_number = 2
    memory     = 512
    gpu        = { card = "Simulator Graphics Card Basic", count = 2 }
  }

  schedule        = { stop = "0 20 * * *", start = "0 7 * * MON-FRI", timezone = "Europe/Berlin" }
  snapshot_policy = { schedule = "30:02", timezone = "UTC" }

  data_disks = {
    cache   = { device_id = 1, disk_offering = "Small" }
    scratch = { device_id = 4, disk_offering = "Custom", size = 7 }
  }
}

run "site" {
  module {
    source = "./tests/site"
  }
}

run "create" {
  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 2
  }

  assert {
    condition     = output.names == ["node-0", "node-1"] && alltrue([for address in output.ip_addresses : startswith(address, "10.1.0.")])
    error_message = "The instances must be numbered from 0, in the network."
  }

  assert {
    condition     = alltrue([for vm in cloudstack_instance.this : vm.state == "Running" && vm.cpu_number == 2 && vm.memory == 512 && vm.root_disk_size == 10])
    error_message = "The instances must run, with the size that was asked for."
  }

  assert {
    condition     = alltrue([for vm in cloudstack_instance.this : vm.gpu[0].count == 2 && vm.gpu[0].vgpu_profile_id == output.gpu.profile_id])
    error_message = "Each instance must have two GPUs of the profile."
  }

  assert {
    condition     = output.gpu.card == "Simulator Graphics Card Basic" && output.gpu.profile == "passthrough" && output.gpu.count == 2
    error_message = "The gpu output must describe two whole cards."
  }

  assert {
    condition     = !cloudstack_service_offering_fixed.this[0].offer_ha
    error_message = "HA must be off with a GPU."
  }

  assert {
    condition     = cloudstack_affinity_group.this[0].type == "host anti-affinity" && length(distinct(cloudstack_instance.this[*].current_host_id)) == 2
    error_message = "The instances must be on different hosts."
  }

  assert {
    condition = { for key, disk in cloudstack_disk.this : key => [disk.device_id, disk.size, disk.virtual_machine_id] } == {
      "0-cache" = [1, 5, output.ids[0]], "0-scratch" = [4, 7, output.ids[0]]
      "1-cache" = [1, 5, output.ids[1]], "1-scratch" = [4, 7, output.ids[1]]
    }
    error_message = "Each instance must have both disks, at their device IDs."
  }

  assert {
    condition     = length(distinct(output.public_ips)) == 2 && cloudstack_static_nat.this[*].vm_guest_ip == output.ip_addresses
    error_message = "Each instance must have a public address of its own."
  }

  assert {
    condition     = alltrue([for object in [cloudstack_instance.this[1], cloudstack_disk.this["1-cache"], cloudstack_ipaddress.this[1]] : object.tags["team"] == "ml"])
    error_message = "Instances, disks and addresses must carry the labels."
  }

  assert {
    condition     = cloudstack_instance.this[0].keypairs == tolist(["operator"])
    error_message = "The instances must have the key pair."
  }

  assert {
    condition     = cloudstack_instance.this[0].user_data == sha1(base64encode("#!/bin/sh\nnvidia-smi\n"))
    error_message = "The user data must be the script alone, with Unix line ends."
  }

  assert {
    condition = { for key, s in cloudstack_instance_schedule.this : key => [s.virtual_machine_id, s.action, s.schedule] } == {
      "0-start" = [output.ids[0], "start", "0 7 * * MON-FRI"], "0-stop" = [output.ids[0], "stop", "0 20 * * *"]
      "1-start" = [output.ids[1], "start", "0 7 * * MON-FRI"], "1-stop" = [output.ids[1], "stop", "0 20 * * *"]
    }
    error_message = "Each instance must have both schedules."
  }

  assert {
    condition = toset([for policy in cloudstack_snapshot_policy.this : policy.volume_id if policy.max_snaps == 7]) == toset(concat(
      cloudstack_instance.this[*].root_volume_id, [for disk in cloudstack_disk.this : disk.id],
    ))
    error_message = "Every root disk and data disk must have a policy."
  }
}

run "grow_and_drop_a_disk" {
  variables {
    network_id     = run.site.network_ids[0]
    instance_count = 3
    data_disks     = { scratch = { device_id = 4, disk_offering = "Custom", size = 7 } }

    # OpenTofu cannot refer to another run in an assert.
    earlier = { ids = run.create.ids, public_ips = run.create.public_ips, data_disk_ids = run.create.data_disk_ids }
  }

  assert {
    condition     = slice(output.ids, 0, 2) == var.earlier.ids && slice(output.public_ips, 0, 2) == var.earlier.public_ips
    error_message = "Existing instances and addresses must stay."
  }

  assert {
    condition     = output.data_disk_ids[1] == { scratch = var.earlier.data_disk_ids[1].scratch } && cloudstack_disk.this["2-scratch"].device_id == 4
    error_message = "Dropping a disk must leave the other as it is."
  }
}

run "replace_in_another_network_layout" {
  variables {
    instance_count   = 1
    placement        = "packed"
    strict_placement = false
    metadata         = { role = "it's a, b=c" }
    new_offering     = { cpu_number = 1, memory = 256 }
    schedule         = { stop = "0 22 * * *", timezone = "UTC" }
    snapshot_policy  = { schedule = "00:03", timezone = "UTC", root_disk = false }

    shared_filesystems = { "/mnt/models" = { address = "10.1.0.5", path = "/export", read_only = true } }

    network_interfaces = [
      { network_id = run.site.network_ids[0], ip_address = "10.1.0.10" },
      { network_id = run.site.network_ids[1], ip_address = "10.1.1.20" },
    ]

    earlier = { ids = run.grow_and_drop_a_disk.ids, data_disk_ids = run.grow_and_drop_a_disk.data_disk_ids, public_ips = run.grow_and_drop_a_disk.public_ips }
  }

  assert {
    condition     = output.ids[0] != var.earlier.ids[0] && output.interface_addresses[0] == tolist(["10.1.0.10", "10.1.1.20"])
    error_message = "A new instance must have both fixed addresses, in order."
  }

  assert {
    condition     = output.data_disk_ids[0].scratch == var.earlier.data_disk_ids[0].scratch && output.public_ips[0] == var.earlier.public_ips[0]
    error_message = "The data disk and the public address must outlive the instance."
  }

  assert {
    condition     = cloudstack_disk.this["0-scratch"].virtual_machine_id == output.ids[0] && cloudstack_static_nat.this[0].vm_guest_ip == "10.1.0.10"
    error_message = "They must move to the new instance."
  }

  assert {
    condition     = output.gpu == null && length(cloudstack_instance.this[0].gpu) == 0 && cloudstack_service_offering_fixed.this[0].offer_ha
    error_message = "Without a GPU, HA must be on."
  }

  assert {
    condition     = cloudstack_affinity_group.this[0].type == "non-strict host affinity" && values(cloudstack_instance.this[0].affinity_groups) == tolist(["node-packed-preferred"])
    error_message = "The instance must be in a group that prefers one host."
  }

  assert {
    condition = [for part in regexall("base64\n\n(.*)\n--part", local.user_data) : base64decode(part[0])] == [
      "#cloud-boothook\n#!/bin/sh\necho ${base64encode("{\"role\":\"it's a, b=c\"}")} | base64 -d >/etc/instance-metadata.json\n",
      "#!/bin/sh\nnvidia-smi\n",
      "#cloud-config\n{\"merge_how\":\"list(append)+dict(no_replace,recurse_list)+str()\",\"mounts\":[[\"10.1.0.5:/export\",\"/mnt/models\",\"nfs\",\"ro,_netdev,nofail\",\"0\",\"0\"]]}\n",
    ]
    error_message = "The user data must hold the metadata, the script and the mounts."
  }

  assert {
    condition     = keys(cloudstack_instance_schedule.this) == ["0-stop"] && keys(cloudstack_snapshot_policy.this) == ["0-cache", "0-scratch"]
    error_message = "Only the stop must be scheduled, and only the data disks must have a policy."
  }
}
