data "cloudstack_physical_network" "main" {
  name = "Sandbox-pnet"
  zone = "Sandbox-simulator"
}
