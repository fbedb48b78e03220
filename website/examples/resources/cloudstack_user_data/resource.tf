resource "cloudstack_user_data" "drivers" {
  name     = "drivers-v1"
  params   = ["driver"]
  userdata = <<-EOT
    ## template: jinja
    #cloud-config
    packages:
      - nvidia-driver-{{ ds.meta_data.driver }}
  EOT

  lifecycle {
    create_before_destroy = true
  }
}
