package cloudstack_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const gpuInstanceModule = "../modules/gpu-instance"

// TestAccModuleSuite runs each of the module's own test files on a fresh simulator.
func TestAccModuleSuite(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(gpuInstanceModule, "tests", "*.tftest.hcl"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := filepath.Base(file)
		t.Run(strings.TrimSuffix(name, ".tftest.hcl"), func(t *testing.T) {
			cloud := acctest.Simulated(t, simulator.Options{})
			w := cloud.Workdir("")
			require.NoError(t, os.Remove(filepath.Join(w.Dir, "main.tf")))
			require.NoError(t, os.CopyFS(w.Dir, os.DirFS(gpuInstanceModule)))
			w.Must("get")
			// A filter that matches nothing succeeds too.
			runs := strings.Count(acctest.ReadFile(t, file), "\nrun \"")
			output := w.Must("test", "-filter="+filepath.Join("tests", name))
			assert.Contains(t, output, fmt.Sprintf("Success! %d passed, 0 failed", runs))
			everywhere := api.Params{"listall": "true", "projectid": "-1"}
			assert.Empty(t, cloud.List("listVirtualMachines", "virtualmachine", everywhere))
		})
	}
}

// withModule returns a directory whose configuration finds the module at ./gpu-instance.
func withModule(t *testing.T, cloud *acctest.Cloud, config string) *acctest.Workdir {
	t.Helper()
	w := cloud.Workdir(config)
	require.NoError(t, os.CopyFS(filepath.Join(w.Dir, "gpu-instance"), os.DirFS(gpuInstanceModule)))
	w.Must("get")
	return w
}

func TestAccModuleInstallScenario(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	fleet := strings.Replace(acctest.ReadFile(t, "testdata/install/fleet.tf"), "../../../modules/", "./", 1)
	w := withModule(t, cloud, acctest.ReadFile(t, "testdata/scenarios/gpu-offering/main.tf")+fleet)

	w.Apply()
	w.Check("output", acctest.Attributes{"fleet_gpu.card": "Simulator Graphics Card Basic", "fleet_gpu.count": "1"})
	assert.Len(t, runningWithGPUs(cloud, nil), 2)
	w.Destroy()
}

func runningWithGPUs(cloud *acctest.Cloud, owner api.Params) []acctest.Row {
	filters := owner.With(api.Params{"gpuenabled": "true", "state": "Running"})
	return cloud.List("listVirtualMachines", "virtualmachine", filters)
}

func TestAccModuleRollsOutAnotherGPU(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := withModule(t, cloud, fmt.Sprintf(`
variable "profile" { default = "sim-2q" }
variable "instances" { default = 3 }
variable "allow" { default = true }

module "fleet" {
  source = "./gpu-instance"

  name_prefix           = "node"
  instance_count        = var.instances
  zone                  = "Sandbox-simulator"
  template              = %q
  network_id            = %q
  max_unavailable       = 1
  allow_stop_for_update = var.allow

  new_offering = { cpu_number = 1, memory = 128, gpu = { card = "Simulator Graphics Card Pro", profile = var.profile } }
}`, acctest.BuiltInTemplate, cloud.Network(nil).ID()))
	// The offering does not exist yet, and the check must not wait for it.
	assert.Contains(t, w.Must("plan", "-var=profile=sim-8q", "-var=instances=17"),
		`The plan asks for 17 GPUs of profile "sim-8q", and 16 are free`)
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Fails("plan", "-var=profile=sim-8q", "-var=allow=false"), "allow_stop_for_update is false")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startVirtualMachine", Skip: 1})
	output := w.Fails("apply", "-auto-approve", "-var=profile=sim-8q")
	const before, after = "1 x sim-2q (Simulator Graphics Card Pro)", "1 x sim-8q (Simulator Graphics Card Pro)"
	assert.Contains(t, output, fmt.Sprintf("~ display_text = %q -> %q", before, after))
	assert.Contains(t, output, fmt.Sprintf("its GPUs change. GPUs before: %s. GPUs after: %s.", before, after))
	assert.Equal(t, 2, strings.Count(output, "Error: "), output)
	assert.Contains(t, output, "was left as it is, because the update of instance")
	assert.Len(t, runningWithGPUs(cloud, nil), 3)

	assert.Contains(t, w.Apply("-var=profile=sim-8q"), "0 added, 2 changed, 1 destroyed")
	for _, vm := range runningWithGPUs(cloud, nil) {
		assert.Equal(t, "sim-8q", vm.Text("vgpuprofilename"))
	}
}

// tenantFleet is a plain user's call of the module, with one GPU for each instance.
type tenantFleet struct {
	*acctest.Workdir
	admin *acctest.Cloud
	// owner names the account or project to an admin.
	owner api.Params
}

const tenantFleetConfig = `
variable "instances" { default = 1 }

module "fleet" {
  source = "./gpu-instance"

  name_prefix      = %q
  instance_count   = var.instances
  zone             = %q
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  service_offering = %q
  network_id       = %q
  %s
}`

func newTenantFleet(t *testing.T, admin, user *acctest.Cloud, owner api.Params, arguments string) tenantFleet {
	t.Helper()
	profiles := admin.List("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"})
	if len(profiles) == 0 {
		t.Skip("the test needs the simulator hypervisor's GPUs")
	}
	name, zone := acctest.Name(), admin.Zone()
	offering := admin.Make("createServiceOffering", "serviceoffering", api.Params{
		"name": name, "displaytext": name, "cpunumber": "1", "cpuspeed": "100", "memory": "32",
		"vgpuprofileid": profiles[0].ID(), "gpucount": "1",
	})
	admin.Later("deleteServiceOffering", api.Params{"id": offering.ID()})
	config := fmt.Sprintf(tenantFleetConfig, name, zone.Text("name"), name, admin.Network(owner).ID(), arguments)
	return tenantFleet{withModule(t, user, config), admin, owner}
}

func (f tenantFleet) limitGPUs(limit string) {
	f.admin.Do("updateResourceLimit", f.owner.With(api.Params{"resourcetype": "16", "max": limit}))
}

func TestAccModuleGrowsInAProject(t *testing.T) {
	admin := acctest.New(t).NeedGPUs()
	user, project := admin.Tenant()
	owner := api.Params{"projectid": project.ID()}
	user.Do("createSSHKeyPair", owner.With(api.Params{"name": "operator"}))
	f := newTenantFleet(t, admin, user, owner, fmt.Sprintf(`
  project        = %q
  placement      = "spread"
  public_ips     = true
  labels         = { team = "ml" }
  metadata       = { role = "worker" }
  startup_script = "#!/bin/sh\nnvidia-smi\n"
  ssh_keypairs   = ["operator"]
  root_disk_size = 3
  data_disks     = { scratch = { device_id = 2, disk_offering = "Custom", size = 1 } }`, project.Text("name")))
	f.limitGPUs("3")
	f.Apply()

	creates := acctest.Changes{}
	for _, i := range []string{"1", "2"} {
		for _, address := range []string{
			"instance.this[#]", "ipaddress.this[#]", "static_nat.this[#]", `disk.this["#-scratch"]`,
		} {
			creates["module.fleet.cloudstack_"+strings.Replace(address, "#", i, 1)] = "create"
		}
	}
	assert.Equal(t, creates, f.Plan("-var=instances=3"))
	f.Apply("-var=instances=3")
	assert.Len(t, runningWithGPUs(user, owner), 3)
	assert.Contains(t, f.Must("plan", "-var=instances=4"),
		fmt.Sprintf("The plan adds 1 GPU to project %q, whose quota has 0 left", project.Text("name")))

	f.WriteFile("override.tf", `module "fleet" { strict_placement = true }`)
	assert.Equal(t, 3, strings.Count(f.Must("plan", "-var=instances=3"), "because its affinity groups change"))
	f.WriteFile("override.tf", "")

	f.limitGPUs("1")
	assert.NotContains(t, f.Must("plan", "-var=instances=2"), "whose quota", "a fleet over its quota may shrink")
	// Neither the quota nor an offering that has been withdrawn stands in the way of a destroy.
	offeringID := f.State()["module.fleet.cloudstack_instance.this[0]"]["service_offering_id"]
	admin.Do("deleteServiceOffering", api.Params{"id": offeringID})
	f.Destroy("-var=instances=4")
}

func TestAccModuleRetriesAFailedStartAtTheLimit(t *testing.T) {
	admin := acctest.Simulated(t, simulator.Options{})
	user, project := admin.Tenant()
	f := newTenantFleet(t, admin, user, api.Params{"projectid": project.ID()},
		fmt.Sprintf("project = %q", project.ID()))
	f.limitGPUs("1")
	admin.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startVirtualMachine"})
	assert.Equal(t, 1, strings.Count(f.ApplyFails(), "Error: "), "a failed instance gives its own error alone")
	f.Check("module.fleet.cloudstack_instance.this[0]", acctest.Attributes{"(status)": "tainted"})
	full := admin.One("listProjects", "project", api.Params{"id": project.ID(), "listall": "true"})
	admin.Check(full, acctest.Attributes{"gpuavailable": "0"})

	assert.NotContains(t, f.Apply(), "whose quota", "the tainted instance gives its GPU back")
	f.Check("module.fleet.cloudstack_instance.this[0]", acctest.Attributes{"(status)": "", "state": "Running"})
}
