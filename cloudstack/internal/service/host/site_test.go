package host_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A site is a zone with one pod. The zone is never enabled, so no instance of another test lands on its hosts.
type site struct {
	*acctest.Cloud
	name, zoneID, podID string
}

func newSite(t *testing.T, cloud *acctest.Cloud) site {
	existing := cloud.List("listHosts", "host", api.Params{"type": "Routing"})
	if len(existing) > 0 && existing[0].Text("hypervisor") != "Simulator" {
		t.Skip("the hosts of this test need the simulator hypervisor")
	}
	s := site{Cloud: cloud, name: acctest.Name()}
	s.zoneID = cloud.Make("createZone", "zone", api.Params{
		"name": s.name, "networktype": "Advanced", "dns1": "192.0.2.6", "internaldns1": "192.0.2.6",
		"domain": "site.example",
	}).ID()
	cloud.Later("deleteZone", api.Params{"id": s.zoneID})
	s.podID = cloud.Make("createPod", "pod", api.Params{
		"zoneid": s.zoneID, "name": s.name, "gateway": "172.16.41.1", "netmask": "255.255.255.0",
		"startip": "172.16.41.2", "endip": "172.16.41.200",
	}).ID()
	cloud.Later("deletePod", api.Params{"id": s.podID})
	return s
}

// config fills in $name, $zone and $pod, and formats the rest.
func (s site) config(format string, args ...any) string {
	own := strings.NewReplacer("$name", s.name, "$zone", s.zoneID, "$pod", s.podID)
	return own.Replace(fmt.Sprintf(format, args...))
}

func hostRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listHosts", "host", api.Params{"id": id})
}

func poolRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listStoragePools", "storagepool", api.Params{"id": id})
}

func instanceRow(cloud *acctest.Cloud, instance acctest.Row) acctest.Row {
	return cloud.One("listVirtualMachines", "virtualmachine", api.Params{"id": instance.ID()})
}
