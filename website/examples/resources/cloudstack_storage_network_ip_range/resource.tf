data "cloudstack_pod" "main" {
  name = "POD0"
}

resource "cloudstack_storage_network_ip_range" "nfs" {
  pod_id   = data.cloudstack_pod.main.id
  vlan     = 25
  gateway  = "172.16.25.1"
  netmask  = "255.255.255.0"
  start_ip = "172.16.25.10"
  end_ip   = "172.16.25.19"
}
