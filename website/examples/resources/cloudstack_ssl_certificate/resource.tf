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
