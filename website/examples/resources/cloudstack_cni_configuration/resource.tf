resource "cloudstack_cni_configuration" "calico" {
  name   = "calico"
  params = ["manifest_url"]

  cni_config = <<-EOT
    - /opt/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf apply -f {{ ds.meta_data.manifest_url }}
  EOT
}
