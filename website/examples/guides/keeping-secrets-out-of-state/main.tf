terraform {
  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}

# A saved plan holds ordinary variables, but not ephemeral ones.
variable "password" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "cloudstack_account" "vision" {
  account             = "vision"
  username            = "vision-lead"
  email               = "vision-lead@example.com"
  first_name          = "Team"
  last_name           = "Lead"
  password_wo         = var.password
  password_wo_version = 1
}
