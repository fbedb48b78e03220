# One resource for all instances, so that each message appears once.
resource "terraform_data" "checks" {
  lifecycle {
    precondition {
      condition     = (var.network_id != null) != (length(var.network_interfaces) > 0)
      error_message = "Set exactly one of network_id and network_interfaces."
    }

    precondition {
      condition     = var.instance_count <= 1 || alltrue([for nic in var.network_interfaces : nic.ip_address == null])
      error_message = "A fixed address fits one instance, and instance_count is ${var.instance_count}. Remove ip_address from network_interfaces, or call the module once for each instance."
    }
  }
}
