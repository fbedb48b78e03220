resource "cloudstack_user_data" "upgrade" {
  name     = "upgrade"
  userdata = "#cloud-config\npackage_upgrade: true\n"
}

data "cloudstack_user_data" "upgrade" {
  name       = "upgrade"
  depends_on = [cloudstack_user_data.upgrade]
}
