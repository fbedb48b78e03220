resource "cloudstack_disk_offering" "scratch" {
  name         = "scratch.500"
  display_text = "500 GiB on NVMe"
  disk_size    = 500
  tags         = "nvme"
  cache_mode   = "writeback"

  iops_read_rate  = 20000
  iops_write_rate = 10000
}

resource "cloudstack_disk_offering" "encrypted" {
  name       = "encrypted.custom"
  customized = true
  encrypt    = true
}
