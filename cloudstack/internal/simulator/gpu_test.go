package simulator

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func zoneGPUs(c *testClient) string {
	z := c.rows("listZones")[0]
	return z["gpuused"].(json.Number).String() + " of " + z["gputotal"].(json.Number).String()
}

func TestHostsReportEveryMinute(t *testing.T) {
	c := newTestClient(t, Options{})
	reported := c.rows("listGpuDevices")[0]
	c.call("deleteGpuDevice", "ids="+reported["id"].(string))
	host := "hostid=" + reported["hostid"].(string)
	madeUp := c.create("createGpuDevice", host, "busaddress=ff:00.0",
		"gpucardid="+reported["gpucardid"].(string), "vgpuprofileid="+reported["vgpuprofileid"].(string))
	require.NotContains(t, c.column("busaddress", "listGpuDevices", host), reported["busaddress"])

	c.wait(statsInterval)
	assert.Equal(t, []string{"Error"}, c.column("state", "listGpuDevices", "id="+madeUp))
	assert.Contains(t, c.column("busaddress", "listGpuDevices", host), reported["busaddress"])
	assert.NotContains(t, c.column("id", "listGpuDevices", host), reported["id"])
}

func TestARenamedProfileCountsTwice(t *testing.T) {
	c := newTestClient(t, Options{})
	require.Equal(t, "0 of 80", zoneGPUs(c))
	c.call("updateVgpuProfile", "id="+c.column("id", "listVgpuProfiles", "name=sim-8q")[0], "name=half")
	c.wait(statsInterval)
	assert.Equal(t, "0 of 96", zoneGPUs(c))
	assert.Len(t, c.rows("listVgpuProfiles", "name=sim-8q"), 1, "discovery makes the reported profile again")
}

func TestAReadOnlyAdminListsCards(t *testing.T) {
	auditor := newTestClient(t, Options{}).as("auditor", "Read-Only Admin - Default", "")
	cards := auditor.column("id", "listGpuCards")
	require.Len(t, cards, 3)
	auditor.refused(432, "not available", "deleteGpuCard", "id="+cards[2])
}

func TestTenantsSeeLittleOfGPUs(t *testing.T) {
	c := newTestClient(t, Options{})
	for _, role := range []string{"User", "Domain Admin"} {
		tenant := c.as(role, role, "")
		tenant.refused(432, "not available", "listGpuCards")
		tenant.refused(432, "not available", "listVgpuProfiles")
		devices := tenant.rows("listGpuDevices", "hostid=ignored")
		require.Len(t, devices, 96)
		assert.Equal(t, object{"id": devices[0]["id"], "gpucardname": "Simulator Graphics Card Basic",
			"vgpuprofilename": "passthrough"}, devices[0])
		assert.Equal(t, "0 of 80", zoneGPUs(tenant))
	}
}

func TestAnExpungedInstanceBlocksItsProfileUntilItIsPurged(t *testing.T) {
	c := newTestClient(t, Options{})
	card := c.create("createGpuCard", "name=x", "vendorid=1", "vendorname=x", "deviceid=1", "devicename=x")
	profile := c.column("id", "listVgpuProfiles", "gpucardid="+card)[0]
	offering := c.create("createServiceOffering", "name=x", "cpunumber=1", "cpuspeed=100", "memory=64",
		"vgpuprofileid="+profile, "purgeresources=true")
	zone := "zoneid=" + c.server.zone.ID
	network := c.create("createNetwork", "name=x", zone,
		"networkofferingid="+c.column("id", "listNetworkOfferings", "name=DefaultL2NetworkOffering")[0])
	vm := c.create("deployVirtualMachine", zone, "serviceofferingid="+offering, "networkids="+network, "startvm=false",
		"templateid="+c.column("id", "listTemplates", "templatefilter=featured")[0])
	c.call("destroyVirtualMachine", "id="+vm, "expunge=true")
	c.call("deleteServiceOffering", "id="+offering)

	c.refused(530, "a foreign key constraint fails", "deleteVgpuProfile", "id="+profile)
	c.refused(530, "Unable to expunge on DB", "deleteGpuCard", "id="+card)
	c.wait(purgeDelay)
	c.call("deleteGpuCard", "id="+card)
	c.refused(431, "entity does not exist", "listServiceOfferings", "id="+offering, "state=all")
}
