# By its PCI IDs, as lspci -nn prints them.
data "cloudstack_gpu_card" "a100" {
  vendor_id = "10de"
  device_id = "20f1"
}

# By a part of its name, among the cards that some host has.
data "cloudstack_gpu_card" "pro" {
  active_only = true

  filter {
    name  = "name"
    value = "Pro$"
  }
}
