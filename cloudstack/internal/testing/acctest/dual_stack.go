package acctest

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// ExampleDualStackOffering is the offering that examples expect an operator to have made. No resource type can give a
// zone the IPv6 prefix that it needs.
const ExampleDualStackOffering = "DualStackNetworkOffering"

// DualStackOffering makes an offering like [IsolatedOffering] with IPv6, and a prefix for its networks.
func (c *Cloud) DualStackOffering(name string) Row {
	c.t.Helper()
	//nolint:gosec // Only has to differ between runs.
	prefix := fmt.Sprintf("2001:db8:%x::/48", 0x1000+rand.IntN(0xe000))
	added := c.Make("createGuestNetworkIpv6Prefix", "null",
		api.Params{"zoneid": c.Zone().ID(), "prefix": prefix})
	c.Later("deleteGuestNetworkIpv6Prefix", api.Params{"id": added.ID()})

	const services = "Dhcp,Dns,UserData,SourceNat,StaticNat,PortForwarding,Vpn,Lb,Firewall"
	params := api.Params{
		"name": name, "guestiptype": "Isolated", "traffictype": "Guest", "internetprotocol": "dualstack",
		"displaytext": name, "enable": "true", "supportedservices": services,
	}
	for i, service := range strings.Split(services, ",") {
		params[fmt.Sprintf("serviceproviderlist[%d].service", i)],
			params[fmt.Sprintf("serviceproviderlist[%d].provider", i)] = service, "VirtualRouter"
	}
	setting := api.Params{"name": "ipv6.offering.enabled"}
	before := c.One("listConfigurations", "configuration", setting).Text("value")
	defer c.Do("updateConfiguration", setting.With(api.Params{"value": before}))
	c.Do("updateConfiguration", setting.With(api.Params{"value": "true"}))
	offering := c.Make("createNetworkOffering", "networkoffering", params)
	c.Later("deleteNetworkOffering", api.Params{"id": offering.ID()})
	return offering
}
