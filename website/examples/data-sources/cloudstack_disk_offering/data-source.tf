data "cloudstack_disk_offering" "medium" {
  name = "Medium"
}

data "cloudstack_disk_offering" "any_size" {
  customized = true
}
