data "cloudstack_kubernetes_version" "stable" {
  semantic_version = "1.33.1"
  state            = "Enabled"
  zone             = "Sandbox-simulator"
}
