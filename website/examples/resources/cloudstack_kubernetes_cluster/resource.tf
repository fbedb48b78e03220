data "cloudstack_vgpu_profile" "worker" {
  name = "sim-8q"
}

resource "cloudstack_service_offering_fixed" "worker" {
  name         = "k8s.gpu"
  display_text = "Kubernetes worker with an 8 GiB vGPU"
  cpu_number   = 2
  cpu_speed    = 1000
  memory       = 4096

  gpu {
    vgpu_profile_id = data.cloudstack_vgpu_profile.worker.id
  }
}

resource "cloudstack_kubernetes_cluster" "inference" {
  name               = "inference"
  zone               = "Sandbox-simulator"
  kubernetes_version = "v1.34.0"
  service_offering   = "CKS"
  size               = 2
  noderootdisksize   = 50

  node_offerings = {
    worker = cloudstack_service_offering_fixed.worker.id
  }
}
