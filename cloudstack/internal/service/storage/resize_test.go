package storage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func makeOffering(cloud *acctest.Cloud, params api.Params) string {
	params = api.Params{"name": acctest.Name(), "disksize": "5"}.With(params)
	id := cloud.Make("createDiskOffering", "diskoffering", params).ID()
	cloud.Later("deleteDiskOffering", api.Params{"id": id})
	return id
}

func TestAccDiskKeepsItsEncryption(t *testing.T) {
	cloud := acctest.New(t)
	vm, name := instances(cloud, "", 1)[0], acctest.Name()
	plain, encrypted := makeOffering(cloud, nil), makeOffering(cloud, api.Params{"encrypt": "true"})
	config := func(offering string) string {
		return disk(cloud, "d", name, "disk_offering = %s"+attached, offering, vm)
	}
	w := cloud.Workdir(config(fmt.Sprintf("%q", plain)))
	w.Must("apply", "-auto-approve")

	const refusal = "CloudStack cannot encrypt or decrypt an existing volume"
	assert.Contains(t, w.Write(config(fmt.Sprintf("%q", encrypted))).Fails("plan"), refusal)

	t.Log("the old offering is deleted, and the new one is not known until the apply")
	cloud.Do("deleteDiskOffering", api.Params{"id": plain})
	late := fmt.Sprintf("resource \"terraform_data\" \"o\" { input = %q }\n", encrypted)
	assert.Contains(t, w.Write(late+config("terraform_data.o.output")).ApplyFails(), refusal)
	cloud.Check(volume(cloud, w.ID("cloudstack_disk.d")), attributes{"diskofferingid": plain})
	w.Write(config(fmt.Sprintf("%q", plain)))
}

func TestAccDiskMovesToStorageWithItsTags(t *testing.T) {
	cloud := acctest.New(t)
	vm, name := instances(cloud, "", 1)[0], acctest.Name()
	config := func(offering string) string {
		return disk(cloud, "d", name, "disk_offering = %q\nreattach_on_change = true"+attached, offering, vm)
	}
	plain, tagged := makeOffering(cloud, nil), makeOffering(cloud, api.Params{"tags": name, "disksize": "6"})
	w := cloud.Workdir(config(plain))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_disk.d")
	before := volume(cloud, id)

	assert.Contains(t, w.Write(config(tagged)).ApplyFails(), "needs a storage pool that suits the disk offering")
	cloud.Check(volume(cloud, id), attributes{"diskofferingid": plain, "virtualmachineid": vm})

	t.Log("once its pool has the tag, the disk needs no migration")
	tagPool(cloud, before.Text("storageid"), name)
	w.Apply()
	cloud.Check(volume(cloud, id), attributes{
		"diskofferingid": tagged, "size": gibibytes(6), "virtualmachineid": vm, "storageid": before.Text("storageid"),
	})
	assert.Contains(t, w.Write(config(makeOffering(cloud, api.Params{"disksize": "6"}))).Fails("plan"),
		"lacks the storage tags "+name)

	t.Log("a detached disk does not stay on a pool that has only one of the new tags")
	fast := makeOffering(cloud, api.Params{"tags": name + ",fast", "disksize": "7"})
	w.Write(disk(cloud, "d", name, "disk_offering = %q\nattach = false", fast))
	assert.Contains(t, w.ApplyFails(), "none that it can move to has all the tags")
	cloud.Check(volume(cloud, id), attributes{"diskofferingid": tagged, "virtualmachineid": vm})

	t.Log("it migrates to the pool that has them all")
	for _, pool := range cloud.List("listStoragePools", "storagepool", nil) {
		if pool.ID() != before.Text("storageid") {
			tagPool(cloud, pool.ID(), name+",fast")
		}
	}
	w.Apply()
	cloud.Check(volume(cloud, id), attributes{"diskofferingid": fast, "size": gibibytes(7)})
	assert.NotEqual(t, before.Text("storageid"), volume(cloud, id).Text("storageid"))
}

func TestAccPlainUserMovesADetachedDisk(t *testing.T) {
	admin, tag := acctest.New(t), acctest.Name()
	cloud, _ := admin.Tenant()
	vm := instances(cloud, "", 1)[0]
	plain := makeOffering(admin, nil)
	config := func(offering string) string {
		return disk(cloud, "d", tag, "disk_offering = %q\nattach = false", offering)
	}
	w := cloud.Workdir(disk(cloud, "d", tag, "disk_offering = %q"+attached, plain, vm))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_disk.d")
	before := volume(admin, id).Text("storageid")

	several := makeOffering(admin, api.Params{"tags": tag + ",fast"})
	assert.Contains(t, w.Write(config(several)).Fails("plan"), "only a root admin can see where the disk is")
	local := makeOffering(admin, api.Params{"storagetype": "local"})
	assert.Contains(t, w.Write(config(local)).Fails("plan"), "is for local storage, but the disk is on shared storage")

	t.Log("with one tag the server finds the right pool, even where it reports a failure afterwards")
	for _, pool := range admin.List("listStoragePools", "storagepool", nil) {
		if pool.ID() != before {
			tagPool(admin, pool.ID(), tag)
		}
	}
	single := makeOffering(admin, api.Params{"tags": tag, "disksize": "6"})
	w.Write(config(single)).Apply()
	admin.Check(volume(admin, id), attributes{"diskofferingid": single, "size": gibibytes(6)})
	assert.NotEqual(t, before, volume(admin, id).Text("storageid"))
}

// tagPool adds tags to a storage pool until the test ends.
func tagPool(cloud *acctest.Cloud, id, tags string) {
	old := cloud.One("listStoragePools", "storagepool", api.Params{"id": id}).Text("tags")
	cloud.Do("updateStoragePool", api.Params{"id": id, "tags": strings.TrimPrefix(old+","+tags, ",")})
	cloud.Later("updateStoragePool", api.Params{"id": id, "tags": old})
}

func TestAccStorageThatRoundsSizesUp(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{VolumeStep: 8})
	vm := instances(cloud, "", 1)[0]
	config := func(size int) string {
		return disk(cloud, "d", "d", "disk_offering = \"Custom\"\nsize = %d"+attached, size, vm) +
			disk(cloud, "later", "later", "disk_offering = \"Custom\"\nsize = 10") + fmt.Sprintf(`
resource "cloudstack_attach_volume" "a" {
  volume_id          = cloudstack_disk.later.id
  virtual_machine_id = %q
}`, vm)
	}
	w := cloud.Workdir(config(10))
	w.Apply()
	id := w.ID("cloudstack_disk.d")
	w.Check("cloudstack_disk.d", attributes{"size": "10", "allocated_size": "16"})
	w.CheckImport(map[string]string{"cloudstack_disk.d": id})

	cloud.Sim.ResetRequests()
	w.Write(config(12)).Must("apply", "-auto-approve")
	assert.Empty(t, cloud.Writes(), "the storage has that size already")
	w.Write(config(17)).Apply()
	w.Check("cloudstack_disk.d", attributes{"size": "17", "allocated_size": "24"})
	w.Check("cloudstack_disk.later", attributes{"size": "10", "allocated_size": "16"})

	cloud.Do("resizeVolume", api.Params{"id": id, "size": "32"})
	assert.Contains(t, w.Must("plan"), "To keep the data, set size = 32")
	w.Destroy()
}

func TestAccInterruptedResizeLeavesTheDiskAttached(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: 300 * time.Millisecond})
	vm := instances(cloud, "", 1)[0]
	config := func(size int) string {
		return disk(cloud, "d", "d", "disk_offering = \"Custom\"\nsize = %d\nreattach_on_change = true"+attached, size,
			vm)
	}
	w := cloud.Workdir(config(1))
	w.Must("apply", "-auto-approve")
	for i, command := range []string{"detachVolume", "resizeVolume"} {
		w.Write(config(2 + i)).Interrupt(command)
		cloud.Check(volume(cloud, w.ID("cloudstack_disk.d")),
			attributes{"virtualmachineid": vm, "deviceid": "1", "size": gibibytes(2 + i)})
	}
}

func TestAccPlanTellsOfADetach(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	vms := instances(cloud, "", 2)
	changes := map[string][2]string{ // The arguments after the change, and the reason in the warning.
		"off":     {"size = 1\nattach = false", "attach becomes false"},
		"moved":   {"size = 1" + fmt.Sprintf(attached, vms[1]), "virtual_machine_id changes"},
		"device":  {"size = 1\ndevice_id = 7" + fmt.Sprintf(attached, vms[0]), "device_id changes"},
		"offline": {"size = 2\nreattach_on_change = true" + fmt.Sprintf(attached, vms[0]), "size changes and reattach"},
		"online":  {"size = 2" + fmt.Sprintf(attached, vms[0]), ""},
	}
	var before, after strings.Builder
	for name, change := range changes {
		before.WriteString(disk(cloud, name, name, "disk_offering = \"Custom\"\nsize = 1"+attached, vms[0]))
		after.WriteString(disk(cloud, name, name, "disk_offering = \"Custom\"\n%s", change[0]))
	}
	for i, config := range []*strings.Builder{&before, &after} {
		config.WriteString(disk(cloud, "linked", "linked", "disk_offering = \"Custom\"\nsize = 1"))
		fmt.Fprintf(config, `
resource "cloudstack_attach_volume" "linked" {
  volume_id          = cloudstack_disk.linked.id
  virtual_machine_id = %q
}`, vms[i])
	}
	w := cloud.Workdir(before.String())
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "will be detached")
	output := w.Write(after.String()).Must("plan")
	for name, change := range changes {
		assert.Equal(t, change[1] != "", strings.Contains(output, fmt.Sprintf("disk %q will be detached", name)), name)
		assert.Contains(t, output, change[1])
	}
	assert.Contains(t, output, "from the instance "+vms[0])
	assert.Contains(t, output, "The volume "+w.ID("cloudstack_disk.linked")+" will be detached")
}
