package backup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

// instanceOn makes a stopped instance on a network without a router, in the project with this ID if there is one.
func instanceOn(admin, user *acctest.Cloud, projectID string) acctest.Row {
	return user.Instance(user.Network(api.Params{
		"networkofferingid": admin.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		"gateway":           "", "netmask": "", "projectid": projectID,
	}), nil)
}

func offering(name, externalID, zone, more string) string {
	return fmt.Sprintf("resource \"cloudstack_backup_offering\" \"o\" {\nname = %q\nexternal_id = %q\nzone "+
		"= %q\n%s\n}\n",
		name, externalID, zone, more)
}

func backup(instanceID, offering, more string) string {
	return fmt.Sprintf("resource \"cloudstack_instance_backup\" \"b\" {\nvirtual_machine_id = %q\n"+
		"backup_offering = %q\n%s\n}\n", instanceID, offering, more)
}

func schedule(intervalType, time, more string) string {
	return fmt.Sprintf("schedule {\ninterval_type = %q\nschedule = %q\ntimezone = \"UTC\"\n%s\n}\n",
		intervalType, time, more)
}

func schedulesOf(cloud *acctest.Cloud, vm acctest.Row) (found []string) {
	filters := api.WithoutEmpty(api.Params{"virtualmachineid": vm.ID(), "projectid": vm.Text("projectid")})
	for _, s := range cloud.List("listBackupSchedule", "backupschedule", filters) {
		found = append(found, s.Text("intervaltype")+" "+s.Text("schedule")+" "+s.Text("maxbackups"))
	}
	return found
}

func TestAccBackups(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	zone := admin.Zone()
	if len(admin.ListIfKnown("listBackupProviderOfferings", "backupoffering", api.Params{"zoneid": zone.ID()})) != 2 {
		t.Skip("the test needs the backup framework with its dummy provider")
	}
	user, project := admin.Tenant()
	const source = "data \"cloudstack_backup_offering\" \"o\" { name = cloudstack_backup_offering.o.name }\n"
	catalogue := admin.Workdir(offering(name, "silver-policy", zone.Text("name"),
		fmt.Sprintf("domain_ids = [%q]", project.Text("domainid"))) + source)
	catalogue.Apply()
	catalogue.Check("data.cloudstack_backup_offering.o", attributes{
		"external_id": "silver-policy", "backup_provider": "dummy", "domain_ids.0": project.Text("domainid"),
	})
	catalogue.CheckImport(map[string]string{"cloudstack_backup_offering.o": name})
	catalogue.Write(offering(name, "silver-policy", zone.ID(), `description = "Nightly"`))
	assert.Contains(t, catalogue.Apply(), "0 added, 1 changed, 0 destroyed")

	vm := instanceOn(admin, user, project.ID())
	w := user.Workdir(backup(vm.ID(), name, schedule("daily", "30:02", "max_backups = 3")+schedule("HOURLY", "5", "")))
	w.Apply()
	assert.ElementsMatch(t, []string{"DAILY 30:02 3", "HOURLY 5 0"}, schedulesOf(user, vm))
	w.CheckImport(map[string]string{"cloudstack_instance_backup.b": project.Text("name") + "/" + vm.Text("name")})
	w.Write(backup(vm.ID(), name, schedule("daily", "30:03", "")+schedule("WEEKLY", "00:04:1", "max_backups = 2")))
	assert.Contains(t, w.Apply(), "0 added, 1 changed, 0 destroyed")
	assert.ElementsMatch(t, []string{"DAILY 30:03 0", "WEEKLY 00:04:1 2"}, schedulesOf(user, vm))

	t.Log("backups stay unless force_destroy is set")
	backups := api.Params{"virtualmachineid": vm.ID(), "projectid": project.ID()}
	user.Do("createBackup", api.Params{"virtualmachineid": vm.ID()})
	w.Destroy()
	assert.Len(t, user.List("listBackups", "backup", backups), 1)
	assert.Empty(t, schedulesOf(user, vm))
	assert.Contains(t, catalogue.Fails("destroy", "-auto-approve"), "to keep those backups")
	w.Write(backup(vm.ID(), name, "force_destroy = true")).Must("apply", "-auto-approve")
	w.Destroy()
	assert.Empty(t, user.List("listBackups", "backup", backups))
	catalogue.Destroy()
}

func TestAccBackupsThatTheProviderWouldDelete(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.20"})
	cloud.Do("updateConfiguration", api.Params{"name": "backup.framework.provider.plugin", "value": "veeam"})
	vm, zone := instanceOn(cloud, cloud, ""), cloud.Zone().ID()
	for _, name := range []string{"gold", "silver"} {
		cloud.Do("importBackupOffering", api.Params{
			"name": name, "description": name, "externalid": name + "-policy", "zoneid": zone,
			"allowuserdrivenbackups": "true",
		})
	}
	daily, weekly := schedule("DAILY", "30:02", ""), schedule("WEEKLY", "00:04:1", "")
	w := cloud.Workdir(offering("o", "bronze-policy", zone, "") +
		backup(vm.ID(), "gold", daily+schedule("daily", "02:30", "max_backups = 1")))
	output := w.Fails("plan")
	for _, want := range []string{
		`The provider has: "gold-policy"`, "two schedule blocks have the interval_type DAILY", `"30" as its hour`,
		"max_backups or quiesce in a schedule block needs CloudStack 4.21",
	} {
		assert.Contains(t, output, want)
	}
	w.Write(backup(vm.ID(), "gold", daily+weekly)).Must("apply", "-auto-approve")

	t.Log("a move that fails is undone")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "assignVirtualMachineToBackupOffering"})
	w.Write(backup(vm.ID(), "silver", daily)).ApplyFails()
	row := func() acctest.Row { return cloud.One("listVirtualMachines", "virtualmachine", nil) }
	cloud.Check(row(), attributes{"backupofferingname": "gold"})
	assert.Len(t, schedulesOf(cloud, vm), 2)
	w.Apply()
	cloud.Check(row(), attributes{"backupofferingname": "silver"})
	assert.Equal(t, []string{"DAILY 30:02 0"}, schedulesOf(cloud, vm))

	cloud.Do("createBackup", api.Params{"virtualmachineid": vm.ID()})
	const refusal = `it has backups (1) and the backup provider "veeam" would delete them`
	assert.Contains(t, w.Write(backup(vm.ID(), "gold", daily)).ApplyFails(), refusal)
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), refusal)
	assert.Len(t, cloud.List("listBackups", "backup", nil), 1)
}

func TestAccProjectWithBackupsIsKept(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(`resource "cloudstack_project" "p" { name = "p" }` + "\n" +
		offering("gold", "gold-policy", cloud.Zone().ID(), ""))
	w.Must("apply", "-auto-approve")
	vm := api.Params{"virtualmachineid": instanceOn(cloud, cloud, w.ID("cloudstack_project.p")).ID()}
	cloud.Do("assignVirtualMachineToBackupOffering",
		vm.With(api.Params{"backupofferingid": w.ID("cloudstack_backup_offering.o")}))
	cloud.Do("createBackup", vm.With(api.Params{"name": "monday"}))
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), `backup "monday"`)
}

// Before 4.20 an instance has one schedule, and the server's list of it is an object.
func TestAccBackupOnTheOldestRelease(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18"})
	vm := instanceOn(cloud, cloud, "").ID()
	gold := offering("gold", "gold-policy", cloud.Zone().ID(), "")
	on := func(schedules string) string {
		return gold + backup(vm, "${cloudstack_backup_offering.o.id}", schedules)
	}
	w := cloud.Workdir(on(schedule("DAILY", "30:02", "")))
	w.Must("apply", "-auto-approve")
	w.Write(on(schedule("HOURLY", "5", ""))).Apply()
	cloud.Check(cloud.Make("listBackupSchedule", "backupschedule", api.Params{"virtualmachineid": vm}),
		attributes{"intervaltype": "HOURLY", "schedule": "5"})
	w.Destroy()
}
