resource "cloudstack_template" "cuda" {
  name       = "ubuntu-cuda-12"
  url        = "https://images.example.com/ubuntu-cuda-12.qcow2"
  format     = "QCOW2"
  hypervisor = "Simulator" # KVM on a real cloud
  os_type    = "Ubuntu 22.04 LTS"
  zone       = "Sandbox-simulator"
}

resource "cloudstack_project" "research" {
  name = "research"
}

resource "cloudstack_template_permission" "cuda" {
  template_id = cloudstack_template.cuda.id
  project_ids = [cloudstack_project.research.id]
}
