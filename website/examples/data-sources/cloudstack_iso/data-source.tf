resource "cloudstack_iso" "drivers" {
  name     = "gpu-drivers"
  url      = "https://images.example.com/gpu-drivers.iso"
  zone     = "Sandbox-simulator"
  bootable = false
}

data "cloudstack_iso" "drivers" {
  name = cloudstack_iso.drivers.name
}
