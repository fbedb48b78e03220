package compute_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestAccInstanceAsRootAdmin(t *testing.T) {
	testLifeCycle(t, newSite(t, acctest.New(t).NeedGPUs()), "")
}

func TestAccInstanceAsUserInProject(t *testing.T) {
	testLifeCycle(t, newTenantSite(t, acctest.New(t).NeedGPUs()), "@PROJECT@/")
}

// testLifeCycle names no project: the instances have to take that of their network.
func testLifeCycle(t *testing.T, s *site, importPrefix string) {
	front, back := s.network("FRONT", 1), s.network("BACK", 2)
	s.offering("FIXED", fixed, "sim-2q", 1)
	s.offering("BOUNDED", constrained, "sim-2q", 2)
	open := s.offering("OPEN", unconstrained, "sim-4q", 1)
	s.offering("PLAIN", fixed, "", 0)
	first, second := s.keyPair("KEY1"), s.keyPair("KEY2")
	apart := s.affinityGroup("APART", "non-strict host anti-affinity")

	w := s.workdir(`
resource "cloudstack_instance" "full" {
  @PLACE@
  name                 = "@NAME@-full"
  service_offering     = "@BOUNDED@"
  cpu_number           = 1
  memory               = 64
  root_disk_size       = 3
  keypair              = "@KEY1@"
  affinity_group_names = ["@APART_NAME@"]
  user_data            = "#cloud-config\nhostname: ~größe\n"
  details              = { team = "ml", old = "yes" }
  tags                 = { env = "test" }
  delete_protection    = true
  network_interface {
    network_id  = "@BACK@"
    ip_address  = "10.90.2.10"
    mac_address = "02:00:5E:00:53:0A"
  }
  network_interface {
    network_id = "@FRONT@"
  }
}
resource "cloudstack_instance" "few" {
  @PLACE@
  service_offering = "@FIXED_NAME@"
  memory           = 0
  root_disk_size   = 0
  network_id       = "@FRONT@"
}
resource "cloudstack_instance" "cold" {
  @PLACE@
  name             = "@NAME@-cold"
  service_offering = "@OPEN@"
  network_id       = "@FRONT@"
  ip_address       = "10.90.1.20"
  details          = { cpuNumber = 1, cpuSpeed = 100, memory = 32 }
  keypairs         = ["@KEY2@", "@KEY1@", upper("@KEY2@")]
  user_data        = base64encode("#!/bin/sh\n")
  uefi             = true
  boot_mode        = "Secure"
  start_vm         = false
}`)
	assert.NotContains(t, w.Apply(), "service offering was")
	full, few, cold := w.ID("cloudstack_instance.full"), w.ID("cloudstack_instance.few"),
		w.ID("cloudstack_instance.cold")
	w.Check("cloudstack_instance.full", acctest.Attributes{
		"gpu.0.count": "2", "gpu.0.vgpu_profile_name": "sim-2q", "gpu.0.gpu_card_name": "Simulator Graphics Card Pro",
		"gpu.0.vgpu_profile_id": s.instance(full).Text("vgpuprofileid"), "cpu_speed": "100", "power_state": "running",
		"network_id": back, "ip_address": "10.90.2.10", "nic.1.network_id": front, "project_id": s.scope["projectid"],
	})
	s.Check(s.instance(full), acctest.Attributes{
		"state": "Running", "memory": "64", "keypairs": first, "affinitygroup.0.id": apart, "deleteprotection": "true",
		"details.team": "ml",
		"userdata":     encoded("#cloud-config\nhostname: ~größe\n"), "nic.0.networkid": back,
		"nic.0.isdefault":  "true",
		"nic.0.macaddress": "02:00:5e:00:53:0a", "tags.0.value": "test", "projectid": s.scope["projectid"],
	})
	s.Check(s.instance(cold), acctest.Attributes{
		"state": "Stopped", "bootmode": "secure", "userdata": encoded("#!/bin/sh\n"), "gpucount": "1",
	})
	assert.Equal(t, "3", s.rootGiB(full))
	generated := w.CheckImport(map[string]string{
		"cloudstack_instance.full": s.fill(importPrefix + "@NAME@-full"), "cloudstack_instance.few": few,
		"cloudstack_instance.cold": cold,
	})
	assert.NotContains(t, generated, "hostname", "user data is sensitive")

	// Only root admins may remove user data.
	changedUserData := ""
	if s.Cloud != s.admin {
		changedUserData = encoded("#cloud-config")
	}
	s.word("USER_DATA", changedUserData)
	w.Write(s.fill(`
resource "cloudstack_instance" "full" {
  @PLACE@
  name              = "@NAME@-renamed"
  display_name      = "Trainer"
  group             = "@NAME@"
  service_offering  = "@OPEN@"
  memory            = 96
  root_disk_size    = 4
  keypair           = "@KEY2@"
  user_data         = "@USER_DATA@"
  details           = { team = "infra" }
  tags              = { env = "prod" }
  delete_protection = false
  expunge           = true
  network_interface {
    network_id = "@BACK@"
  }
  network_interface {
    network_id = "@FRONT@"
  }
}
resource "cloudstack_instance" "few" {
  @PLACE@
  service_offering   = "@PLAIN@"
  affinity_group_ids = ["@APART@"]
  power_state        = "stopped"
  network_interface {
    network_id = "@FRONT@"
  }
}
resource "cloudstack_instance" "cold" {
  @PLACE@
  name             = "@NAME@-cold"
  service_offering = "@OPEN@"
  network_id       = "@FRONT@"
  details          = { cpuNumber = 1, cpuSpeed = 100, memory = 48 }
  keypairs         = ["@KEY1@", "@KEY2@"]
  user_data        = "#!/bin/sh\necho again\n"
  power_state      = "Running"
}`))
	output := w.Apply()
	assert.Contains(t, output, "0 added, 3 changed, 0 destroyed")
	s.Check(s.instance(full), acctest.Attributes{
		"state": "Running", "name": s.fill("@NAME@-renamed"), "displayname": "Trainer", "group": s.fill("@NAME@"),
		"serviceofferingid": open,
		"cpunumber":         "1", "memory": "96", "keypairs": second, "affinitygroup.#": "0",
		"userdata":     changedUserData,
		"details.team": "infra", "details.old": "",
		"deleteprotection": "false", "tags.0.value": "prod",
	})
	w.Check("cloudstack_instance.full", acctest.Attributes{"gpu.0.count": "1", "gpu.0.vgpu_profile_name": "sim-4q"})
	assert.Equal(t, "4", s.rootGiB(full))
	s.Check(s.instance(few), acctest.Attributes{"state": "Stopped", "vgpuprofilename": "", "affinitygroup.0.id": apart})
	s.Check(s.instance(cold), acctest.Attributes{
		"state": "Running", "memory": "48", "details.UEFI": "", "userdata": encoded("#!/bin/sh\necho again\n"),
	})
	assert.ElementsMatch(t, []string{first, second}, tf.SplitList(s.instance(cold).Text("keypairs")),
		"a resize keeps the key pairs")
	if s.Sim != nil {
		// On a real server a host's report can unlink devices at any moment.
		assert.Equal(t, []string{"sim-4q"}, s.gpus(full))
		assert.Contains(t, output, `still holds 1 of profile "sim-2q"`)
	}

	// Drift, and an instance that was destroyed but still holds its name.
	s.Do("updateVirtualMachine", api.Params{"id": full, "displayname": "Other", "userdata": encoded("#cloud-config\n")})
	s.Do("startVirtualMachine", api.Params{"id": few})
	if s.Cloud != s.admin {
		s.allowUser("allow.user.view.destroyed.vm", true)
	}
	s.Do("destroyVirtualMachine", api.Params{"id": cold})
	assert.Contains(t, w.Apply(), "1 added, 2 changed, 0 destroyed")
	s.Check(s.instance(full), acctest.Attributes{
		"state": "Running", "displayname": "Trainer", "userdata": changedUserData,
	})
	assert.Equal(t, "Stopped", s.instance(few).Text("state"))

	cold = w.ID("cloudstack_instance.cold")
	output = w.Must("destroy", "-auto-approve")
	if s.Cloud == s.admin {
		assert.Empty(t, s.List("listVirtualMachines", "virtualmachine", api.Params{"id": full}))
		assert.NotContains(t, output, "but not expunged")
	} else {
		assert.Contains(t, output, "The instance will be destroyed but not expunged", "the plan announces it")
		assert.Contains(t, output, "The instance is destroyed but not expunged")
		assert.Equal(t, "Destroyed", s.instance(full).Text("state"))
	}
	s.Check(s.instance(cold), acctest.Attributes{
		"state": "Destroyed", "name": s.fill("@NAME@-cold-") + cold[:8], "displayname": s.fill("@NAME@-cold"),
	})
}
