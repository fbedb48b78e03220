variable "name_prefix" {
  description = "Start of the host names, which are PREFIX-0, PREFIX-1 and so on. Give each fleet of an account or project its own."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[a-zA-Z][a-zA-Z0-9-]{0,57}$", var.name_prefix))
    error_message = "name_prefix starts host names: use up to 58 letters, digits and hyphens, with a letter first."
  }
}

variable "instance_count" {
  description = "Number of instances. Lowering it destroys the highest-numbered ones, with their data disks."
  type        = number
  default     = 1
  nullable    = false

  validation {
    condition     = var.instance_count >= 0 && var.instance_count <= 1000 && var.instance_count % 1 == 0
    error_message = "instance_count must be a whole number from 0 to 1000."
  }
}

variable "zone" {
  description = "Name or ID of the zone."
  type        = string
  nullable    = false
}

variable "project" {
  description = "Name or ID of the project. With null, the fleet belongs to the provider's project, or else to the caller's account."
  type        = string
  default     = null
}

variable "labels" {
  description = "Tags for the instances, data disks and public addresses."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for key, value in var.labels : try(trimspace(key) != "" && trimspace(value) != "", false)])
    error_message = "labels has an empty key or value, which CloudStack cannot store. Leave that label out."
  }
}

variable "service_offering" {
  description = "Name or ID of an existing service offering, which decides the GPUs. Set this or new_offering."
  type        = string
  default     = null

  validation {
    condition     = (var.service_offering == null) != (var.new_offering == null)
    error_message = "Set exactly one of service_offering (an existing offering) and new_offering (one that the module makes)."
  }

  validation {
    condition     = var.service_offering != ""
    error_message = "service_offering is empty. Give a name or an ID, or null with new_offering."
  }
}

variable "custom_size" {
  description = "The size of each instance, if service_offering is a customizable offering. cpu_speed is in MHz and memory is in MiB."
  type = object({
    cpu_number = optional(number)
    cpu_speed  = optional(number)
    memory     = optional(number)
  })
  default = null

  validation {
    condition     = var.custom_size == null || var.new_offering == null
    error_message = "custom_size goes with service_offering. Remove it: new_offering has its own size."
  }
}

variable "new_offering" {
  description = <<-EOT
    A service offering for the module to make in the zone, which needs a root admin. cpu_speed is in MHz and memory in MiB.
    gpu.card is a name or an ID, gpu.profile a name, and gpu.count is per instance; without gpu the instances have none.
    ha defaults to false with a GPU and to true without. Every domain sees the offering unless domain_ids is set.
  EOT
  type = object({
    cpu_number = number
    cpu_speed  = optional(number, 1000)
    memory     = number
    gpu = optional(object({
      card    = string
      profile = optional(string, "passthrough")
      count   = optional(number, 1)
    }))
    ha         = optional(bool)
    host_tags  = optional(list(string), [])
    domain_ids = optional(list(string))
  })
  default = null

  validation {
    condition = var.new_offering == null ? true : alltrue([
      for name, least in { cpu_number = 1, cpu_speed = 1, memory = 32 } :
      try(var.new_offering[name] >= least && var.new_offering[name] % 1 == 0, false)
    ])
    error_message = "new_offering needs whole numbers: cpu_number and cpu_speed (MHz) of at least 1, and memory (MiB) of at least 32."
  }

  validation {
    condition     = try(var.new_offering.gpu.count >= 1 && var.new_offering.gpu.count % 1 == 0, true)
    error_message = "new_offering.gpu.count must be a whole number of at least 1. For no GPU, leave gpu out."
  }
}

variable "template" {
  description = "Name or ID of the template. A community template needs its ID. Changing it replaces the instances and keeps their data disks."
  type        = string
  nullable    = false
}

variable "root_disk_size" {
  description = "Size of each root disk in GiB. With null, the template or the offering decides. The disk can grow but not shrink."
  type        = number
  default     = null

  validation {
    condition     = var.root_disk_size == null ? true : var.root_disk_size >= 1 && var.root_disk_size % 1 == 0
    error_message = "root_disk_size must be a whole number of GiB, at least 1."
  }
}

variable "data_disks" {
  description = <<-EOT
    Data disks of each instance, by a name of your choice. disk_offering is a name or an ID, and size, in GiB, is needed with a
    custom one. Removing or renaming an entry deletes its disks.
  EOT
  type = map(object({
    device_id     = number
    disk_offering = string
    size          = optional(number)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for disk in var.data_disks : try(disk.device_id >= 1 && disk.device_id != 3 && disk.device_id % 1 == 0, false)])
    error_message = "Each device_id in data_disks must be 1, 2, or 4 and up: 0 is the root disk and 3 the CD drive."
  }

  validation {
    condition     = length(distinct([for disk in var.data_disks : disk.device_id])) == length(var.data_disks)
    error_message = "Two data_disks have the same device_id. Give each its own."
  }

  validation {
    condition     = alltrue([for disk in var.data_disks : disk.size == null ? true : disk.size >= 1 && disk.size % 1 == 0])
    error_message = "Each size in data_disks must be a whole number of GiB, at least 1."
  }
}

variable "network_id" {
  description = "ID of the instances' only network. Set this or network_interfaces."
  type        = string
  default     = null
}

variable "network_interfaces" {
  description = "NICs of each instance; the first is the default. A fixed ip_address needs instance_count = 1. A change replaces the instances."
  type = list(object({
    network_id = string
    ip_address = optional(string)
  }))
  default  = []
  nullable = false

  validation {
    condition     = alltrue([for nic in var.network_interfaces : nic.ip_address == null ? true : can(cidrnetmask("${nic.ip_address}/32"))])
    error_message = "Each ip_address in network_interfaces must be an IPv4 address without a prefix length, such as 10.0.0.10."
  }
}

variable "public_ips" {
  description = "Give each instance a public address, by static NAT to its default NIC. The module opens no port."
  type        = bool
  default     = false
  nullable    = false
}

variable "vpc_id" {
  description = "ID of the VPC, which public_ips needs if the default network is one of its tiers."
  type        = string
  default     = null
}

variable "placement" {
  description = "\"spread\" for different hosts, \"packed\" for one host, or null to leave it to the cloud. A change restarts the instances."
  type        = string
  default     = null

  validation {
    condition     = var.placement == null ? true : contains(["spread", "packed"], var.placement)
    error_message = "placement must be \"spread\", \"packed\" or null."
  }
}

variable "strict_placement" {
  description = "Let an instance fail to start when placement cannot be kept. Otherwise placement is a preference."
  type        = bool
  default     = false
  nullable    = false

  validation {
    condition     = !var.strict_placement || var.placement != null
    error_message = "strict_placement has no effect without placement. Set placement to \"spread\" or \"packed\"."
  }
}

variable "startup_script" {
  description = "User data as text, such as a script that starts with #! or a #cloud-config document. A change restarts the instances only on a network with a config drive."
  type        = string
  default     = ""
  nullable    = false
}

variable "metadata" {
  description = "Values that cloud-init writes to /etc/instance-metadata.json before the startup script runs."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "ssh_keypairs" {
  description = "Names of SSH key pairs of the account or project, as made by cloudstack_ssh_keypair. A change restarts the instances."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "expunge" {
  description = "Remove destroyed instances for good, so that their network can be deleted. If the user may not expunge, the instances are only destroyed, with a warning."
  type        = bool
  default     = true
  nullable    = false
}

variable "power_state" {
  description = "Either \"running\" or \"stopped\". With null, new instances are started, and after that the module leaves their power state alone."
  type        = string
  default     = null
}

variable "allow_stop_for_update" {
  description = "Whether a running instance may be restarted to make a change. If this is false, a plan that needs a restart fails."
  type        = bool
  default     = true
  nullable    = false
}

variable "delete_protection" {
  description = <<-EOT
    Whether CloudStack refuses to destroy the instances. Apply false before you lower instance_count, replace the instances or
    destroy them. With null, the module leaves the protection as it is. This needs CloudStack 4.20 or later.
  EOT
  type        = bool
  default     = null
}

variable "max_unavailable" {
  description = <<-EOT
    How many instances may be down at the same time for a change that restarts them. After the first failure, the remaining
    instances are left as they are. With null, all instances restart together. Replacements are not limited.
  EOT
  type        = number
  default     = null

  validation {
    condition     = var.max_unavailable == null ? true : var.max_unavailable >= 1 && var.max_unavailable % 1 == 0
    error_message = "max_unavailable must be a whole number of at least 1, or null for no limit."
  }
}

variable "schedule" {
  description = <<-EOT
    When the instances are stopped and started, as cron expressions such as "0 20 * * MON-FRI". Leave one out to do that
    by hand. This needs CloudStack 4.19 or later.
  EOT
  type = object({
    stop     = optional(string)
    start    = optional(string)
    timezone = string
  })
  default = null

  validation {
    condition     = var.schedule == null ? true : var.schedule.stop != null || var.schedule.start != null
    error_message = "schedule needs stop, start or both."
  }

  validation {
    condition     = var.schedule == null || var.power_state == null
    error_message = "schedule conflicts with power_state, because each apply would undo what the schedule did. Remove one of them."
  }
}

variable "snapshot_policy" {
  description = <<-EOT
    Regular snapshots of every data disk, and of the root disks unless root_disk is false. The other attributes are those of
    cloudstack_snapshot_policy: in schedule the minute comes first, so "30:02" is 02:30. The instances must have run once.
  EOT
  type = object({
    interval_type = optional(string, "DAILY")
    schedule      = string
    timezone      = string
    max_snaps     = optional(number, 7)
    root_disk     = optional(bool, true)
  })
  default = null
}

variable "shared_filesystems" {
  description = <<-EOT
    NFS shares that cloud-init mounts in each new instance, by mount point. Take address and path from a
    cloudstack_shared_filesystem on one of the instances' networks. The template needs an NFS client.
  EOT
  type = map(object({
    address   = string
    path      = string
    read_only = optional(bool, false)
  }))
  default  = {}
  nullable = false

  validation {
    condition = alltrue([
      for mount_point, share in var.shared_filesystems : can(regex("^/\\S+$", mount_point)) && can(regex("^/\\S*$", share.path))
    ])
    error_message = "Each key and each path in shared_filesystems must be an absolute path without spaces, such as /mnt/models."
  }
}
