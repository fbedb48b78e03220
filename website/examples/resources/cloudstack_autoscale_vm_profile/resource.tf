resource "cloudstack_autoscale_vm_profile" "model" {
  zone             = "Sandbox-simulator"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"

  destroy_vm_grace_period = "5m"
  other_deploy_params     = { rootdisksize = "50" }
  user_data               = <<-EOT
    #cloud-config
    runcmd: [systemctl start model-server]
  EOT
}
