package compute_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func (s *site) l2Network(mark, offering string) {
	id := s.admin.Named("listNetworkOfferings", "networkoffering", offering).ID()
	s.word(mark, s.Network(s.scope.With(api.Params{"networkofferingid": id, "gateway": "", "netmask": ""})).ID())
}

func TestAccDroppedArgumentsAreErrors(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.offering("OFFERING", fixed, "", 0)
	const stopped = "start_vm = false\nexpunge = true\n"
	w := s.workdir(s.single(stopped + `details = { iothreads = "true" }`))
	assert.Contains(t, w.Fails("plan"), "details.iothreads works only on KVM")

	output := w.Write(s.single(stopped + "details = { BIOS = \"LEGACY\" }")).ApplyFails()
	assert.Contains(t, output, "did not keep details.BIOS")
	w.Check(vmAddress, acctest.Attributes{"(status)": "tainted"})

	s.l2Network("FRONT", acctest.L2Offering)
	w.Write(s.single(stopped)).Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(s.single(stopped+`details = { "io.policy" = "native" }`)).Fails("plan"), "only on KVM")
	assert.Contains(t, w.Write(s.single(stopped+`user_data = "#!/a"`)).ApplyFails(), "has the UserData service")
	assert.Empty(t, s.instance(w.ID(vmAddress)).Text("userdata"))
}

func TestAccDeleteProtectionNeedsItsRelease(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{Version: "4.19"}))
	s.network("FRONT", 1)
	s.word("OFFERING", acctest.SmallOffering)
	w := s.workdir(s.single("delete_protection = true"))
	assert.Contains(t, w.Fails("plan"), "delete_protection needs CloudStack 4.20 or later")
	w.Write(s.single("delete_protection = false")).Apply()
}

func TestAccUserDataOnAConfigDrive(t *testing.T) {
	s := newTenantSite(t, acctest.Simulated(t, simulator.Options{}))
	s.l2Network("FRONT", "DefaultL2NetworkOfferingConfigDrive")
	s.network("ROUTED", 1)
	s.offering("OFFERING", fixed, "", 0)
	config := func(arguments string) string {
		return s.single(arguments + "\nnetwork_interface {\nnetwork_id = \"@FRONT@\"\n}\n" +
			"network_interface {\nnetwork_id = \"@ROUTED@\"\n}")
	}
	w := s.workdir(config(`user_data = "#!/old"`))
	w.Must("apply", "-auto-approve")
	output := w.Write(config("user_data = \"#!/new\"\nallow_stop_for_update = false")).Fails("plan")
	assert.Contains(t, output, "has to be stopped, because its user data is on a config drive")
	w.Write(config(`user_data = "#!/new"`)).Must("apply", "-auto-approve")
	s.Check(s.instance(w.ID(vmAddress)), acctest.Attributes{"state": "Running", "userdata": encoded("#!/new")})

	// The server saves a new host name and then fails on the drive.
	name := s.word("NAME", acctest.Name())
	s.Sim.ResetRequests()
	w.Write(config(`user_data = "#!/new"`)).Must("apply", "-auto-approve")
	assert.Equal(t, []string{"updateVirtualMachine"}, s.Writes())
	s.Check(s.instance(w.ID(vmAddress)), acctest.Attributes{"name": name, "displayname": name})
}

func TestAccHiddenAndRelabelledInstance(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.offering("OFFERING", fixed, "", 0)
	w := s.workdir(s.single("expunge = true\nroot_disk_size = 3"))
	w.Must("apply", "-auto-approve")
	id := w.ID(vmAddress)
	s.Do("updateVirtualMachine", api.Params{"id": id, "displayvm": "false", "displayname": "by hand"})
	require.Empty(t, s.List("listVirtualMachines", "virtualmachine", api.Params{"id": id}))

	output := w.Write(s.single("expunge = true\nroot_disk_size = 4")).Apply()
	assert.Contains(t, output, "0 added, 1 changed, 0 destroyed")
	hidden := api.Params{"id": id, "displayvm": "false"}
	s.Check(s.One("listVirtualMachines", "virtualmachine", hidden), acctest.Attributes{"displayname": s.fill("@NAME@")})
	w.Check(vmAddress, acctest.Attributes{"root_disk_actual_size": "4"})
	w.Destroy()
	assert.Empty(t, s.List("listVirtualMachines", "virtualmachine", hidden))
}

func TestAccRootDiskOnStorageThatRoundsUp(t *testing.T) {
	s := faultSite(t, simulator.Options{VolumeStep: 8})
	w := s.workdir(s.single("root_disk_size = 10\npower_state = \"stopped\""))
	w.Must("apply", "-auto-approve")
	for _, size := range []struct{ asked, actual string }{{"10", "16"}, {"12", "16"}, {"17", "24"}} {
		w.Write(s.single("power_state = \"running\"\nroot_disk_size = " + size.asked)).Apply()
		w.Check(vmAddress, acctest.Attributes{"root_disk_size": size.asked, "root_disk_actual_size": size.actual})
	}
	s.Do("resizeVolume", api.Params{"id": w.State()[vmAddress]["root_volume_id"], "size": "32"})
	assert.Contains(t, w.Must("plan"), "Raise root_disk_size to 32, which keeps the data")
}

func TestAccSecretsStayOutOfLogsAndState(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.offering("OFFERING", fixed, "", 0)
	const secret = "hunter2"
	config := func(arguments string) string {
		return s.single("start_vm = false\nexpunge = true\n" + arguments)
	}
	secrets := func(version string) string {
		return config(`user_data = sensitive("#!/` + secret + version + `")
properties       = { password = sensitive("` + secret + `") }
details          = { token = sensitive("` + secret + `"), unset = null }
userdata_details = { token = sensitive("` + secret + `"), later = terraform_data.later.id }`)
	}
	w := s.workdir(secrets("a"))
	w.WriteFile("later.tf", `resource "terraform_data" "later" {}`)
	w.Env = append(w.Env, "TF_LOG=DEBUG")
	assert.NotContains(t, w.Must("apply", "-auto-approve"), secret)
	assert.NotContains(t, w.Write(secrets("b")).Must("apply", "-auto-approve"), secret)
	id := w.ID(vmAddress)

	require.NoError(t, os.Remove(filepath.Join(w.Dir, "terraform.tfstate")))
	assert.NotContains(t, w.Must("import", vmAddress, id), secret)
	assert.NotContains(t, w.State()[vmAddress]["user_data"], secret)
	assert.NotContains(t, w.Must("plan"), secret)

	// Generated configuration leaves user data out.
	output := w.Write(config(`details = { token = "`+secret+`" }`)).Must("apply", "-auto-approve")
	assert.Contains(t, output, "has user data that the configuration lacks")
	assert.Equal(t, encoded("#!/"+secret+"b"), s.instance(id).Text("userdata"))
	w.Write(config(`user_data = ""`)).Must("apply", "-auto-approve")
	assert.Empty(t, s.instance(id).Text("userdata"))
}
