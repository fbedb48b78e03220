package cloudstack

import "terraform-provider-cloudstack/cloudstack/internal/service/infrastructure"

func init() {
	more = append(more, Group{
		Subcategory: "Infrastructure",
		Resources: types{
			"cloudstack_zone":                           infrastructure.Zone(),
			"cloudstack_physical_network":               infrastructure.PhysicalNetwork(),
			"cloudstack_traffic_type":                   infrastructure.TrafficType(),
			"cloudstack_network_service_provider":       infrastructure.ServiceProvider(),
			"cloudstack_network_service_provider_state": infrastructure.ServiceProviderState(),
			"cloudstack_pod":                            infrastructure.Pod(),
			"cloudstack_vlan_ip_range":                  infrastructure.VLANRange(),
			"cloudstack_storage_network_ip_range":       infrastructure.StorageRange(),
		},
		Sources: types{
			"cloudstack_physical_network": infrastructure.PhysicalNetworkSource(),
			"cloudstack_pod":              infrastructure.PodSource(),
		},
	})
}
