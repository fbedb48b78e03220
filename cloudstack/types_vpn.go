package cloudstack

import (
	"terraform-provider-cloudstack/cloudstack/internal/service/network"
	"terraform-provider-cloudstack/cloudstack/internal/service/vpclink"
	"terraform-provider-cloudstack/cloudstack/internal/service/vpn"
)

func init() {
	more = append(more, Group{
		Subcategory: "VPNs",
		Resources: types{
			"cloudstack_remote_access_vpn":    vpn.RemoteAccess(),
			"cloudstack_vpn_connection":       vpn.Connection(),
			"cloudstack_vpn_customer_gateway": vpn.CustomerGateway(),
			"cloudstack_vpn_gateway":          vpn.Gateway(),
			"cloudstack_vpn_user":             vpn.User(),
		},
		Sources: types{"cloudstack_vpn_connection": vpn.ConnectionSource()},
	}, Group{
		Subcategory: "Networks",
		Resources: types{
			"cloudstack_loadbalancer":     vpclink.LoadBalancer(),
			"cloudstack_network_offering": network.Offering(),
			"cloudstack_private_gateway":  vpclink.PrivateGateway(),
			"cloudstack_static_route":     vpclink.StaticRoute(),
			"cloudstack_vpc_offering":     network.VPCOffering(),
		},
	})
}
