resource "cloudstack_kubernetes_version" "next" {
  name             = "next"
  semantic_version = "1.35.0"
  url              = "https://images.example.com/kubernetes/setup-1.35.0.iso"
  min_cpu          = 2
  min_memory       = 2048
}

resource "cloudstack_kubernetes_cluster" "batch" {
  name               = "batch"
  zone               = local.zone
  kubernetes_version = cloudstack_kubernetes_version.next.id
  service_offering   = "CKS"
  size               = 1
  node_offerings     = local.has_gpus ? { worker = cloudstack_service_offering_fixed.worker.id } : null
}
