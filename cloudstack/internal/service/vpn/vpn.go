// Package vpn holds site-to-site VPNs, remote access VPNs and their users.
package vpn

import (
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
)

const defaultTimeout = 15 * time.Minute

var (
	gateways         = api.ListerOf[cloudstack.VpnGateway](kinds.VPNGateway)
	customerGateways = api.ListerOf[customerGateway](kinds.VPNCustomerGateway)
	connections      = api.ListerOf[connection](kinds.VPNConnection)
	remoteAccesses   = api.ListerOf[cloudstack.RemoteAccessVpn](kinds.RemoteAccessVPN)
	users            = api.ListerOf[cloudstack.VpnUser](kinds.VPNUser)
	vpcs             = api.ListerOf[cloudstack.VPC](kinds.VPC)
	addresses        = api.ListerOf[cloudstack.PublicIpAddress](kinds.PublicAddress)
)
