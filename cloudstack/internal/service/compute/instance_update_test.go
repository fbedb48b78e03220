package compute_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// template registers a template, and makes it the one that @PLACE@ names.
func (s *site) template(params api.Params) string {
	s.t.Helper()
	template := s.RegisterTemplate(s.scope.With(params))
	s.useTemplate(template.Text("name"))
	return template.ID()
}

func TestAccLiveChanges(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.Do("updateConfiguration", api.Params{"name": "enable.dynamic.scale.vm", "value": "true"})
	s.network("NET", 1)
	s.template(api.Params{"isdynamicallyscalable": "true", "passwordenabled": "true"})
	small, large := s.offering("SMALL", constrained, "sim-2q", 1), s.offering("LARGE", constrained, "sim-8q", 1)
	s.keyPair("KEY")
	w := s.Workdir("")
	use := func(offering, arguments string) {
		w.Write(s.fill(`
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = "` + offering + `"
  network_id       = "@NET@"
  cpu_number       = 1
  ` + arguments + `
}`))
		s.Sim.ResetRequests()
	}
	restarted := func() bool { return slices.Contains(s.Writes(), "stopVirtualMachine") }

	use(small, "memory = 32")
	w.Must("apply", "-auto-approve")
	id, password := w.ID("cloudstack_instance.vm"), w.State()["cloudstack_instance.vm"]["password"]
	assert.NotEmpty(t, password)

	const guarded = "allow_stop_for_update = false\nuser_data = \"#cloud-config\"\nroot_disk_size = 30\n" +
		"details = { a = \"b\" }\nstart_vm = false\n"
	use(small, guarded+"memory = 64")
	assert.NotContains(t, w.Apply(), password)
	assert.False(t, restarted())
	s.Check(s.instance(id), acctest.Attributes{
		"state": "Running", "memory": "64", "details.a": "b", "userdata": encoded("#cloud-config"),
	})
	w.Check("cloudstack_instance.vm", acctest.Attributes{"password": password, "root_disk_size": "30"})

	// The server would take this live, and leave the old GPU in place.
	use(large, guarded+"memory = 96\nkeypair = \"@KEY@\"")
	assert.Contains(t, w.Fails("plan"), "has to be stopped, because its GPUs change and its key pairs change")
	use(large, "memory = 96")
	w.Must("apply", "-auto-approve")
	assert.True(t, restarted())
	assert.Equal(t, []string{"sim-8q"}, s.gpus(id))

	// Only trying shows that the operator has since turned live scaling off.
	s.Do("updateConfiguration", api.Params{"name": "enable.dynamic.scale.vm", "value": "false"})
	use(large, "memory = 128\nallow_stop_for_update = false")
	assert.Contains(t, w.ApplyFails(), "the server refused to resize it live")
	assert.False(t, restarted())
	use(large, "memory = 128")
	w.Must("apply", "-auto-approve")
	s.Check(s.instance(id), acctest.Attributes{"state": "Running", "memory": "128"})
}

func TestAccPlanTimeRefusals(t *testing.T) {
	s := newTenantSite(t, acctest.Simulated(t, simulator.Options{}))
	s.network("NET", 1)
	s.offering("BOUNDED", constrained, "sim-2q", 1)
	s.offering("FIXED", fixed.With(api.Params{"rootdisksize": "10"}), "", 0)
	instances := func(bodies map[string]string) (config string) {
		for name, body := range bodies {
			config += "resource \"cloudstack_instance\" \"" + name + "\" {\n@PLACE@\nnetwork_id = \"@NET@\"\n" + body +
				"\n}\n"
		}
		return s.fill(config)
	}
	const bounded, plain = "service_offering = \"@BOUNDED@\"\ncpu_number = 1\n",
		"service_offering = \"Small Instance\"\n"
	w := s.Workdir("").Write(instances(map[string]string{
		"a": bounded + "memory = 32", "b": plain + "root_disk_size = 5",
		"c": plain + `details = { rootDiskController = "scsi" }`, "d": plain, "e": plain,
		"f": `service_offering = "@FIXED@"`,
	}))
	w.Apply()
	s.Sim.ResetRequests()

	output := w.Write(instances(map[string]string{
		"a": bounded + "memory = 256", "b": plain + "root_disk_size = 4",
		"c": plain + `details = { rootDiskController = "ide" }`,
		"d": "service_offering = \"Medium Instance\"\nallow_stop_for_update = false", "e": plain + "cpu_number = 3",
		"f": "service_offering = \"@FIXED@\"\nroot_disk_size = 11", "ova": plain + `nicnetworklist = { 7 = "@NET@" }`,
		"new": bounded, "root": "service_offering = \"@FIXED_NAME@\"\nroot_disk_size = 20",
	})).Fails("plan")
	for _, text := range []string{
		`memory is 256, but service offering "@BOUNDED_NAME@" allows 32 to 128 MiB`,
		"root_disk_size is 4, but the disk has 5 GiB and cannot shrink",
		"details.rootDiskController can be changed only by a root admin",
		"has to be stopped, because it is resized, and is not dynamically scalable",
		`cpu_number is 3, but service offering "Small Instance" fixes it at 1`,
		`memory is missing: service offering "@BOUNDED_NAME@" leaves it open. Set it to 32 to 128 MiB`,
		"fixes the root disk at 10 GiB",
		`root_disk_size is 11, but offering "@FIXED_NAME@", on which the disk was made, fixes it at 10 GiB`,
		"nicnetworklist conflicts with network_id",
	} {
		assert.Contains(t, output, s.fill(text))
	}

	output = w.Write(instances(map[string]string{
		"a": plain + "name = \"9 lives\"\nip_address = \"10.0.0.1/24\"\npower_state = \"on\"\ndetails = { memory = " +
			"\"1G\" }",
		"c": plain + "nicnetworklist = { eth0 = \"@NET@\" }\nuserdata_details = { \"a[0]\" = \"b\", ports = " +
			"\"80,443\" }",
		"b": plain + "keypair = \"a\"\nkeypairs = [\"b\"]\nboot_mode = \"secure\"\nnetwork_interface {\nnetwork_id = " +
			"\"@FIXED@\"\n}",
	})).Fails("validate")
	for _, text := range []string{
		"name must be a host name", "ip_address must be an IPv4 address", "power_state must be one of running, stopped",
		`"memory" must be a whole number`,
		"keypair conflicts with keypairs", "boot_mode is Secure, which needs UEFI",
		"network_id differs from that of the first network_interface",
		`"eth0" is not a NIC number`, `userdata_details entry "a[0]" has a key`,
		`userdata_details entry "ports" holds a comma`,
	} {
		assert.Contains(t, output, text)
	}
	assert.Empty(t, s.Writes())
}

func TestAccRegisteredAndLinkedUserData(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	register := func(text string) string {
		id := s.Make("registerUserData", "userdata",
			api.Params{"name": acctest.Name(), "userdata": encoded(text), "params": "role"}).ID()
		s.Later("deleteUserData", api.Params{"id": id})
		return id
	}
	const templates, own = "#cloud-config\nfrom: template\n", "#cloud-config\nfrom: instance\n"
	linked, registered := register(templates), s.word("DATA", register("#cloud-config\nfrom: registry\n"))
	s.offering("TINY", fixed, "", 0)
	s.Do("linkUserDataToTemplate",
		api.Params{"templateid": s.template(nil), "userdataid": linked, "userdatapolicy": "ALLOWOVERRIDE"})
	s.network("NET", 1)
	w := s.Workdir("")
	apply := func(label, own, moved string) {
		config := ""
		for name, arguments := range map[string]string{"none": "", "own": own, "moved": moved} {
			config += "resource \"cloudstack_instance\" \"" + name + "\" {\n@PLACE@\nservice_offering = " +
				"\"@TINY@\"\nnetwork_id = \"@NET@\"\nexpunge = true\nstart_vm = false\ndisplay_name = \"" + label +
				"\"\n" + arguments + "\n}\n"
		}
		w.Write(s.fill(config)).Apply()
	}

	apply("first", `user_data = "`+encoded(own)+`"`, "userdata_id = \"@DATA@\"\nuserdata_details = { role = \"a b=c\" "+
		"}")
	s.Check(s.instance(w.ID("cloudstack_instance.moved")),
		acctest.Attributes{"userdataid": registered, "userdatadetails": "{role=a b=c}"})

	// Any update would put the template's user data in place of the instance's.
	apply("second", "user_data = \"ignored\"\nallow_stop_for_update = false\nlifecycle { ignore_changes = [user_data] "+
		"}", `user_data = "#!/bin/sh"`)
	s.Check(s.instance(w.ID("cloudstack_instance.none")),
		acctest.Attributes{"displayname": "second", "userdata": encoded(templates)})
	s.Check(s.instance(w.ID("cloudstack_instance.own")),
		acctest.Attributes{"displayname": "second", "userdata": encoded(own)})
	s.Check(s.instance(w.ID("cloudstack_instance.moved")),
		acctest.Attributes{"userdataid": "", "userdata": encoded("#!/bin/sh")})
}

func TestAccPlacementAndKeyRemoval(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	s.keyPair("KEY")
	hosts := s.List("listHosts", "host",
		api.Params{"type": "Routing", "clusterid": s.List("listClusters", "cluster", nil)[0].ID()})
	if len(hosts) < 2 {
		t.Skip("needs two hosts in a cluster")
	}
	w := s.Workdir("")
	apply := func(host acctest.Row, arguments string) {
		w.Write(s.fill(`
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = "@TINY@"
  network_id       = "@NET@"
  host_id          = "` + host.ID() + `"
  ` + arguments + `
}`)).Apply()
	}
	apply(hosts[1], `keypair = "@KEY@"`)
	id := w.ID("cloudstack_instance.vm")
	assert.Equal(t, hosts[1].ID(), s.instance(id).Text("hostid"))
	apply(hosts[0], "")
	s.Check(s.instance(id), acctest.Attributes{"hostid": hosts[0].ID(), "keypairs": "", "details.SSH.PublicKey": ""})
	w.CheckImport(map[string]string{"cloudstack_instance.vm": id})
}

func TestAccUserMayNotRemoveUserData(t *testing.T) {
	s := newTenantSite(t, acctest.Simulated(t, simulator.Options{}))
	s.network("NET", 1)
	const config = `
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering = "Small Instance"
  network_id       = "@NET@"
  @DATA@
}`
	s.word("DATA", `user_data = "#!/bin/sh"`)
	w := s.workdir(config)
	w.Must("apply", "-auto-approve")
	s.word("DATA", "")
	assert.Contains(t, w.Write(s.fill(config)).ApplyFails(), "can be changed but not removed by this account")
	assert.NotContains(t, s.Writes(), "stopVirtualMachine")
}

func TestAccDetailsAfterAMoveBetweenCustomOfferings(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("OPEN", unconstrained, "", 0)
	bounded := s.offering("BOUNDED", constrained, "", 0)
	config := func(arguments string) string {
		return stoppedInstances(map[string]string{"vm": "cpu_number = 1\ncpu_speed = 100\nmemory = 32\n" + arguments})
	}
	w := s.workdir(config(`service_offering = "@OPEN@"`))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_instance.vm")
	s.Do("scaleVirtualMachine", api.Params{"id": id, "serviceofferingid": bounded})
	require.Equal(t, "100", s.instance(id)["details"].(map[string]any)["cpuSpeed"], "which the new offering fixes")

	w.Write(s.fill(config("service_offering = \"@BOUNDED@\"\ndetails = { team = \"ml\" }"))).Must("apply",
		"-auto-approve")
	s.Check(s.instance(id), acctest.Attributes{
		"details.team": "ml", "cpunumber": "1", "cpuspeed": "100", "memory": "32",
	})
}
