list "cloudstack_service_offering_fixed" "gpu" {
  provider = cloudstack
  limit    = 1000
  config {
    filter {
      name  = "gpu.count"
      value = "^[1-9]"
    }
  }
}
