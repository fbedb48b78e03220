# This key was made for the tests, and protects nothing.
resource "cloudstack_ssl_certificate" "scaled" {
  name        = "scaled"
  certificate = <<-EOT
    -----BEGIN CERTIFICATE-----
    MIICtTCCAZ0CFAdVVWTGJO6IDRiQ2pPK9ESrgZEUMA0GCSqGSIb3DQEBCwUAMBYx
    FDASBgNVBAMMC2V4YW1wbGUuY29tMCAXDTIwMDEwMTAwMDAwMFoYDzIxMjAwMTAx
    MDAwMDAwWjAWMRQwEgYDVQQDDAtleGFtcGxlLmNvbTCCASIwDQYJKoZIhvcNAQEB
    BQADggEPADCCAQoCggEBAKLz2KTy7+5LhAdBxKsBXsoJXNuphhvr531BtBL4RBOR
    mOxTON3SUQcfEoZN+5PQYlZN4gQ5z9Eq6W48acz/vxxDGepgXDDOfK82d470Ojdt
    PIs0EdbR66qaIZdjHmlb3xetVwOHSM3Bu1oUCZg+I+QeKY5cbz3iGSZgX7doFQF+
    p2PDyogZ+FUXx5quwhCyQuevs9AXWkt5vctONTImiHAs/cMY0Cjc8XK8aBsAqk21
    2rqABmEM7AUdWfIO0vBDfsoFW9BVGLwHPARmC7XC5IFS3wW1pYJURGnn9aX/WsmU
    TLxXR+H8BVWt2slUpvV0kW5eAeh2cG/JJZNHPdBlrKcCAwEAATANBgkqhkiG9w0B
    AQsFAAOCAQEARkmcushjZ2iSZjAAx9WzjLgnlT59k0DlWteCZXGRNcyg/bqGEJUh
    V447ocNIGVTo1ogbLivWa0yoG3NyF8R6zU75OVrKk885C9lui+TgSDu9RJzSWIwu
    pV5pNtA5vnrZFrCvXVrSCePt2mpGDmmPYAZX0csvvK8YHGBpMVRAPmUtF/nFti+1
    h8IWm7YzlM2w4jKZcV0d1VJH2jVUBmoKDGgRvHusdb58ru0vl/s9D4C0ibRGq5Wj
    yRarkab/WvALGB8Wj+35ER72RfSXN1mkcYRHX6EOKHGqdEzsLuZCafQEeuvapa7Z
    3ihIPR+Z06RrNv5RcBM7kyoySE/agdFXcQ==
    -----END CERTIFICATE-----
  EOT
  private_key = <<-EOT
    -----BEGIN PRIVATE KEY-----
    MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQCi89ik8u/uS4QH
    QcSrAV7KCVzbqYYb6+d9QbQS+EQTkZjsUzjd0lEHHxKGTfuT0GJWTeIEOc/RKulu
    PGnM/78cQxnqYFwwznyvNneO9Do3bTyLNBHW0euqmiGXYx5pW98XrVcDh0jNwbta
    FAmYPiPkHimOXG894hkmYF+3aBUBfqdjw8qIGfhVF8earsIQskLnr7PQF1pLeb3L
    TjUyJohwLP3DGNAo3PFyvGgbAKpNtdq6gAZhDOwFHVnyDtLwQ37KBVvQVRi8BzwE
    Zgu1wuSBUt8FtaWCVERp5/Wl/1rJlEy8V0fh/AVVrdrJVKb1dJFuXgHodnBvySWT
    Rz3QZaynAgMBAAECggEAR4Y8y3oOskvXMdA+YMkDMC8X4Rrx0IOlYidawRDT4LsB
    oomM5mCQTE3pNaY5DNJkt3kMAcrWWvs45rgBwIdo/SC+2U9eZ9XaiJWhuM+eVgHO
    l1NNmTse9A0fPXG2QYyfyaa+EMBqxlWIxKsS4w4zdsd+egw8j68UVvHqUXiP781R
    n6WWdHp/1vhOcgmmAq+eB4haLlEcfR06NgoUevZEQqEwT7k/6wRexSStmqOLRyko
    oQH7TIyGx3zpPIgd4ewkMrKsPGNh99opDXJQlkvCsp7WvQc05pPG3XBcA4vnsvpv
    WOGv34lM+Ush036reAKkrcM2mDw8dejhuigx2y6qEQKBgQDjJFwFS5NhDWgSrnen
    7X1ToBXu4l0UAcoP+1rGb224Bta04vl40X9jFw3G+s+SGCEmFPhNZULVfv1lr0mA
    F2O/rGnaKrAaorMQ7+8u+s7ibSJaqTdhNUXcBwoowa7PD5IeT0NcbkZ20fEwFxgA
    EqrpJB0I78CBALjBXwDjLeCV0wKBgQC3p8RFFaUKtbwnPcS6BWWpUflVYK2zkgXm
    /RF47qkWPvaJXsPFA9nY0JbqLZWEHfnN/ZfYdwMRYUQrEXlRsJzpOFntaMaqKqnl
    oe9J3fXVIi75aEbJ4gIhrbeb6RFQPDSaOL17al9ICzz8cMTALALNnEoVFKpJ5181
    K6kwy6FlXQKBgQDfj9HihFgylfdxK7cp2V4ZCN+Nl870+i3fPQ5DcTkUf+ajcyMH
    /2raJL6ysfnLWWSHDuy1gI0fhTXy92voXx0WcqRcztc14B1O9lj8bG9j/PZrNVIE
    o2J3BZbCNp/PvQucOXebag6AtHInWxOMPtNpVNofCZr3XbZ63P8KmwUJcQKBgDBC
    OFPC9URULuXM2FXdNzJ/5Nmndt1ZwI1K8H1rkSjUUKoWKbEqauMLJKzSX5iA2/Rh
    77WkyDyX53a9t7hchU7PTOoSfymV3mEF5T/uwDtKKTfGS9uetNqusDGa077Woyfn
    QvscH39p3JOk+j5ZEj9/EwRpEroqvxzUpTe6OmXNAoGASq01TF+Ra0JmarYE+Wo+
    mSPDIn8AjQtBrdwQ9RUAChOE9RpApMDA3trmegJYYO1eq0gq7NZDkSogi3S8IO7W
    qmKnPYEJ5aZauQ+3WcMRK5/FLBXZA74vIjZmEy0JAgBqq5NYIY0KviP6vkvkoUqg
    6KsqUbVg+sTAAvdoCj//7dA=
    -----END PRIVATE KEY-----
  EOT
}

resource "cloudstack_loadbalancer_rule" "scaled" {
  name           = "scaled"
  ip_address_id  = cloudstack_ipaddress.serving.id
  algorithm      = "leastconn"
  public_port    = 443
  private_port   = 8000
  protocol       = var.release >= 4.22 ? "ssl" : "tcp"
  certificate_id = var.release >= 4.22 ? cloudstack_ssl_certificate.scaled.id : null
  stickiness {
    method = "SourceBased"
    params = { expire = "${var.revision}h" }
  }
}

resource "cloudstack_counter" "cpu" {
  name             = "cpu"
  source           = "CPU"
  value            = "vm.cpu.average.percentage"
  counter_provider = "VirtualRouter"
}

resource "cloudstack_condition" "busy" {
  counter_id          = cloudstack_counter.cpu.id
  relational_operator = "GT"
  threshold           = 80 + var.revision
}

resource "cloudstack_autoscale_policy" "scaled" {
  for_each = toset(["scaleup", "scaledown"])

  name          = each.key
  action        = each.key
  condition_ids = [cloudstack_condition.busy.id]
  duration      = 86400
}

resource "cloudstack_autoscale_vm_profile" "scaled" {
  zone             = local.zone
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
}

# The long interval keeps the group from starting an instance, which would depend on the speed of the test.
resource "cloudstack_autoscale_vm_group" "scaled" {
  name                 = "scaled"
  lbrule_id            = cloudstack_loadbalancer_rule.scaled.id
  vm_profile_id        = cloudstack_autoscale_vm_profile.scaled.id
  min_members          = 1
  max_members          = 1 + var.revision
  interval             = 86400
  scaleup_policy_ids   = [cloudstack_autoscale_policy.scaled["scaleup"].id]
  scaledown_policy_ids = [cloudstack_autoscale_policy.scaled["scaledown"].id]
}
