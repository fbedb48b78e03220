resource "cloudstack_kubernetes_cluster" "apps" {
  name               = "apps"
  zone               = "Sandbox-simulator"
  kubernetes_version = "v1.34.0"
  service_offering   = "CKS"
}

ephemeral "cloudstack_kubernetes_cluster_config" "apps" {
  cluster_id = cloudstack_kubernetes_cluster.apps.id
}

provider "kubernetes" {
  host                   = ephemeral.cloudstack_kubernetes_cluster_config.apps.endpoint
  cluster_ca_certificate = ephemeral.cloudstack_kubernetes_cluster_config.apps.cluster_ca_certificate
  client_certificate     = ephemeral.cloudstack_kubernetes_cluster_config.apps.client_certificate
  client_key             = ephemeral.cloudstack_kubernetes_cluster_config.apps.client_key
}
