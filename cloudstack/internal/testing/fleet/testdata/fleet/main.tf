# A GPU fleet, with a file for each family. A resource type that is in none of them takes part through its example.

# Another revision changes the fleet in place.
variable "revision" {
  default = 1
}

# The fleet leaves out what an older server cannot do.
variable "release" {
  default = 4.23
}

locals {
  zone     = "Sandbox-simulator"
  note     = "Revision ${var.revision}"
  tags     = { revision = var.revision }
  has_gpus = var.release >= 4.21
}
