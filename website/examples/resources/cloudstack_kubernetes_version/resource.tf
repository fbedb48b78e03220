resource "cloudstack_kubernetes_version" "next" {
  semantic_version = "1.35.0"
  url              = "https://images.example.com/kubernetes/setup-1.35.0.iso"
  min_cpu          = 2
  min_memory       = 2048
}
