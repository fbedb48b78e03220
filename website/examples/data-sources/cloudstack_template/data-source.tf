data "cloudstack_template" "centos" {
  template_filter = "featured"
  zone            = "Sandbox-simulator"
  most_recent     = true

  filter {
    name  = "name"
    value = "^CentOS"
  }
}
