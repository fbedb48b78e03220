resource "cloudstack_autoscale_vm_profile" "model" {
  zone             = "Sandbox-simulator"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
}

data "cloudstack_autoscale_vm_profile" "model" {
  id = cloudstack_autoscale_vm_profile.model.id
}
