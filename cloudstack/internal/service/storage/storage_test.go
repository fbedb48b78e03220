package storage_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const attached = "\nattach = true\nvirtual_machine_id = %q\n"

func gibibytes(size int) string { return strconv.Itoa(size << 30) }

func offeringID(cloud *acctest.Cloud, name string) string {
	return cloud.One("listDiskOfferings", "diskoffering", api.Params{"name": name}).ID()
}

// instances starts small instances in a project, or with "" in the caller's account, and returns their IDs.
func instances(cloud *acctest.Cloud, projectID string, count int) []string {
	network := cloud.Network(api.Params{
		"projectid": projectID, "gateway": "", "netmask": "",
		"networkofferingid": cloud.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
	})
	ids := make([]string, count)
	for i := range ids {
		ids[i] = cloud.Instance(network, api.Params{"startvm": "true"}).ID()
	}
	return ids
}

func volumes(cloud *acctest.Cloud, filters api.Params) []acctest.Row {
	return cloud.List("listVolumes", "volume", filters.With(api.Params{"listall": "true", "projectid": "-1"}))
}

func volume(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listVolumes", "volume", api.Params{"id": id, "listall": "true", "projectid": "-1"})
}

// disk returns a cloudstack_disk in the first zone.
func disk(cloud *acctest.Cloud, key, name, arguments string, args ...any) string {
	return fmt.Sprintf("resource \"cloudstack_disk\" %q {\nname = %q\nzone = %q\n%s\n}\n", key, name,
		cloud.Zone().Text("name"), fmt.Sprintf(arguments, args...))
}

func TestAccARootDiskIsNotImported(t *testing.T) {
	cloud := acctest.New(t)
	root := volumes(cloud, api.Params{"virtualmachineid": instances(cloud, "", 1)[0]})[0]
	// Each type has a plan of its own, because the CLI prints equal errors only once.
	for _, name := range []string{"disk", "volume", "attach_volume"} {
		w := cloud.Workdir("import {\nto = cloudstack_%s.root\nid = %q\n}\n", name, root.ID())
		assert.Contains(t, w.Fails("plan", "-generate-config-out=generated.tf"),
			"is a root disk, which belongs to its instance", name)
	}
}

func TestAccDisk(t *testing.T) {
	cloud := acctest.New(t)
	vms, name := instances(cloud, "", 2), acctest.Name()
	w := cloud.Workdir(
		disk(cloud, "data", name+"-data", "disk_offering = \"Custom\"\nsize = 2"+attached, vms[0]) +
			disk(cloud, "cold", name+"-cold", "disk_offering = \"small\"\nsize = 7\ndelete_protection = "+
				"true\nattach = false\nvirtual_machine_id = %q", vms[0]) +
			disk(cloud, "moved", name+"-moved", "disk_offering = \"Small\"\ndevice_id = 5\nshrink_ok = "+
				"true\nreattach_on_change = true"+attached, vms[0]))
	w.Apply()
	data, cold, moved := w.ID("cloudstack_disk.data"), w.ID("cloudstack_disk.cold"), w.ID("cloudstack_disk.moved")
	cloud.Check(volume(cloud, data),
		attributes{"size": gibibytes(2), "virtualmachineid": vms[0], "deviceid": "1", "state": "Ready"})
	cloud.Check(volume(cloud, cold), attributes{"size": gibibytes(7), "diskofferingname": "Small",
		"deleteprotection": "true", "virtualmachineid": ""})
	w.Check("cloudstack_disk.moved",
		attributes{"size": "5", "device_id": "5", "disk_offering_id": offeringID(cloud, "Small"), "project": ""})
	w.CheckImport(map[string]string{"cloudstack_disk.data": data, "cloudstack_disk.cold": name + "-cold",
		"cloudstack_disk.moved": moved})
	assert.Contains(t, w.Fails("destroy", "-auto-approve", "-target=cloudstack_disk.cold"),
		"Apply delete_protection = false first")

	since := volume(cloud, data).Text("attached")
	w.Write(disk(cloud, "data", name+"-data", "disk_offering = %q\nsize = 4"+attached, offeringID(cloud, "Custom"),
		vms[0]) +
		disk(cloud, "cold", name+"-warm",
			"disk_offering = \"Custom\"\nsize = 3\nshrink_ok = true\ndelete_protection = false"+attached, vms[0]) +
		disk(cloud, "moved", name+"-moved", "disk_offering = \"Medium\""+attached, vms[1])).Apply()
	cloud.Check(volume(cloud, data), attributes{"size": gibibytes(4), "virtualmachineid": vms[0], "attached": since})
	cloud.Check(volume(cloud, cold), attributes{
		"name": name + "-warm", "size": gibibytes(3), "diskofferingname": "Custom", "deleteprotection": "false",
		"virtualmachineid": vms[0],
	})
	cloud.Check(volume(cloud, moved),
		attributes{"size": gibibytes(20), "diskofferingname": "Medium", "virtualmachineid": vms[1], "deviceid": "1"})

	// One disk is detached behind Terraform's back, and one deleted.
	cloud.Do("detachVolume", api.Params{"id": data})
	cloud.Do("detachVolume", api.Params{"id": cold})
	cloud.Do("deleteVolume", api.Params{"id": cold})
	w.Write(disk(cloud, "data", name+"-data", "disk_offering = \"Custom\"\nsize = 4\ndevice_id = 4"+attached, vms[0]) +
		disk(cloud, "cold", name+"-warm", "disk_offering = \"Small\"") +
		disk(cloud, "moved", name+"-moved", "disk_offering = \"Medium\"\nattach = false")).Apply()
	cloud.Check(volume(cloud, data), attributes{"virtualmachineid": vms[0], "deviceid": "4"})
	cloud.Check(volume(cloud, moved), attributes{"virtualmachineid": ""})
	assert.NotEqual(t, cold, w.ID("cloudstack_disk.cold"))

	w.Destroy()
	assert.Empty(t, volumes(cloud, api.Params{"keyword": name}))
}

func TestAccVolumesInProject(t *testing.T) {
	tenant, project := acctest.New(t).Tenant()
	vm, name := instances(tenant, project.ID(), 1)[0], acctest.Name()
	config := func(diskName, offering string, size int) string {
		return disk(tenant, "inherits", diskName, "disk_offering = \"Custom\"\nsize = %d\nattach = "+
			"true\nvirtual_machine_id = %q\ndevice_id = 1", size, vm) + fmt.Sprintf(`
resource "cloudstack_volume" "v" {
  name             = %[1]q
  zone_id          = %[2]q
  disk_offering_id = %[3]q
  project          = %[4]q
  tags             = { use = "scratch" }
}
resource "cloudstack_attach_volume" "a" {
  volume_id          = cloudstack_volume.v.id
  virtual_machine_id = %[5]q
  device_id          = 4
}
data "cloudstack_volume" "root" {
  project            = %[4]q
  virtual_machine_id = %[5]q
  type               = "ROOT"
}
data "cloudstack_volume" "v" {
  project = %[4]q
  filter {
    name  = "tags"
    value = "^use=scratch$"
  }
  depends_on = [cloudstack_attach_volume.a, cloudstack_volume.v]
}`, name, tenant.Zone().ID(), offeringID(tenant, offering), project.Text("name"), vm)
	}
	w := tenant.Workdir(config(name+"-disk", "Small", 1))
	w.Apply()
	id := w.ID("cloudstack_volume.v")
	w.Check("cloudstack_disk.inherits", attributes{"project": project.Text("name"), "project_id": project.ID()})
	w.Check("cloudstack_attach_volume.a", attributes{"id": id, "attached": volume(tenant, id).Text("attached")})
	w.Check("data.cloudstack_volume.root", attributes{"attach": "true", "device_id": "0", "size": "2"})
	w.Check("data.cloudstack_volume.v",
		attributes{"id": id, "name": name, "disk_offering_id": offeringID(tenant, "Small"), "device_id": "4"})
	w.CheckImport(map[string]string{
		"cloudstack_disk.inherits": w.ID("cloudstack_disk.inherits"), "cloudstack_volume.v": project.Text("name") +
			"/" + name,
		"cloudstack_attach_volume.a": project.ID() + "/" + name,
	})

	assert.Contains(t, w.Write(config(name+"-renamed", "Small", 1)).ApplyFails(), "may not call updateVolume")
	w.Check("cloudstack_disk.inherits", attributes{"name": name + "-disk"})

	tenant.Do("detachVolume", api.Params{"id": id})
	w.Write(config(name+"-disk", "Medium", 2)).Apply()
	tenant.Check(volume(tenant, id),
		attributes{"size": gibibytes(20), "virtualmachineid": vm, "deviceid": "4", "projectid": project.ID()})
	tenant.Check(volume(tenant, w.ID("cloudstack_disk.inherits")),
		attributes{"size": gibibytes(2), "virtualmachineid": vm})

	w.Destroy()
	assert.Empty(t, volumes(tenant, api.Params{"keyword": name}))
}

func TestAccDiskHasItsInstancesOwner(t *testing.T) {
	cloud := acctest.New(t)
	tenant, project := cloud.Tenant()
	vm, name := instances(tenant, "", 1)[0], acctest.Name()
	w := cloud.Workdir(disk(cloud, "d", name, "disk_offering = \"Small\"\nproject = %q"+attached, project.ID(), vm))
	assert.Contains(t, w.Fails("plan"), "virtual_machine_id names an object of the account")

	w.Write(disk(cloud, "d", name, "disk_offering = \"Small\""+attached, vm)).Apply()
	tenant.Check(volume(tenant, w.ID("cloudstack_disk.d")), attributes{"virtualmachineid": vm})
}

func TestAccDiskIsNotLost(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	w := cloud.Workdir(disk(cloud, "d", name, `disk_offering = "Small"`))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_disk.d")

	t.Log("a hidden disk is not a deleted one")
	cloud.Do("updateVolume", api.Params{"id": id, "displayvolume": "false"})
	assert.Empty(t, volumes(cloud, api.Params{"id": id}))
	w.NoChanges()

	t.Log("a replacement that cannot be made is refused")
	output := w.Write(disk(cloud, "d", name, `disk_offering = "No such"`)).Fails("plan", "-replace=cloudstack_disk.d")
	assert.Contains(t, output, `found no disk offering named "No such"`)

	w.Write(disk(cloud, "d", name, `disk_offering = "Small"`)).Destroy()
	assert.Empty(t, volumes(cloud, api.Params{"id": id, "displayvolume": "false"}))
}
