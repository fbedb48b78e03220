variable "name" {
  description = "Name of the zone. It must be unique in the cloud."
  type        = string
  nullable    = false
}

variable "enabled" {
  description = "Whether the zone takes new instances. CloudStack starts system VMs only in an enabled zone."
  type        = bool
  default     = true
  nullable    = false
}

variable "dns" {
  description = "One or two DNS servers for instances."
  type        = list(string)
  nullable    = false

  validation {
    condition     = contains([1, 2], length(var.dns))
    error_message = "dns must hold one or two addresses."
  }
}

variable "internal_dns" {
  description = "One or two DNS servers for system VMs. If you leave this out, they use dns."
  type        = list(string)
  default     = []
  nullable    = false

  validation {
    condition     = length(var.internal_dns) <= 2
    error_message = "internal_dns must hold at most two addresses."
  }
}

variable "guest_cidr" {
  description = "CIDR of the isolated networks that name none. It must not overlap the subnet of a pod."
  type        = string
  default     = "10.1.1.0/24"
  nullable    = false
}

variable "guest_vlans" {
  description = "VLANs that CloudStack gives to guest networks, such as \"100-400\"."
  type        = string
  nullable    = false
}

variable "bridges" {
  description = "The bridge on KVM hosts for each type of traffic. Without one, CloudStack uses the host's default bridge."
  type = object({
    management = optional(string)
    guest      = optional(string)
    public     = optional(string)
  })
  default  = {}
  nullable = false
}

variable "public_ranges" {
  description = "Ranges of public addresses, under names of your choice. The two system VMs take one address each."
  type = map(object({
    gateway  = string
    netmask  = string
    start_ip = string
    end_ip   = string
    vlan     = optional(string)
  }))
  nullable = false

  validation {
    condition     = length(var.public_ranges) > 0
    error_message = "public_ranges must hold at least one range, because system VMs cannot start without it."
  }
}

variable "pods" {
  description = "Pods by name, each with its management subnet and the addresses in it that system VMs may take."
  type = map(object({
    gateway  = string
    netmask  = string
    start_ip = string
    end_ip   = optional(string)
  }))
  nullable = false
}

variable "clusters" {
  description = "Clusters by name. pod is a key of pods."
  type = map(object({
    pod        = string
    hypervisor = optional(string, "KVM")
  }))
  nullable = false

  validation {
    condition     = alltrue([for cluster in var.clusters : contains(keys(var.pods), cluster.pod)])
    error_message = "The pod of each cluster must be a key of pods: ${join(", ", keys(var.pods))}."
  }
}

variable "hosts" {
  description = "Hosts, under names of your choice. cluster is a key of clusters, and url is like \"http://192.0.2.10\"."
  type = map(object({
    cluster     = string
    url         = string
    tags        = optional(list(string), [])
    maintenance = optional(bool)
  }))
  nullable = false

  validation {
    condition     = alltrue([for host in var.hosts : contains(keys(var.clusters), host.cluster)])
    error_message = "The cluster of each host must be a key of clusters: ${join(", ", keys(var.clusters))}."
  }
}

variable "host_username" {
  description = "User that CloudStack logs in to the hosts as."
  type        = string
  default     = "root"
  nullable    = false
}

variable "host_password" {
  description = "Password of that user. It is kept in the state. KVM hosts that accept the management server's SSH key need none."
  type        = string
  default     = null
  sensitive   = true
}

variable "primary_storage" {
  description = "Storage pools by name. A pool serves the cluster that it names, or else the whole zone."
  type = map(object({
    url     = string
    cluster = optional(string)
    tags    = optional(list(string), [])
  }))
  nullable = false

  validation {
    condition = alltrue([
      for pool in var.primary_storage : contains(keys(var.clusters), pool.cluster) if pool.cluster != null
    ])
    error_message = "The cluster of each pool must be a key of clusters: ${join(", ", keys(var.clusters))}."
  }
}

variable "secondary_storage_url" {
  description = "Where the zone keeps templates and snapshots, such as \"nfs://192.0.2.6/export/secondary\"."
  type        = string
  nullable    = false
}

variable "offerings" {
  description = "GPU offerings of this zone by name. card and profile are names that the hosts report, and memory is in MiB."
  type = map(object({
    card       = string
    profile    = optional(string, "passthrough")
    gpus       = optional(number, 1)
    cpu_number = number
    cpu_speed  = optional(number, 1000)
    memory     = number
    host_tags  = optional(list(string), [])
  }))
  default  = {}
  nullable = false
}
