data "cloudstack_zone" "main" {
  name = "Sandbox-simulator"
}

output "gpus_in_use" {
  value = "${data.cloudstack_zone.main.gpu_used} of ${data.cloudstack_zone.main.gpu_total}"
}
