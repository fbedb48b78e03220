resource "cloudstack_kubernetes_cluster" "apps" {
  name               = "apps"
  zone               = "Sandbox-simulator"
  kubernetes_version = "v1.34.0"
  service_offering   = "CKS"
}

data "cloudstack_kubernetes_cluster_config" "apps" {
  cluster_id = cloudstack_kubernetes_cluster.apps.id
}

# terraform output -raw kubeconfig > kubeconfig.yaml
output "kubeconfig" {
  value     = data.cloudstack_kubernetes_cluster_config.apps.config_data
  sensitive = true
}
