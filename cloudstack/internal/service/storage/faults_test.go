package storage_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccDiskRefusals(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	vm := instances(cloud, "", 1)[0]
	w := cloud.Workdir(disk(cloud, "shrinks", "a", `disk_offering = "Medium"`))
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()
	output := w.Write(disk(cloud, "shrinks", "a", `disk_offering = "Small"`) +
		disk(cloud, "sizeless", "b", `disk_offering = "Custom"`) +
		disk(cloud, "undersized", "c", "disk_offering = \"Medium\"\nsize = 10") +
		disk(cloud, "bare", "d", "") +
		disk(cloud, "nowhere", "e", "disk_offering = \"Small\"\nattach = true") +
		disk(cloud, "idle", "f", "disk_offering = \"Small\"\nvirtual_machine_id = %q", vm) +
		disk(cloud, "placed", "h", "disk_offering = \"Small\"\ndevice_id = 5")).ApplyFails()
	for _, problem := range []string{
		"size would shrink from 20 to 5 GiB", "size is missing", `"Medium" gives 20 GiB`, "disk_offering is missing",
		"virtual_machine_id is missing", "Error: virtual_machine_id has no effect without attach",
		"Error: device_id has no effect without attach",
	} {
		assert.Contains(t, output, problem)
	}
	assert.Empty(t, cloud.Writes())
	assert.Contains(t, w.Write(disk(cloud, "cd", "g", "device_id = 3")).Fails("validate"), "3 is the CD drive")
}

func TestAccExistingDiskWithAnInstanceButNoAttach(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	vm := instances(cloud, "", 1)[0]
	config := func(more string) string {
		return disk(cloud, "d", name, "disk_offering = \"Small\"\nvirtual_machine_id = %q\n%s", vm, more)
	}
	w := cloud.Workdir(config("attach = false"))
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "has no effect")
	w.Write(config("attach = false\ntags = { a = \"b\" }")).Must("apply", "-auto-approve")
	w.Write(config(`tags = { a = "b" }`))
	assert.Contains(t, w.Fails("plan"), "Error: virtual_machine_id has no effect", "also after an update")
	assert.Contains(t, w.DropPrivateState().NoChanges(), "virtual_machine_id has no effect without attach")
	assert.Contains(t, w.Fails("plan", "-replace", "cloudstack_disk.d"), "Error: virtual_machine_id has no effect")
	w.Destroy()
}

func TestAccDriftBlocksNoDestroy(t *testing.T) {
	cloud := acctest.New(t)
	name := acctest.Name()
	config := func(edited int) string {
		return disk(cloud, "grown", name, "disk_offering = \"Custom\"\nsize = 1") +
			disk(cloud, "moved", name, `disk_offering = "Small"`) +
			disk(cloud, "edited", name, "disk_offering = \"Custom\"\nsize = %d", edited)
	}
	w := cloud.Workdir(config(2))
	w.Must("apply", "-auto-approve")
	grown := w.ID("cloudstack_disk.grown")
	cloud.Do("resizeVolume", api.Params{"id": grown, "size": "3"})
	cloud.Do("resizeVolume",
		api.Params{"id": w.ID("cloudstack_disk.moved"), "diskofferingid": offeringID(cloud, "Medium")})

	output := w.ApplyFails()
	assert.Contains(t, output, "Applying this update will fail: size would shrink from")
	assert.Contains(t, output,
		"Error: size would shrink from 3 to 1 GiB, which cuts off data. To keep the data, set size = 3")
	assert.Contains(t, output, "Error: size would shrink from 20 to 5 GiB")
	assert.Equal(t, gibibytes(3), volume(cloud, grown).Text("size"))
	assert.Contains(t, w.Write(config(1)).Fails("plan"), "Error: size would shrink from 2 to 1 GiB",
		"an edit still fails the plan")

	// The failed apply has saved the drifted sizes, so this refresh sees no change.
	w.Write(config(2)).Destroy()
	assert.Empty(t, volumes(cloud, api.Params{"keyword": name}))
}

func TestAccDiskFaults(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	vms := instances(cloud, "", 2)
	config := func(size int, vm string) string {
		return disk(cloud, "d", "d", "disk_offering = \"Custom\"\nsize = %d\nattach = true\nvirtual_machine_id = "+
			"%q\nreattach_on_change = true", size, vm)
	}
	inject := func(kind simulator.FaultKind, command string) {
		cloud.Sim.Inject(simulator.Fault{Kind: kind, Command: command})
	}

	inject(simulator.ResetAfter, "createVolume")
	inject(simulator.FailJob, "attachVolume")
	w := cloud.Workdir(strings.Replace(config(1, vms[0]), "size", "delete_protection = true\nsize", 1))
	w.ApplyFails()
	w.Check("cloudstack_disk.d", attributes{"(status)": "tainted"})
	inject(simulator.CutOff, "attachVolume")
	w.Write(config(1, vms[0])).Must("apply", "-auto-approve")
	assert.Len(t, volumes(cloud, api.Params{"name": "d"}), 1)
	id := w.ID("cloudstack_disk.d")

	t.Log("a disk that was detached for a resize or a move that fails goes back")
	inject(simulator.FailJob, "resizeVolume")
	cloud.Sim.ResetRequests()
	w.Write(config(2, vms[0])).ApplyFails()
	assert.Equal(t, []string{"detachVolume", "resizeVolume", "attachVolume"}, cloud.Writes())
	inject(simulator.FailJob, "attachVolume")
	w.Write(config(1, vms[1])).ApplyFails()
	w.Check("cloudstack_disk.d", attributes{"size": "1", "virtual_machine_id": vms[0]})
	cloud.Check(volume(cloud, id), attributes{"size": gibibytes(1), "virtualmachineid": vms[0]})

	t.Log("an attachment that is someone else's is neither adopted nor undone")
	w.Write(config(1, vms[0]) + fmt.Sprintf("resource \"cloudstack_attach_volume\" \"a\" {\nvolume_id = "+
		"%q\nvirtual_machine_id = %q\n}", id, vms[0]))
	assert.Contains(t, w.ApplyFails(), "is attached already")
	assert.NotContains(t, w.State(), "cloudstack_attach_volume.a")

	t.Log("the instance, and then the disk, go away between plan and apply")
	w.Write(config(2, vms[1])).Must("plan", "-out=plan")
	cloud.Do("destroyVirtualMachine", api.Params{"id": vms[0], "expunge": "true"})
	w.Must("apply", "plan")
	cloud.Check(volume(cloud, id), attributes{"size": gibibytes(2), "virtualmachineid": vms[1]})
	cloud.Do("detachVolume", api.Params{"id": id})
	cloud.Do("destroyVolume", api.Params{"id": id})
	w.Destroy("-refresh=false")
}

func TestAccDisksShareTheirRefresh(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(disk(cloud, "d", "d", "count = 40\ndisk_offering = \"Small\""))
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()
	w.NoChanges()
	assert.LessOrEqual(t, len(cloud.Sim.Requests()), 8)
}

func TestAccDiskThatTimesOutStaysInState(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: time.Hour})
	w := cloud.Workdir("")
	// On a busy machine the time can run out before the disk is asked for.
	for limit := time.Second; len(cloud.Writes()) == 0; limit *= 4 {
		w.Write(disk(cloud, "d", "d", "disk_offering = \"Small\"\ntimeouts {\ncreate = %q\n}", limit))
		require.Contains(t, w.ApplyFails(), "Raise timeouts.create")
	}
	w.Check("cloudstack_disk.d", attributes{"(status)": "tainted", "id": cloud.One("listVolumes", "volume", nil).ID()})
}

// The server takes longer than request_timeout to accept the create, so at first there is no job to be found.
func TestAccSlowCreateMakesOneDisk(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	var misses atomic.Int64
	var held atomic.Pointer[http.Request]
	proxy := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		command := in.URL.Query().Get("command")
		if command == "createVolume" && held.CompareAndSwap(nil, in.Clone(context.WithoutCancel(in.Context()))) {
			<-in.Context().Done()
			return
		}
		if command == "queryAsyncJobResult" && misses.Add(1) == 6 {
			cloud.Sim.ServeHTTP(httptest.NewRecorder(), held.Load())
		}
		cloud.Sim.ServeHTTP(out, in)
	}))
	t.Cleanup(proxy.Close)
	w := cloud.Workdir(disk(cloud, "d", "d", `disk_offering = "Small"`))
	w.Env = append(w.Env, "CLOUDSTACK_API_URL="+proxy.URL+"/client/api", "CLOUDSTACK_HTTP_GET_ONLY=true",
		"CLOUDSTACK_REQUEST_TIMEOUT=2")
	w.Must("apply", "-auto-approve")
	assert.Equal(t, cloud.One("listVolumes", "volume", nil).ID(), w.ID("cloudstack_disk.d"))
}
