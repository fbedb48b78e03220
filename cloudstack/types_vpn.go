package cloudstack

import "terraform-provider-cloudstack/cloudstack/internal/service/vpn"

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
	})
}
