resource "cloudstack_counter" "cpu" {
  name             = "Inference CPU"
  source           = "CPU"
  value            = "vm.cpu.average.percentage"
  counter_provider = "VirtualRouter"
}
