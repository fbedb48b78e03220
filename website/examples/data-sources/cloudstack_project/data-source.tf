resource "cloudstack_project" "training" {
  name = "training"
}

data "cloudstack_project" "training" {
  name = cloudstack_project.training.name
}

output "gpus_left" {
  value = data.cloudstack_project.training.gpu_available
}
