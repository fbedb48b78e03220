variable "certificate" {
  type = string
}

variable "private_key" {
  type      = string
  sensitive = true
  ephemeral = true
}

resource "cloudstack_ssl_certificate" "inference" {
  name           = "inference"
  certificate    = var.certificate
  private_key_wo = var.private_key

  lifecycle {
    create_before_destroy = true
  }
}

resource "cloudstack_ipaddress" "inference" {
  vpc_id = cloudstack_vpc.platform.id
}

resource "cloudstack_loadbalancer_rule" "inference" {
  name           = "inference"
  ip_address_id  = cloudstack_ipaddress.inference.id
  network_id     = cloudstack_network.serving.id
  algorithm      = "leastconn"
  protocol       = "ssl"
  certificate_id = cloudstack_ssl_certificate.inference.id
  public_port    = 443
  private_port   = 8000

  # A conversation stays on the instance that has its context cached.
  stickiness {
    method = "LbCookie"
    params = { cookie-name = "instance", nocache = true }
  }
}

output "service_address" {
  value = cloudstack_ipaddress.inference.ip_address
}
