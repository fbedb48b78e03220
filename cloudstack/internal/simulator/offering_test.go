package simulator

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOfferingsByRole(t *testing.T) {
	c := newTestClient(t, Options{})
	s := c.server
	tenant := insert(s, &domain{name: "tenant", parent: s.root})
	child := insert(s, &domain{name: "child", parent: tenant})
	manager, user := c.as("manager", "Domain Admin", tenant.ID), c.as("user", "User", child.ID)
	public := c.create("createServiceOffering", "name=public")

	manager.refused(431, "public service offering", "createServiceOffering", "name=x")
	manager.refused(431, "another domain-admin", "createServiceOffering", "name=x", "domainid="+s.root.ID)
	manager.refused(431, "tags", "createServiceOffering", "name=x", "domainid="+tenant.ID, "hosttags=gpu")
	manager.refused(431, "public service offering", "updateServiceOffering", "id="+public, "domainid="+tenant.ID)
	manager.refused(431, "public service offering", "deleteServiceOffering", "id="+public)
	id := manager.create("createServiceOffering", "name=own", "domainid="+child.ID, "zoneid="+s.zone.ID,
		"purgeresources=true")
	manager.refused(431, "zone(s)", "updateServiceOffering", "id="+id, "zoneid=all")
	manager.refused(431, "to a public offering", "updateServiceOffering", "id="+id, "domainid=public")
	manager.refused(431, "which is not a child domain", "updateServiceOffering", "id="+id, "domainid="+s.root.ID)

	assert.Empty(t, manager.rows("listServiceOfferings", "id="+id))
	assert.Len(t, manager.rows("listServiceOfferings", "id="+id, "isrecursive=true")[0]["serviceofferingdetails"], 3)
	assert.Empty(t, c.as("other", "User", "").rows("listServiceOfferings", "id="+id))
	seen := user.rows("listServiceOfferings", "id="+id)[0]
	assert.NotContains(t, seen, "serviceofferingdetails")
	assert.NotContains(t, seen, "purgeresources")
	user.refused(431, "isrecursive", "listServiceOfferings", "isrecursive=true")
	user.refused(431, "system offerings", "listServiceOfferings", "issystem=true")
	assert.Empty(t, user.rows("listDiskOfferings", "isrecursive=true", "domainid="+tenant.ID))
	user.refused(531, "permission denied", "listDiskOfferings", "account=manager", "domainid="+tenant.ID)
	user.refused(530, "Internal error", "listGpuDevices", "keyword=x")
	user.refused(432, "not available", "createServiceOffering", "name=x")
}

func TestChangingExternalDetailsErasesThoseOfAllOfferings(t *testing.T) {
	c := newTestClient(t, Options{})
	a := c.create("createServiceOffering", "name=a", "externaldetails[0].k=1")
	b := c.create("createServiceOffering", "name=b", "externaldetails[0].k=2", "serviceofferingdetails[0].own=3")
	details := func(id string) any { return c.rows("listServiceOfferings", "id="+id)[0]["serviceofferingdetails"] }

	c.call("updateServiceOffering", "id="+a, "externaldetails[0].k=1")
	assert.Equal(t, object{"External:k": "2", "own": "3"}, details(b))
	c.call("updateServiceOffering", "id="+a, "externaldetails[0].k=4")
	assert.Equal(t, object{"External:k": "4"}, details(a))
	assert.Equal(t, object{"own": "3"}, details(b))
}

func TestLeasesWhenEnabled(t *testing.T) {
	c := newTestClient(t, Options{})
	c.call("updateConfiguration", "name=instance.lease.enabled", "value=true")
	assert.Equal(t, true, c.one("listCapabilities")["instanceleaseenabled"])
	c.refused(431, "both", "createServiceOffering", "name=x", "leaseduration=7")
	c.refused(431, "36500", "createServiceOffering", "name=x", "leaseduration=36501", "leaseexpiryaction=stop")
	created := c.one("createServiceOffering", "name=x", "leaseduration=7", "leaseexpiryaction=stop")
	assert.Equal(t, json.Number("7"), created["leaseduration"])
	assert.Equal(t, "STOP", created["leaseexpiryaction"])
}

func TestAServerWithoutGPUs(t *testing.T) {
	c := newTestClient(t, Options{Version: "4.20.1.0"})
	assert.Equal(t, "4.20.1.0", c.one("listCapabilities")["cloudstackversion"])
	status, body := c.send("listGpuCards")
	assert.Equal(t, 401, status)
	assert.Contains(t, body, "errorresponse")

	created := c.one("createServiceOffering", "name=x", "vgpuprofileid="+newUUID(), "gpucount=2", "gpudisplay=true")
	for _, field := range []string{"vgpuprofileid", "gpucount", "gpudisplay", "diskofferingid"} {
		assert.NotContains(t, created, field)
	}
	disk := c.column("id", "listDiskOfferings")[0]
	assert.Equal(t, disk, c.one("createServiceOffering", "name=x", "diskofferingid="+disk)["diskofferingid"])
	assert.NotContains(t, c.rows("listZones")[0], "gputotal")
	c.call("updateDiskOffering", "id="+disk, "zoneid=all")
	c.refused(431, "invalid zone", "updateDiskOffering", "id="+disk, "zoneid=ALL")
	assert.Len(t, newTestClient(t, Options{Version: "4.21.0.0"}).rows("listGpuCards"), 3)
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(Options{})
	}
}

func BenchmarkListAmong5000Offerings(b *testing.B) {
	c := &testClient{server: New(Options{})}
	c.apiKey, c.secretKey = c.server.AdminKeys()
	serve := func(command string, params ...string) {
		c.server.ServeHTTP(httptest.NewRecorder(),
			httptest.NewRequest(http.MethodGet, "/client/api?"+c.signed(command, params...).Encode(), nil))
	}
	for i := range 5000 {
		serve("createServiceOffering", fmt.Sprintf("name=Offering-%d", i))
	}
	last := all[*serviceOffering](c.server)[5000]
	for name, params := range map[string][]string{"id": {"id=" + last.ID}, "name": {"name=" + last.name},
		"page": {"page=7", "pagesize=500"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				serve("listServiceOfferings", params...)
			}
		})
	}
}
