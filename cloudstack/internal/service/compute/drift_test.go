package compute_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccDriftBlocksNoDestroy(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	other, group := s.offering("OTHER", fixed, "", 0), s.affinityGroup("GROUP", "non-strict host affinity")
	const guarded = "power_state = \"running\"\nallow_stop_for_update = false\nexpunge = true\n"
	w := s.workdir(`
resource "cloudstack_service_offering" "own" {
  name         = "@NAME@"
  display_text = "@NAME@"
  cpu_number   = 1
  cpu_speed    = 100
  memory       = 32
}` + "\n" + stoppedInstances(map[string]string{
		"grown":    "service_offering = \"@TINY@\"\nexpunge = true\nroot_disk_size = 3",
		"moved":    guarded + `service_offering = "@TINY@"`,
		"left":     guarded + "service_offering = \"@TINY@\"\naffinity_group_ids = [\"@GROUP@\"]",
		"orphaned": guarded + "service_offering = cloudstack_service_offering.own.id",
	}))
	w.Must("apply", "-auto-approve")
	state := w.State()
	moved := state["cloudstack_instance.moved"]["id"]
	s.Do("resizeVolume", api.Params{"id": state["cloudstack_instance.grown"]["root_volume_id"], "size": "4"})
	s.Do("stopVirtualMachine", api.Params{"id": moved})
	s.Do("scaleVirtualMachine", api.Params{"id": moved, "serviceofferingid": other})
	s.Do("startVirtualMachine", api.Params{"id": moved})
	s.Do("deleteAffinityGroup", api.Params{"id": group})
	s.Do("deleteServiceOffering", api.Params{"id": state["cloudstack_service_offering.own"]["id"]})

	output := w.Fails("apply", "-auto-approve", "-target=cloudstack_instance.grown",
		"-target=cloudstack_instance.moved")
	assert.Contains(t, output, "Applying this update will fail")
	assert.Contains(t, output, "Error: root_disk_size is 3, but the disk has 4 GiB and cannot shrink. Raise")
	assert.Contains(t, output, "Error: allow_stop_for_update is false")
	s.Check(s.instance(moved), acctest.Attributes{"state": "Running", "serviceofferingid": other})
	w.Destroy()
}

func TestAccImportAdoptsWhatItCannotRead(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	clusters := s.List("listClusters", "cluster", api.Params{"zoneid": s.zone.ID()})
	if len(clusters) < 2 {
		t.Skip("needs two clusters")
	}
	s.word("POD", clusters[1].Text("podid"))
	const config = `
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering      = "@TINY@"
  network_id            = "@NET@"
  cluster_id            = "@CLUSTER@"
  pod_id                = "@POD@"
  details               = { rootdisksize = 3, team = "ml", empty = "", UEFI = @BOOT@ }
  properties            = { "guestinfo.role" = "@ROLE@" }
  allow_stop_for_update = @STOP@
  display_name          = "@LABEL@"
}`
	for mark, value := range map[string]string{
		"CLUSTER": clusters[1].ID(), "ROLE": "a b", "STOP": "false", "LABEL": "first", "BOOT": "null",
	} {
		s.word(mark, value)
	}
	w := s.workdir(config)
	w.Must("apply", "-auto-approve")
	const address = "cloudstack_instance.vm"
	id := w.ID(address)
	assert.Equal(t, clusters[1].ID(),
		s.One("listHosts", "host", api.Params{"id": s.instance(id).Text("hostid")}).Text("clusterid"))
	if s.Sim != nil {
		for _, request := range s.Sim.Requests() {
			if request.Command == "deployVirtualMachine" {
				assert.Equal(t, "guestinfo.role=a b",
					request.Params.Get("properties[0].key")+"="+request.Params.Get("properties[0].value"))
			}
		}
	}
	// Set only now, because a host without UEFI would not start it.
	s.Do("updateVirtualMachine", api.Params{
		"id": id, "details[0].rootdisksize": "3", "details[0].team": "ml", "details[0].empty": "",
		"details[0].UEFI": "SECURE",
	})
	s.word("BOOT", `"SECURE"`)
	w.Write(s.fill(config))
	require.NoError(t, os.Remove(filepath.Join(w.Dir, "terraform.tfstate")))
	w.Must("import", address, id)
	w.NoChanges()

	s.word("CLUSTER", clusters[0].ID())
	assert.Contains(t, w.Write(s.fill(config)).Fails("plan"), "it moves to another host",
		"only the true cluster is adopted")

	s.word("CLUSTER", clusters[1].ID())
	s.word("LABEL", "second")
	assert.Contains(t, w.Write(s.fill(config)).Must("apply", "-auto-approve"), "0 added, 1 changed, 0 destroyed")
	w.Check(address, acctest.Attributes{
		"cluster_id": clusters[1].ID(), "properties.guestinfo.role": "a b", "allow_stop_for_update": "false",
	})
	s.Check(s.instance(id), acctest.Attributes{"details.UEFI": "SECURE"})
	s.word("ROLE", "other")
	assert.Equal(t, acctest.Changes{address: "replace"}, w.Write(s.fill(config)).Plan(),
		"the update has ended the adoption")
}
