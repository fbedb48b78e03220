data "cloudstack_gpu_devices" "faulty" {
  state = "Error"
}

output "faulty_gpus" {
  value = [for device in data.cloudstack_gpu_devices.faulty.gpu_devices : "${device.host_name}/${device.bus_address}"]
}
