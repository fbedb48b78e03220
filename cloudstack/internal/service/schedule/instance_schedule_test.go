package schedule_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const site = `
resource "cloudstack_instance" "vm" {
  name             = %q
  service_offering = "Small Instance"
  template         = %q
  network_id       = %q
  zone             = %q
  expunge          = true
}
`

func schedule(key, action, cron, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_instance_schedule" %q {
  virtual_machine_id = cloudstack_instance.vm.id
  action             = %q
  schedule           = %q
  %s
}
`, key, action, cron, more)
}

func TestAccInstanceSchedule(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	user, project := admin.Tenant()
	network := user.Network(api.Params{
		"networkofferingid": admin.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		"gateway":           "", "netmask": "", "projectid": project.ID(),
	})
	instance := fmt.Sprintf(site, name, acctest.BuiltInTemplate, network.ID(), user.Zone().ID())
	const berlin, utc = "timezone = \"Europe/Berlin\"\n", "timezone = \"UTC\"\n"
	const end = "end_date = \"2091-01-31 08:00:00\"\n"

	w := user.Workdir(instance + schedule("a", "stop", "0 25 * * *", utc) +
		schedule("b", "stop", "0 20 * * *", `timezone = "Berlin"`))
	output := w.Fails("plan")
	assert.Contains(t, output, "schedule is not a cron expression")
	assert.Contains(t, output, "timezone must be the name of a time zone")

	w.Write(instance + schedule("night", "Stop", "0 20  * * mon-fri", berlin) +
		schedule("later", "start", "0 7 * * *", berlin+end+`start_date = "2090-01-31 08:00:00"`)).Apply()
	vm, later := w.ID("cloudstack_instance.vm"), w.ID("cloudstack_instance_schedule.later")
	row := func(id string) acctest.Row {
		return user.One("listVMSchedule", "vmschedule", api.Params{"virtualmachineid": vm, "id": id})
	}
	user.Check(row(w.ID("cloudstack_instance_schedule.night")),
		attributes{"action": "STOP", "schedule": "0 20 * * MON-FRI", "timezone": "Europe/Berlin", "enabled": "true"})
	w.CheckImport(map[string]string{
		"cloudstack_instance_schedule.night": project.Text("name") + "/" + name + "/stop",
		"cloudstack_instance_schedule.later": vm + "/" + later,
	})

	t.Log("an instance that was stopped is no drift, and the dates follow the time zone")
	user.Do("stopVirtualMachine", api.Params{"id": vm})
	w.Write(instance + schedule("night", "stop", "0 21 * * *", berlin+"enabled = false\ndescription = \"Night\"") +
		schedule("later", "start", "0 7 * * *", utc+end))
	assert.Contains(t, w.Apply(), "0 added, 2 changed, 0 destroyed")
	w.Check("cloudstack_instance.vm", attributes{"power_state": "stopped"})
	user.Check(row(w.ID("cloudstack_instance_schedule.night")),
		attributes{"schedule": "0 21 * * *", "enabled": "false", "description": "Night"})
	assert.Contains(t, row(later).Text("enddate"), "2091-01-31")
	assert.NotContains(t, row(later).Text("startdate"), "2090")

	user.Do("deleteVMSchedule", api.Params{"virtualmachineid": vm, "id": w.ID("cloudstack_instance_schedule.night")})
	w.Write(instance + schedule("night", "stop", "0 21 * * *", berlin) + schedule("later", "start", "0 7 * * *", utc))
	assert.Equal(t, acctest.Changes{
		"cloudstack_instance_schedule.night": "create", "cloudstack_instance_schedule.later": "replace",
	}, w.Plan())

	admin.Do("destroyVirtualMachine", api.Params{"id": vm, "expunge": "true"})
	w.Destroy()
}
