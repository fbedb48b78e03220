package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Site-to-site VPNs and remote access.
var (
	VPNGateway = declare(api.Kind{
		Noun: "VPN gateway", Command: "listVpnGateways", Key: "vpngateway",
		Resource: "cloudstack_vpn_gateway", Owned: true, DisplayParam: "fordisplay",
	})
	VPNCustomerGateway = declare(api.Kind{
		Noun: "VPN customer gateway", Command: "listVpnCustomerGateways", Key: "vpncustomergateway",
		Resource: "cloudstack_vpn_customer_gateway", Owned: true, Names: byKeyword,
	})
	VPNConnection = declare(api.Kind{
		Noun: "VPN connection", Command: "listVpnConnections", Key: "vpnconnection",
		Resource: "cloudstack_vpn_connection", Owned: true, DisplayParam: "fordisplay",
	})
	RemoteAccessVPN = declare(api.Kind{
		Noun: "remote access VPN", Command: "listRemoteAccessVpns", Key: "remoteaccessvpn",
		Resource: "cloudstack_remote_access_vpn", Owned: true, DisplayParam: "fordisplay",
		Names: api.Names{Fields: []string{"publicip"}},
	})
	VPNUser = declare(api.Kind{
		Noun: "VPN user", Command: "listVpnUsers", Key: "vpnuser",
		Resource: "cloudstack_vpn_user", Owned: true,
		Names: api.Names{Fields: []string{"username"}, Param: "username"},
	})
)
