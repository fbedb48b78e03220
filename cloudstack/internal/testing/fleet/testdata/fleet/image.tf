resource "cloudstack_template" "cuda" {
  name         = "cuda"
  display_text = local.note
  url          = "https://images.example.com/cuda.qcow2"
  format       = "QCOW2"
  hypervisor   = "Simulator"
  os_type      = "Ubuntu 22.04 LTS"
  zone         = local.zone
  userdata_link {
    userdata_id = cloudstack_user_data.drivers.id
  }
}
