terraform {
  required_version = ">= 1.9"

  required_providers {
    cloudstack = { source = "localdomain/provider/cloudstack" }
  }
}
