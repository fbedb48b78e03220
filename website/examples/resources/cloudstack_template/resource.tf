resource "cloudstack_template" "cuda" {
  name       = "ubuntu-cuda-12"
  url        = "https://images.example.com/ubuntu-cuda-12.qcow2"
  format     = "QCOW2"
  hypervisor = "Simulator" # KVM on a real cloud
  os_type    = "Ubuntu 22.04 LTS"
  zone       = "Sandbox-simulator"
  tags       = { cuda = "12" }

  lifecycle {
    create_before_destroy = true
  }
}
