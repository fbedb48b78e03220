data "cloudstack_gpu_cards" "installed" {
  active_only = true
}

output "installed_cards" {
  value = data.cloudstack_gpu_cards.installed.gpu_cards[*].name
}
