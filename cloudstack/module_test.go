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
			assert.Contains(t, w.Must("test", "-filter="+filepath.Join("tests", name)), fmt.Sprintf("Success! %d passed, 0 failed", runs))
			assert.Empty(t, cloud.List("listVirtualMachines", "virtualmachine", api.Params{"listall": "true", "projectid": "-1"}))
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

	// The network and the offering do not exist yet, and the check must not wait for them.
	w.WriteFile("override.tf", "module \"fleet\" {\n  instance_count = 17\n}\n")
	assert.Contains(t, w.Fails("plan"), `17 instance(s) still need 1 of profile "passthrough" on one host, and zone "Sandbox-simulator" has room for 16`)
	w.WriteFile("override.tf", "")

	w.Apply()
	w.Check("output", acctest.Attributes{"fleet_gpu.card": "Simulator Graphics Card Basic", "fleet_gpu.count": "1"})
	assert.Len(t, cloud.List("listVirtualMachines", "virtualmachine", api.Params{"gpuenabled": "true", "state": "Running"}), 2)
	w.Destroy()
}

// tenantFleet is a plain user's call of the module, with one GPU for each instance and the quota check on.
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
		"name": name, "displaytext": name, "cpunumber": "1", "cpuspeed": "100", "memory": "32", "vgpuprofileid": profiles[0].ID(), "gpucount": "1",
	})
	admin.Later("deleteServiceOffering", api.Params{"id": offering.ID()})
	isolated := admin.One("listNetworkOfferings", "networkoffering", api.Params{"name": "DefaultIsolatedNetworkOfferingWithSourceNatService"})
	network := admin.Make("createNetwork", "network", owner.With(api.Params{"name": name, "zoneid": zone.ID(), "networkofferingid": isolated.ID()}))
	config := fmt.Sprintf(tenantFleetConfig, name, zone.Text("name"), name, network.ID(), arguments)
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
  check_quota    = "project"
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
		for _, address := range []string{"instance.this[#]", "ipaddress.this[#]", "static_nat.this[#]", `disk.this["#-scratch"]`} {
			creates["module.fleet.cloudstack_"+strings.Replace(address, "#", i, 1)] = "create"
		}
	}
	assert.Equal(t, creates, f.Plan("-var=instances=3"))
	// The plan that follows the apply finds the quota used up, by the fleet itself.
	f.Apply("-var=instances=3")
	assert.Len(t, user.List("listVirtualMachines", "virtualmachine", owner.With(api.Params{"gpuenabled": "true", "state": "Running"})), 3)
	assert.Contains(t, f.Fails("plan", "-var=instances=4"), "the fleet holds 3 GPU(s) and needs 1 more, but the project may take only 0 more")

	f.limitGPUs("1")
	assert.Len(t, f.Plan("-var=instances=2"), 4, "a fleet that is over a lowered quota can shrink")
	// Neither the quota nor an offering that has been withdrawn stands in the way of a destroy.
	admin.Do("deleteServiceOffering", api.Params{"id": f.State()["module.fleet.cloudstack_instance.this[0]"]["service_offering_id"]})
	f.Destroy("-var=instances=4")
}

func TestAccModuleAccountQuota(t *testing.T) {
	admin := acctest.New(t).NeedGPUs()
	domain := admin.Domain()
	user, account := admin.Account(domain, acctest.PlainUser)
	f := newTenantFleet(t, admin, user, api.Params{"account": account.Text("name"), "domainid": domain.ID()}, `check_quota = "account"`)
	f.limitGPUs("2")
	f.Apply()

	// Another fleet's GPU counts, though its group's name starts with this one's and it has never run.
	own := f.State()["module.fleet.cloudstack_instance.this[0]"]
	user.Do("deployVirtualMachine", api.Params{
		"group": own["group"] + "-b", "zoneid": own["zone_id"], "templateid": own["template_id"],
		"serviceofferingid": own["service_offering_id"], "networkids": own["network_id"], "startvm": "false",
	})
	assert.Contains(t, f.Fails("plan", "-var=instances=2"), "the fleet holds 1 GPU(s) and needs 1 more, but the account may take only 0 more")

	f.limitGPUs("-1")
	assert.Equal(t, acctest.Changes{"module.fleet.cloudstack_instance.this[1]": "create"}, f.Plan("-var=instances=2"))
}

func TestAccModuleRetriesAFailedStartAtTheLimit(t *testing.T) {
	admin := acctest.Simulated(t, simulator.Options{})
	user, project := admin.Tenant()
	f := newTenantFleet(t, admin, user, api.Params{"projectid": project.ID()}, fmt.Sprintf("project = %q\ncheck_quota = \"project\"", project.ID()))
	f.limitGPUs("1")
	admin.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "startVirtualMachine"})
	f.ApplyFails()
	f.Check("module.fleet.cloudstack_instance.this[0]", acctest.Attributes{"(status)": "tainted"})
	admin.Check(admin.One("listProjects", "project", api.Params{"id": project.ID(), "listall": "true"}), acctest.Attributes{"gpuavailable": "0"})

	f.Apply()
	f.Check("module.fleet.cloudstack_instance.this[0]", acctest.Attributes{"(status)": "", "state": "Running"})
}
