package sharedfs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	address = "cloudstack_shared_filesystem.f"
	config  = `
resource "cloudstack_shared_filesystem" "f" {
  name             = %q
  zone             = %q
  network_id       = %q
  service_offering = %q
  %s
}`
	source = `
data "cloudstack_shared_filesystem" "f" { id = cloudstack_shared_filesystem.f.id }`
)

func serverOffering(admin *acctest.Cloud, params api.Params) acctest.Row {
	name := acctest.Name()
	offering := admin.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": name, "displaytext": name, "cpunumber": "2", "cpuspeed": "500", "memory": "1024", "offerha": "true",
	}.With(params))
	admin.Later("deleteServiceOffering", api.Params{"id": offering.ID()})
	return offering
}

func custom(size int) string { return fmt.Sprintf("disk_offering = \"Custom\"\nsize = %d\n", size) }

func TestAccFilesystemOfAPlainUserInAProject(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	small, large := serverOffering(admin, nil), serverOffering(admin, api.Params{"memory": "1280"})
	cloud, project := admin.Tenant()
	zone, network := cloud.Zone().Text("name"), cloud.Network(api.Params{"projectid": project.ID()})
	const expunge = "expunge = true\n"

	w := cloud.Workdir(config+source, name, zone, network.ID(), small.Text("name"),
		custom(5)+expunge+`description = "Models"`)
	w.Apply()
	id, inProject := w.ID(address), api.Params{"projectid": project.ID()}
	onServer := func() acctest.Row { return cloud.One("listSharedFileSystems", "sharedfs", inProject) }
	cloud.Check(onServer(), attributes{"id": id, "filesystem": "XFS", "sizegb": "5.00 GiB", "description": "Models"})
	ip := w.State()[address]["ip_address"]
	assert.Regexp(t, `^10\.1\.1\.\d+$`, ip)
	w.Check("data."+address, attributes{"ip_address": ip, "path": "/export", "project_id": project.ID()})

	output := w.Write(config, name+"-b", zone, network.ID(), small.ID(), custom(8)+expunge).Apply()
	assert.NotContains(t, output, "will be stopped")
	cloud.Check(onServer(), attributes{"id": id, "name": name + "-b", "description": "", "sizegb": "8.00 GiB"})
	output = w.Write(config, name, zone, network.ID(), acctest.SmallOffering, custom(6)).Fails("plan")
	assert.Contains(t, output, "size would shrink from 8 to 6 GiB")
	assert.Contains(t, output, "offer_ha = true")

	// A file server that was stopped outside Terraform is started, though its file system is still listed as Ready.
	admin.Do("stopVirtualMachine", api.Params{"id": onServer().Text("virtualmachineid")})
	w.Write(config, name, zone, network.ID(), small.ID(), custom(8)).Must("apply", "-auto-approve")
	cloud.Check(onServer(), attributes{"state": "Ready", "vmstate": "Running"})

	output = w.Write(config, name, zone, network.ID(), large.ID(), `disk_offering = "Medium"`).Apply()
	assert.Contains(t, output, "will be stopped and started again")
	cloud.Check(onServer(), attributes{
		"id": id, "sizegb": "20.00 GiB", "serviceofferingid": large.ID(), "vmstate": "Running",
	})
	w.CheckImport(map[string]string{address: project.Text("name") + "/" + name})

	// Without expunge it can be recovered.
	w.Destroy()
	cloud.Check(onServer(), attributes{"state": "Destroyed"})
	cloud.Do("recoverSharedFileSystem", api.Params{"id": id})
	w.Write(config+"\nimport {\nto = %s\nid = %q\n}", name, zone, network.ID(), large.ID(),
		"disk_offering = \"Medium\"\npower_state = \"Stopped\"\n"+expunge, address, id).Must("apply", "-auto-approve")
	w.Destroy()
	assert.Empty(t, cloud.List("listSharedFileSystems", "sharedfs", inProject))
}

func TestAccFileServerReturnsToItsOfferingIfItCannotStart(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{VolumeStep: 8})
	// No host has that many CPUs.
	small, unplaceable := serverOffering(cloud, nil), serverOffering(cloud, api.Params{"cpunumber": "512"})
	zone, network := cloud.Zone().ID(), cloud.Network(nil).ID()

	// A creation that fails leaves a row, which the next apply replaces.
	w := cloud.Workdir(config, "models", zone, network, unplaceable.ID(), custom(10)+"expunge = true")
	w.ApplyFails()
	w.Write(config, "models", zone, network, small.ID(), custom(10)+"expunge = true").Apply()
	w.Check(address, attributes{"size": "10", "allocated_size": "16"})

	w.Write(config, "models", zone, network, unplaceable.ID(), custom(10)+"expunge = true").ApplyFails()
	cloud.Check(cloud.One("listSharedFileSystems", "sharedfs", nil),
		attributes{"state": "Ready", "vmstate": "Running", "serviceofferingid": small.ID()})
	w.Destroy()
	assert.Empty(t, cloud.List("listVolumes", "volume", nil))
}

func TestAccFilesystemMovesToStorageWithItsTags(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	zone, network, server := cloud.Zone().ID(), cloud.Network(nil).ID(), serverOffering(cloud, nil).ID()
	fast := cloud.Make("createDiskOffering", "diskoffering", api.Params{
		"name": "fast", "displaytext": "fast", "disksize": "10", "tags": "ssd,fast",
	}).ID()
	w := cloud.Workdir(config, "models", zone, network, server, custom(10)+"expunge = true")
	w.Must("apply", "-auto-approve")
	disk := func() acctest.Row { return cloud.One("listVolumes", "volume", api.Params{"type": "DATADISK"}) }
	cloud.Do("updateStoragePool", api.Params{"id": disk().Text("storageid"), "tags": "ssd"})

	w.Write(config, "models", zone, network, server, "disk_offering = \"fast\"\nexpunge = true")
	assert.Contains(t, w.ApplyFails(), "no suitable pool")
	pool := cloud.Make("createStoragePool", "storagepool", api.Params{
		"name": "fast", "zoneid": zone, "scope": "zone", "hypervisor": "Simulator", "tags": "ssd,fast",
		"url": "nfs://192.0.2.6/export/fast",
	})
	w.Apply()
	cloud.Check(disk(), attributes{"diskofferingid": fast, "storageid": pool.ID()})
}
