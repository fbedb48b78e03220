data "cloudstack_pod" "main" {
  name      = "POD0"
  zone_name = "Sandbox-simulator"
}
