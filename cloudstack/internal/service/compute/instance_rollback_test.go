package compute_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/pendingstart"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const vmAddress = "cloudstack_instance.vm"

// single returns one instance of @OFFERING@ on @FRONT@.
func (s *site) single(arguments string) string {
	return s.fill(`
resource "cloudstack_instance" "vm" {
  @PLACE@
  name             = "@NAME@"
  service_offering = "@OFFERING@"
  network_id       = "@FRONT@"
  ` + arguments + `
}`)
}

// The new offering fits no host, and the old one is deleted, so the instance can neither go on nor go back.
func TestAccFailedStartIsFinishedByTheNextApply(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("FRONT", 1)
	first := s.offering("OFFERING", fixed, "", 0)
	const arguments = "expunge = true\ntags = { team = \"ml\" }"
	w := s.workdir(s.single(arguments))
	w.Must("apply", "-auto-approve")
	id := w.ID(vmAddress)
	s.Do("deleteServiceOffering", api.Params{"id": first})
	s.offering("OFFERING", fixed.With(api.Params{"cpunumber": "512"}), "", 0) // No host has that many.
	assert.Contains(t, w.Write(s.single(arguments)).ApplyFails(), "The next apply starts it")
	s.Check(s.instance(id), acctest.Attributes{"state": "Stopped", "tags.#": "2"})
	assert.Equal(t, acctest.Changes{vmAddress: "update"}, w.Plan(), "although the offering is the wanted one")

	s.offering("OFFERING", fixed, "", 0)
	w.Write(s.single(arguments)).Apply()
	s.Check(s.instance(id), acctest.Attributes{"state": "Running", "tags.#": "1", "tags.0.key": "team"})
	w.Check(vmAddress, acctest.Attributes{"start_pending": "false", "tags_all.%": "1"})
}

func TestAccKilledResizeIsFinishedByTheNextApply(t *testing.T) {
	s := faultSite(t, simulator.Options{})
	w := s.workdir(s.single(""))
	w.Must("apply", "-auto-approve")
	id, larger := w.ID(vmAddress), s.offering("OFFERING", fixed, "sim-4q", 1)

	pidFile := filepath.Join(t.TempDir(), "pid")
	w.WrapProvider(fmt.Sprintf("echo $$ > %q\nexec \"$provider\" \"$@\"", pidFile))
	apply, stalled := s.stalling(w.Write(s.single("")), "scaleVirtualMachine")
	require.NoError(t, apply.Start())
	<-stalled
	pid, err := strconv.Atoi(strings.TrimSpace(acctest.ReadFile(t, pidFile)))
	require.NoError(t, err)
	provider, err := os.FindProcess(pid)
	require.NoError(t, err)
	require.NoError(t, provider.Kill())
	require.Error(t, apply.Wait())
	s.Check(s.instance(id), acctest.Attributes{"state": "Stopped", "serviceofferingid": larger})

	assert.Contains(t, w.Must("apply", "-auto-approve"), `power_state = "stopped" -> "running"`)
	s.Check(s.instance(id), acctest.Attributes{"state": "Running", "tags.#": "0"})

	// A tag that outlives the start is removed. A stop that somebody makes after that is left alone.
	require.NoError(t, pendingstart.Record(t.Context(), s.Client, id))
	s.Sim.ResetRequests()
	w.Must("apply", "-auto-approve")
	assert.NotContains(t, s.Writes(), "stopVirtualMachine")
	s.Do("stopVirtualMachine", api.Params{"id": id})
	w.NoChanges()
}

func TestAccHungStopEndsWithTheTimeout(t *testing.T) {
	s := faultSite(t, simulator.Options{})
	w := s.workdir(s.single(""))
	w.Must("apply", "-auto-approve")
	larger := s.offering("OFFERING", fixed, "sim-4q", 1)
	var hung atomic.Bool
	gate := s.gate(func(command string, answer http.ResponseWriter, _ *http.Request) bool {
		hung.CompareAndSwap(false, command == "stopVirtualMachine")
		if command != "queryAsyncJobResult" || !hung.Load() {
			return false
		}
		_, _ = io.WriteString(answer, `{"queryasyncjobresultresponse":{"jobstatus":0}}`)
		return true
	})
	var output []byte
	// On a busy machine the time can run out before the stop is sent.
	for limit := 500 * time.Millisecond; !hung.Load(); limit *= 4 {
		apply := w.Write(s.single(fmt.Sprintf("timeouts { update = %q }", limit))).Command("apply", "-auto-approve")
		apply.Env = append(apply.Env, gate)
		output, _ = apply.CombinedOutput()
		require.Contains(t, string(output), "timeouts.update")
	}
	assert.Contains(t, strings.Join(strings.Fields(string(output)), " "), "The next apply starts it")
	w.Write(s.single("")).Must("apply", "-auto-approve")
	s.Check(s.instances()[0], acctest.Attributes{"state": "Running", "serviceofferingid": larger})
}

func TestAccFailedDestroyUndoesItsPreparations(t *testing.T) {
	s := faultSite(t, simulator.Options{})
	w := s.workdir(s.single(`ip_address = "10.90.1.50"`))
	w.Must("apply", "-auto-approve")
	asBefore := acctest.Attributes{
		"state": "Running", "name": s.fill("@NAME@"), "ipaddress": "10.90.1.50", "tags.#": "0",
	}

	// The first destroy command is the one that asks about the role.
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "destroyVirtualMachine", Skip: 1})
	s.Sim.ResetRequests()
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "that it had before")
	assert.Contains(t, s.Writes(), "updateVmNicIp")
	s.Check(s.instances()[0], asBefore)
	w.NoChanges()
}

// forbidDestroy gives the tenant a role that may do everything but destroy instances.
func (s *site) forbidDestroy() {
	role := s.admin.Make("createRole", "role", api.Params{"name": acctest.Name(), "type": "User"}).ID()
	s.admin.Later("deleteRole", api.Params{"id": role})
	s.admin.Do("createRolePermission",
		api.Params{"roleid": role, "rule": "destroyVirtualMachine", "permission": "deny"})
	s.admin.Do("createRolePermission", api.Params{"roleid": role, "rule": "*", "permission": "allow"})
	account := s.One("listAccounts", "account", nil)
	s.admin.Do("updateAccount", api.Params{"id": account.ID(), "roleid": role})
	s.admin.Later("updateAccount", api.Params{"id": account.ID(), "roleid": account.Text("roleid")})
}

func TestAccForbiddenDestroyChangesNothing(t *testing.T) {
	s := newTenantSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.offering("OFFERING", fixed, "", 0)
	w := s.workdir(s.single(`ip_address = "10.90.1.50"`))
	w.Must("apply", "-auto-approve")
	before := s.instance(w.ID(vmAddress))
	s.forbidDestroy()
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "role may not call destroyVirtualMachine")
	s.Check(s.instance(before.ID()), acctest.Attributes{
		"state": "Running", "name": s.fill("@NAME@"), "ipaddress": "10.90.1.50",
		"lastupdated": before.Text("lastupdated"),
	})
}

func TestAccAddressesChangeInPlace(t *testing.T) {
	s := newSite(t, acctest.New(t))
	front, back := s.network("FRONT", 1), s.network("BACK", 2)
	s.offering("OFFERING", fixed, "", 0)
	config := func(first, second string) string {
		return s.single("expunge = true\nip_address = \"10.90.1."+first+"\"") + s.fill(`
resource "cloudstack_instance" "two" {
  @PLACE@
  service_offering = "@OFFERING@"
  start_vm         = false
  expunge          = true
  network_interface {
    network_id = "@FRONT@"
  }
  network_interface {
    network_id = "@BACK@"
    ip_address = "10.90.2.`+second+`"
  }
}`)
	}
	w := s.workdir(config("50", "50"))
	w.Must("apply", "-auto-approve")
	id := w.ID(vmAddress)
	s.Do("addNicToVirtualMachine", api.Params{"virtualmachineid": id, "networkid": back})
	other := s.One("listNics", "nic", api.Params{"virtualmachineid": id, "networkid": back}).ID()
	s.Do("updateDefaultNicForVirtualMachine", api.Params{"virtualmachineid": id, "nicid": other})

	assert.Contains(t, w.Write(config("51", "51")).Apply(), "0 added, 2 changed, 0 destroyed")
	s.Check(s.instance(id), acctest.Attributes{
		"state": "Running", "nic.0.networkid": front, "nic.0.isdefault": "true", "nic.0.ipaddress": "10.90.1.51",
	})
	s.Check(s.instance(w.ID("cloudstack_instance.two")), acctest.Attributes{"nic.1.ipaddress": "10.90.2.51"})

	s.network("FRONT", 3)
	assert.Equal(t, acctest.Changes{vmAddress: "replace", "cloudstack_instance.two": "replace"},
		w.Write(config("51", "51")).Plan())
	w.Destroy()
}
