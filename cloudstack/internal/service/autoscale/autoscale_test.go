package autoscale_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const sources = `
data "cloudstack_condition" "d" { id = cloudstack_condition.busy.id }
data "cloudstack_autoscale_policy" "d" { name = cloudstack_autoscale_policy.up.name }
data "cloudstack_autoscale_vm_profile" "d" { id = cloudstack_autoscale_vm_profile.p.id }
data "cloudstack_autoscale_vm_group" "d" { name = cloudstack_autoscale_vm_group.g.name }`

func TestAccLifeInProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	s := newSite(t, cloud, project.ID())
	s.Apply()
	id := s.ID(groupAddress)
	s.Check(groupAddress, attributes{"name": id, "interval": "30", "state": "enable", "project_id": project.ID()})

	t.Log("every part changes in place, and the duration goes below the old interval")
	changed := []string{
		"= 1000", "= 2000", "= 3600", "= 10", "Small Instance", "Medium Instance",
		"members          = 2", "members = 3",
		"# up", "name = \"grow\"\nquiet_time = 0", "# more", sources,
		"# busy", fmt.Sprintf("project_id = %q\naccount_name = \"unused\"\ndomain_id = %q",
			project.ID(), project.Text("domainid")),
		"# profile", `destroy_vm_grace_period = "1s"
		user_data = "#cloud-config\n"
		user_data_details = { Model = "small", port = "8000" }
		counter_param_list = { snmpport = "161" }
		other_deploy_params = { rootdisksize = "3" }`,
		"# group", "name = \"web\"\ninterval = 2",
	}
	assert.Contains(t, s.edit(changed...).Apply(), "0 added, 4 changed, 0 destroyed")
	cloud.Check(s.group(), attributes{
		"id": id, "name": "web", "interval": "2", "maxmembers": "3", "scaleuppolicies.0.duration": "10",
		"scaleuppolicies.0.quiettime": "0", "scaleuppolicies.0.conditions.0.threshold": "2000",
	})
	cloud.Check(s.profile(), attributes{
		"expungevmgraceperiod": "1", "counterparam.snmpport": "161", "otherdeployparams.rootdisksize": "3",
		"userdata":          base64.StdEncoding.EncodeToString([]byte("#cloud-config\n")),
		"serviceofferingid": cloud.Named("listServiceOfferings", "serviceoffering", "Medium Instance").ID(),
	})
	s.Check("data.cloudstack_condition.d", attributes{"threshold": "2000", "relational_operator": "GT"})
	s.Check("data.cloudstack_autoscale_policy.d", attributes{"duration": "10", "condition_ids.#": "1"})
	s.Check("data.cloudstack_autoscale_vm_profile.d", attributes{"user_data_details.Model": "small"})
	s.Check("data.cloudstack_autoscale_vm_group.d", attributes{"id": id, "max_members": "3"})

	t.Log("the group's member is neither drift of the rule, nor in the way of an import")
	member := s.awaitMembers(1)[0]
	s.CheckImport(map[string]string{
		groupAddress: project.Text("name") + "/web", profileAddress: s.ID(profileAddress),
		"cloudstack_autoscale_policy.up": "grow", "cloudstack_condition.busy": s.ID("cloudstack_condition.busy"),
		"cloudstack_loadbalancer_rule.g": "tfacc-rule",
	})
	assert.Contains(t, s.Fails("destroy", "-auto-approve"), "because it has 1 instance. Apply cleanup = true")
	cloud.Check(s.group(), attributes{"state": "ENABLED"})

	t.Log("settings are removed, and a disabled group stays disabled while its parts change")
	s.edit("# group", "cleanup = true\nstate = \"Disabled\"", "# profile", "other_deploy_params = {}",
		"# rule", "member_ids = []\ndescription = \"new\"").Apply()
	cloud.Check(s.group(), attributes{"state": "DISABLED", "availablevirtualmachinecount": "1"})
	cloud.Check(s.profile(),
		attributes{"userdata": "", "userdatadetails": "", "counterparam.%": "0", "otherdeployparams.%": "0"})
	s.Destroy()
	assert.Empty(t, cloud.List("listVirtualMachines", "virtualmachine",
		api.Params{"id": member.ID(), "projectid": project.ID()}))
}

func TestAccAdminArguments(t *testing.T) {
	const config = `
resource "cloudstack_counter" "c" {
  name             = %[1]q
  source           = "cpu"
  value            = "vm.cpu.average.percentage"
  counter_provider = "virtualrouter"
}
resource "cloudstack_condition" "c" {
  counter_id          = cloudstack_counter.c.id
  relational_operator = "GE"
  threshold           = 50
  account_name        = %[2]q
  domain_id           = %[3]q
}
resource "cloudstack_user_data" "u" {
  name      = %[1]q
  userdata  = "#cloud-config\n"
  account   = %[2]q
  domain_id = %[3]q
}
resource "cloudstack_autoscale_vm_profile" "p" {
  zone             = "Sandbox-simulator"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  user_data_id     = cloudstack_user_data.u.id
  account_name     = %[2]q
  domain_id        = %[3]q
  %[4]s
}`
	cloud, name := acctest.New(t), acctest.Name()
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	w := cloud.Workdir(config, name, account.Text("name"), domain.ID(), "display = false\nmetadata = { a = 1, b = 2 }")
	w.Apply()
	byID := api.Params{"id": w.ID(profileAddress), "listall": "true"}
	assert.Empty(t, cloud.List("listAutoScaleVmProfiles", "autoscalevmprofile", byID))
	w.CheckImport(map[string]string{
		"cloudstack_counter.c": name, "cloudstack_condition.c": w.ID("cloudstack_condition.c"),
		profileAddress: w.ID(profileAddress),
	})

	w.Write(config, name, account.Text("name"), domain.ID(), "display = true\nmetadata = { b = 3 }").Apply()
	cloud.Check(cloud.One("listAutoScaleVmProfiles", "autoscalevmprofile", byID),
		attributes{"account": account.Text("name"), "userdataname": name})
	cloud.Check(cloud.One("listResourceDetails", "resourcedetail",
		api.Params{"resourceid": byID["id"], "resourcetype": "AutoScaleVmProfile"}),
		attributes{"key": "b", "value": "3"})
	w.Destroy()
}

func TestAccGroupIsEnabledAgain(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.20"})
	s, idle := newSite(t, cloud, ""), []string{"# group", "interval = 3600"}
	s.edit(idle...).Must("apply", "-auto-approve")

	t.Log("after a change that fails, with the interval that was shortened for it")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "updateAutoScalePolicy"})
	assert.Contains(t, s.edit("= 3600", "= 1800").ApplyFails(), "goes from 3600 seconds to at most 1800")
	cloud.Check(s.group(), attributes{"state": "ENABLED", "interval": "3600", "scaleuppolicies.0.duration": "3600"})

	t.Log("by the next apply, if enabling it fails")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "enableAutoScaleVmGroup"})
	assert.Contains(t, s.edit(append(idle, "= 1000", "= 90")...).ApplyFails(), "may still be disabled")
	s.Must("apply", "-auto-approve")
	cloud.Check(s.group(), attributes{"state": "ENABLED"})

	t.Log("after a new size, which this release takes only from a disabled group")
	cloud.Sim.ResetRequests()
	s.edit(append(idle, "= 1000", "= 90", "members          = 2", "members = 5")...).Must("apply", "-auto-approve")
	assert.Equal(t, []string{"disableAutoScaleVmGroup", "updateAutoScaleVmGroup", "enableAutoScaleVmGroup"},
		cloud.Writes())

	t.Log("after a delete that fails")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteAutoScaleVmGroup"})
	s.Fails("destroy", "-auto-approve")
	cloud.Check(s.group(), attributes{"state": "ENABLED", "maxmembers": "5"})

	output := s.edit("# group", "interval = 4000", "policy.down.id", "policy.up.id").Fails("plan")
	assert.Contains(t, output, "Set interval to at most 3600")
	assert.Contains(t, output, "whose action is not SCALEDOWN")
	assert.Contains(t, s.edit(idle...).Fails("apply", "-auto-approve", "-replace=cloudstack_condition.idle"),
		"It is still used by the autoscale policy "+s.ID("cloudstack_autoscale_policy.down"))
}

func TestAccGroupOnGPUs(t *testing.T) {
	cloud, name := acctest.New(t).NeedGPUs(), acctest.Name()
	if len(cloud.List("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"})) == 0 {
		t.Skip("the test needs the simulator hypervisor's GPUs")
	}
	s := newSite(t, cloud, "")
	size := func(least, most int) *site {
		return s.edit(`"Small Instance"`, "cloudstack_service_offering.gpu.id",
			"min_members          = 1", fmt.Sprint("min_members = ", least),
			"max_members          = 2", fmt.Sprint("max_members = ", most),
			"# group", fmt.Sprintf("name = %q\ninterval = 1\ncleanup = true", name),
			"# profile", `destroy_vm_grace_period = "2s"`, "# more", fmt.Sprintf(`
data "cloudstack_vgpu_profile" "small" { name = "sim-2q" }
resource "cloudstack_service_offering" "gpu" {
  name       = %q
  cpu_number = 1
  cpu_speed  = 500
  memory     = 256
  gpu { vgpu_profile_id = data.cloudstack_vgpu_profile.small.id }
}`, name))
	}
	assert.Contains(t, size(1, 100).Must("plan"), `The plan asks for 100 GPUs of profile "sim-2q"`)
	assert.NotContains(t, size(2, 2).Must("apply", "-auto-approve"), "The plan asks for")
	for _, member := range s.awaitMembers(2) {
		cloud.Check(member, attributes{"vgpuprofilename": "sim-2q", "state": "Running"})
	}
	assert.Contains(t, size(2, 100).Must("plan"), `The plan asks for 98 GPUs of profile "sim-2q"`)

	t.Log("a destroy waits for the instance that the group is draining")
	size(1, 1).Must("apply", "-auto-approve")
	s.await("a member to leave", func() bool { return len(s.members()) == 1 })
	assert.Contains(t, s.Must("destroy", "-auto-approve"), "destroys 1 instance")
	assert.Empty(t, cloud.List("listVirtualMachines", "virtualmachine", api.Params{"networkid": s.network}))
}

func TestAccProfileFollowsAReplacedOffering(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	offer := func() string {
		return cloud.Make("createServiceOffering", "serviceoffering",
			api.Params{"name": "model", "cpunumber": "1", "cpuspeed": "500", "memory": "256"}).ID()
	}
	old := offer()
	s := newSite(t, cloud, "").edit("Small Instance", "model")
	s.Must("apply", "-auto-approve")
	cloud.Do("deleteServiceOffering", api.Params{"id": old})
	replacement := offer()
	cloud.Sim.ResetRequests()
	s.Must("apply", "-auto-approve")
	assert.Equal(t, []string{"updateAutoScaleVmProfile"}, cloud.Writes())
	cloud.Check(s.profile(), attributes{"serviceofferingid": replacement})

	output := s.edit("Small Instance", "model", "# profile", `other_deploy_params = { keypairs = "lost" }`).ApplyFails()
	assert.Contains(t, output, `keypairs: found no key pair`)
}

func TestAccRefusals(t *testing.T) {
	cloud, project := acctest.Simulated(t, simulator.Options{}).Tenant()
	s := newSite(t, cloud, project.ID())
	output := s.edit("min_members          = 1", "min_members = 3", "# group", `name = "my group"`).Fails("validate")
	output += s.edit("# profile", `
		destroy_vm_grace_period = "1.5s"
		user_data_details = { a = "x,y" }
		other_deploy_params = { securitygroupids = "a", size = "1", keypairs = "a, b", disksize = "5" }`).
		Fails("validate")
	for _, cause := range []string{
		"more than the 2 of max_members", "only the letters a to z", "whole number of seconds", "the character ','",
		"never given to an instance", "not a setting that CloudStack knows", "has a space around",
		"without a data disk",
	} {
		assert.Contains(t, output, cause)
	}
	output = s.edit("# profile", "display = false\nmetadata = { a = 1 }", "# busy", `account_name = "a"`).Fails("plan")
	for _, cause := range []string{"works only for a root admin", "written only by a root admin", "Set domain_id"} {
		assert.Contains(t, output, cause)
	}
}
