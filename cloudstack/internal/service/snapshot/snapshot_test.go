package snapshot_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

// runningInstance makes an instance on a network without a router, in the project with this ID if there is one.
func runningInstance(admin, user *acctest.Cloud, projectID string) acctest.Row {
	network := user.Network(api.Params{
		"networkofferingid": admin.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		"gateway":           "", "netmask": "", "projectid": projectID,
	})
	return user.Instance(network, api.Params{"startvm": "true"})
}

const protectedDisk = `
variable "size" { default = 5 }
variable "keep" { default = 2 }

locals {
  instance = %q
  zone     = %q
  root     = %q
  custom   = %q
}

resource "cloudstack_disk" "data" {
  name               = "data"
  disk_offering      = "Small"
  size               = var.size
  zone               = local.zone
  attach             = true
  virtual_machine_id = local.instance
}

resource "cloudstack_snapshot" "data" {
  name      = "data"
  volume_id = cloudstack_disk.data.id
  tags      = { kind = "data" }
}

resource "cloudstack_snapshot" "root" { volume_id = local.root }

resource "cloudstack_snapshot_policy" "daily" {
  volume_id     = cloudstack_disk.data.id
  interval_type = "daily"
  schedule      = "${var.keep}:02"
  timezone      = "Europe/Berlin"
  max_snaps     = var.keep
  zone_ids      = var.keep == 2 ? [] : [local.zone]
  tags          = { kind = "nightly" }
}

resource "cloudstack_disk" "restored" {
  name          = "restored"
  snapshot_id   = cloudstack_snapshot.data.id
  disk_offering = "Custom"
  size          = 7
  zone          = local.zone
}

resource "cloudstack_volume" "plain" {
  name        = "plain"
  snapshot_id = cloudstack_snapshot.data.id
  zone_id     = local.zone
}

resource "cloudstack_volume" "system" {
  name             = "system"
  snapshot_id      = cloudstack_snapshot.root.id
  disk_offering_id = local.custom
  zone_id          = local.zone
}
`

const instanceSnapshot = `
resource "cloudstack_instance_snapshot" "before" {
  name               = "before"
  description        = "Before the upgrade"
  virtual_machine_id = local.instance
  with_memory        = true
  tags               = { kind = "way back" }
  depends_on         = [cloudstack_snapshot_policy.daily]
}

data "cloudstack_instance_snapshot" "current" {
  project            = cloudstack_instance_snapshot.before.project_id
  virtual_machine_id = local.instance
  current            = true
}

data "cloudstack_snapshot" "newest" {
  project     = cloudstack_snapshot.data.project_id
  volume_name = "data"
  tags        = { kind = "data" }
  most_recent = true
}
`

func TestAccSnapshotsInAProject(t *testing.T) {
	admin := acctest.New(t)
	user, project := admin.Tenant()
	vm, inProject := runningInstance(admin, user, project.ID()), api.Params{"projectid": project.ID()}
	root := user.One("listVolumes", "volume", inProject.With(api.Params{"virtualmachineid": vm.ID()}))
	config := fmt.Sprintf(protectedDisk, vm.ID(), user.Zone().ID(), root.ID(),
		user.Named("listDiskOfferings", "diskoffering", "Custom").ID())
	w := user.Workdir(config + instanceSnapshot)
	w.Apply()
	snapshot, policy := w.ID("cloudstack_snapshot.data"), w.ID("cloudstack_snapshot_policy.daily")
	w.Check("cloudstack_snapshot.data", attributes{"state": "BackedUp", "project_id": project.ID()})
	w.Check("cloudstack_disk.restored", attributes{
		"size": "7", "disk_offering_name": "Custom", "project_id": project.ID(),
	})
	w.Check("cloudstack_volume.plain", attributes{"size": "5", "allocated_size": "5"})
	w.Check("cloudstack_volume.system", attributes{"size": "2"})
	w.Check("data.cloudstack_snapshot.newest", attributes{"id": snapshot, "interval_type": "MANUAL"})
	w.Check("data.cloudstack_instance_snapshot.current", attributes{"name": "before", "with_memory": "true"})
	within := project.Text("name") + "/"
	w.CheckImport(map[string]string{
		"cloudstack_snapshot.data": within + "data", "cloudstack_snapshot_policy.daily": within + "data/daily",
		"cloudstack_instance_snapshot.before": within + vm.Text("name") + "/before",
		"cloudstack_disk.restored":            within + "restored", "cloudstack_volume.plain": within + "plain",
	})

	t.Log("a policy changes in place and keeps its tags, and a refused resize names the instance snapshot")
	assert.Contains(t, w.Fails("apply", "-auto-approve", "-var=size=6"),
		fmt.Sprintf(`has these instance snapshots: "before" (%s)`, w.ID("cloudstack_instance_snapshot.before")))
	assert.Empty(t, w.Write(config+strings.Replace(instanceSnapshot, "with_memory        = true", "", 1)).Plan(),
		"leaving with_memory out must not replace the snapshot")
	w.Write(config).Apply("-var=keep=3")
	user.Check(user.One("listSnapshotPolicies", "snapshotpolicy", inProject.With(api.Params{"id": policy})),
		attributes{"maxsnaps": "3", "schedule": "3:02", "intervaltype": "1", "tags.0.value": "nightly"})

	t.Log("restored disks outlive a snapshot that is replaced, and one that is lost")
	assert.Equal(t, acctest.Changes{"cloudstack_snapshot.data": "replace"},
		w.Plan("-var=keep=3", "-replace=cloudstack_snapshot.data"))
	user.Do("deleteSnapshot", api.Params{"id": snapshot})
	output := w.Apply("-var=keep=3")
	assert.Contains(t, output, "1 added, 0 changed, 0 destroyed")
	assert.Contains(t, output, "It keeps its data")

	t.Log("a snapshot outlives a lost volume")
	user.Do("detachVolume", api.Params{"id": w.ID("cloudstack_disk.data")})
	user.Do("deleteVolume", api.Params{"id": w.ID("cloudstack_disk.data")})
	assert.Equal(t, acctest.Changes{"cloudstack_disk.data": "create", "cloudstack_snapshot_policy.daily": "create"},
		w.Plan())
	w.Destroy()
	assert.Empty(t, user.List("listSnapshots", "snapshot", inProject))
}

const rebuiltInstance = `
variable "build" { default = 1 }
variable "second" { default = 0 }

locals {
  zone = %q
}

resource "terraform_data" "build" { input = var.build }

resource "cloudstack_instance" "builder" {
  name             = "builder-${var.build}"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  network_id       = %q
  zone             = local.zone
  lifecycle { replace_triggered_by = [terraform_data.build] }
}

resource "cloudstack_snapshot" "root" {
  name      = cloudstack_instance.builder.name
  volume_id = cloudstack_instance.builder.root_volume_id
  tags      = { build = var.build }
}

resource "cloudstack_snapshot" "other" { volume_id = cloudstack_instance.builder.root_volume_id }

resource "terraform_data" "chosen" {
  input = [cloudstack_snapshot.root.id, cloudstack_snapshot.other.id][var.second]
}

resource "cloudstack_disk" "restored" {
  name          = "restored-${var.second}"
  snapshot_id   = terraform_data.chosen.output
  disk_offering = "Custom"
  zone          = local.zone
  depends_on    = [cloudstack_instance.builder]
}
`

func TestAccCopiesOutliveAReplacedOrigin(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(fmt.Sprintf(rebuiltInstance, cloud.Zone().ID(), cloud.Network(nil).ID()))
	w.Must("apply", "-auto-approve")
	snapshot, disk := w.ID("cloudstack_snapshot.root"), w.ID("cloudstack_disk.restored")

	t.Log("the snapshots stay while their instance is replaced, and while the old one waits to be expunged")
	assert.Contains(t, w.Apply("-var=build=2"), "The new volume_id is not used")
	w.Check("cloudstack_snapshot.root", attributes{"id": snapshot, "name": "builder-1", "tags.build": "2"})

	t.Log("another snapshot, known or not, replaces a disk only with -replace")
	w.Apply("-var=build=2", "-var=second=1")
	w.Check("cloudstack_disk.restored", attributes{"id": disk, "name": "restored-1", "snapshot_id": snapshot})
	w.Must("apply", "-auto-approve", "-var=build=2", "-var=second=1", "-replace=cloudstack_disk.restored")
	w.Check("cloudstack_disk.restored", attributes{"snapshot_id": w.ID("cloudstack_snapshot.other")})
	assert.NotEqual(t, disk, w.ID("cloudstack_disk.restored"))
}

func policy(key, volumeID, intervalType, schedule, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_snapshot_policy" %q {
  volume_id     = %q
  interval_type = %q
  schedule      = %q
  timezone      = "UTC"
  max_snaps     = 2
  %s
}
`, key, volumeID, intervalType, schedule, more)
}

func TestAccPolicyRefusals(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	root := cloud.One("listVolumes", "volume",
		api.Params{"virtualmachineid": runningInstance(cloud, cloud, "").ID()}).ID()
	unused := cloud.Make("createVolume", "volume", api.Params{
		"zoneid": cloud.Zone().ID(), "diskofferingid": cloud.Named("listDiskOfferings", "diskoffering", "Small").ID(),
	}).ID()
	w := cloud.Workdir(policy("a", root, "DAILY", "02:30", "") + `resource "cloudstack_snapshot" "s" {}`)
	output := w.Fails("plan")
	assert.Contains(t, output, `has "30" as its hour`)
	assert.Contains(t, output, "volume_id is missing")

	const customID = "11111111-2222-4333-8444-555555555555"
	twins := policy("a", root, "DAILY", "30:02", "") + policy("b", root, "daily", "30:03", "")
	output = w.Write(twins + policy("c", unused, "HOURLY", "5", "") +
		policy("d", root, "HOURLY", "5", fmt.Sprintf("custom_id = %q", customID))).ApplyFails()
	assert.Equal(t, 1, strings.Count(output, "which a second one would overwrite"), output)
	assert.Contains(t, output, "The volume has no storage until it is attached")
	assert.Equal(t, customID, w.ID("cloudstack_snapshot_policy.d"))
	assert.Len(t, cloud.List("listSnapshotPolicies", "snapshotpolicy", nil), 2)
	assert.Contains(t, w.Write(twins).Must("plan"), "The volume has a policy for this interval")
}

// The official provider accepts a schedule whose hour is 30, and the server ignores its custom_id.
func TestAccOfficialPolicyState(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	root := cloud.One("listVolumes", "volume",
		api.Params{"virtualmachineid": runningInstance(cloud, cloud, "").ID()}).ID()
	id := cloud.Make("createSnapshotPolicy", "snapshotpolicy", api.Params{
		"volumeid": root, "intervaltype": "DAILY", "schedule": "02:30", "timezone": "UTC", "maxsnaps": "2",
	}).ID()
	w := cloud.Workdir(policy("p", root, "DAILY", "02:30", fmt.Sprintf("zone_ids = [%q]", cloud.Zone().ID())))
	w.WriteFile("terraform.tfstate", fmt.Sprintf(`{"version": 4, "terraform_version": "1.5.0", "resources": [{
		"mode": "managed", "type": "cloudstack_snapshot_policy", "name": "p",
		"provider": "provider[\"localdomain/provider/cloudstack\"]",
		"instances": [{"schema_version": 0, "attributes": {
			"id": %q, "volume_id": %q, "zone_ids": [%q], "custom_id": null, "interval_type": "DAILY",
			"max_snaps": 2, "schedule": "02:30", "timezone": "UTC", "tags": {}}}]}]}`, id, root, cloud.Zone().ID()))
	w.OpensUnchanged()
}

func TestAccGoldenImageGuide(t *testing.T) {
	admin := acctest.New(t)
	user, _ := admin.Account(admin.Domain(), acctest.PlainUser)
	w := user.Workdir(acctest.ReadFile(t, "../../../../website/examples/guides/golden-images/main.tf"))
	w.Env = append(w.Env, "TF_VAR_prefix="+acctest.Name(), "TF_VAR_zone="+user.Zone().Text("name"))
	// A plain user cannot expunge, which the templates and the network need.
	admin.Do("updateConfiguration", api.Params{
		"name": "allow.user.expunge.recover.vm", "value": "true",
		"accountid": user.One("listAccounts", "account", nil).ID(),
	})
	w.Must("apply", "-auto-approve", `-var=images=["v1"]`)
	w.Check("cloudstack_instance.worker[1]", attributes{"template_id": w.ID(`cloudstack_template.image["v1"]`)})

	nightly := user.Make("createSnapshot", "snapshot", api.Params{"volumeid": w.ID("cloudstack_disk.datasets")})
	next := []string{`-var=images=["v1","v2"]`, "-var=restore=" + nightly.ID()}
	assert.Contains(t, w.Must(append([]string{"apply", "-auto-approve"}, next...)...),
		"5 added, 0 changed, 2 destroyed")
	w.Check("cloudstack_instance.worker[0]", attributes{"template_id": w.ID(`cloudstack_template.image["v2"]`)})
	w.Check("cloudstack_disk.restored[0]", attributes{"size": "5", "attach": "true"})

	user.Do("deleteSnapshot", api.Params{"id": nightly.ID()})
	w.NoChanges(next...)
	w.Destroy(next...)
}
