package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNetworkFieldsThatOnlyARootAdminSees(t *testing.T) {
	admin := newTestClient(t, Options{})
	user := admin.as("u", "User", "")
	zone := "zoneid=" + user.column("id", "listZones")[0]
	user.call("createNetwork", "name=n", zone,
		"networkofferingid="+user.column("id", "listNetworkOfferings",
			"name=DefaultIsolatedNetworkOfferingWithSourceNatService")[0])
	user.call("createVPC", "name=v", "cidr=10.0.0.0/16", zone,
		"vpcofferingid="+user.column("id", "listVPCOfferings", "name=Default VPC offering")[0])

	for command, fields := range map[string][]string{
		"listNetworks":          {"details", "displaynetwork", "keepmacaddressonpublicnic"},
		"listVPCs":              {"fordisplay", "keepmacaddressonpublicnic"},
		"listNetworkACLLists":   {"fordisplay"},
		"listPublicIpAddresses": {"fordisplay"},
	} {
		for _, field := range fields {
			assert.Contains(t, admin.rows(command, "listall=true")[0], field, command)
			assert.NotContains(t, user.rows(command)[0], field, command)
		}
	}
}
