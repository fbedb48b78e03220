package host

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	devices = api.ListerOf[cloudstack.GpuDevice](kinds.GPUDevice)

	errPreventDestroy = errors.New("the host was not deleted, because prevent_destroy is true. " +
		"Set it to false and apply, and then destroy again")
)

func planHostDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	if state.Bool("prevent_destroy") {
		tf.Warn(ctx, "The host is protected", "Its delete will fail, because prevent_destroy is true in the state.")
		return
	}
	found, err := machinesOn(ctx, m.Client, state.String("id"))
	if err != nil || len(found.ofUsers()) == 0 {
		return
	}
	outcome := "the delete fails, because force_destroy is not set"
	if state.Bool("force_destroy") {
		outcome = "they are stopped, because force_destroy is set"
	}
	tf.Warn(ctx, "The deleted host is in use", "The host %q runs %s. Unless they are gone by then, %s.",
		state.String("name"), describe(found.ofUsers()), outcome)
}

func deleteHost(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.Get[bool](d, "prevent_destroy") {
		return errPreventDestroy
	}
	err := awaitDeparture(ctx, m, "the host's instances and routers", func() (int, error) {
		found, err := machinesOn(ctx, m.Client, d.Id())
		return len(found.ofUsers()), err
	})
	if err != nil {
		return err
	}
	unlock, err := lockRemovals(ctx, m.Client, tf.Get[string](d, "zone_id"))
	if err != nil {
		return err
	}
	defer unlock()
	host, err := hosts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	r := hostRemoval{client: m.Client, host: host, force: tf.Get[bool](d, "force_destroy")}
	if err := r.checkLocalStorage(ctx); err != nil {
		return err
	}
	// The host stays enabled for this, since only an enabled host erases the disks of a system VM.
	if err := patienceOf(d, "destroy_timeout").retry(ctx, func() (bool, error) { return r.vacate(ctx) }); err != nil {
		return err
	}
	return api.FinishOrUndo(ctx, r.remove, func(ctx context.Context) error {
		if host.Resourcestate != enabled {
			return nil
		}
		return putInService(ctx, m.Client, host.Id, enabled)
	})
}

// A hostRemoval is the delete of one host. The server's own check is maintenance, which the last host of a zone with
// system VMs never reaches. So the provider makes the checks, and then forces the delete.
type hostRemoval struct {
	client *api.Client
	host   *cloudstack.Host
	force  bool
	// emptyLocalPool is set if the host has local storage with nothing of a tenant on it. Such a pool goes with the
	// host, since its record would keep the cluster from being deleted.
	emptyLocalPool bool
}

func (r *hostRemoval) checkLocalStorage(ctx context.Context) error {
	local, err := pools.List(ctx, r.client, api.Params{"scope": "HOST", "clusterid": r.host.Clusterid})
	if err != nil {
		return err
	}
	var held []*volume
	own := false
	for _, pool := range local {
		if pool.Scope == "HOST" && pool.Ipaddress == r.host.Ipaddress {
			found, err := contentsOf(ctx, r.client, pool.Id)
			if err != nil {
				return err
			}
			own, held = true, append(held, found.needed()...)
		}
	}
	if len(held) > 0 && !r.force {
		return fmt.Errorf("the host %q was not deleted, because its local storage holds these volumes: %s. "+
			"Migrate or delete them, or apply force_destroy = true", r.host.Name, describe(held))
	}
	r.emptyLocalPool = own && len(held) == 0
	return nil
}

// occupants returns what runs on the host, and refuses the machines of tenants unless the delete is forced.
func (r *hostRemoval) occupants(ctx context.Context) (machines, error) {
	found, err := machinesOn(ctx, r.client, r.host.Id)
	if err == nil && len(found.ofUsers()) > 0 && !r.force {
		err = fmt.Errorf("the host %q was not deleted, because it runs %s. Apply maintenance = true to move them, "+
			"or force_destroy = true to stop them", r.host.Name, describe(found.ofUsers()))
	}
	return found, err
}

func (r *hostRemoval) vacate(ctx context.Context) (again bool, err error) {
	found, err := r.occupants(ctx)
	if err != nil {
		return false, err
	}
	// A forced delete marks an instance as stopped without waiting for the hypervisor, where it could go on running.
	forced := api.Params{"forced": strconv.FormatBool(r.host.State != up)}
	for _, instance := range found.instances {
		if !instance.HighlyAvailable {
			if err := r.client.Exec(ctx, byID("stopVirtualMachine", instance.ID).With(forced)); err != nil {
				return false, fmt.Errorf("stopping the instance %s: %w", instance, err)
			}
		}
	}
	if r.host.State != up {
		return false, nil
	}
	err = systemvm.Destroy(ctx, r.client, api.Params{"hostid": r.host.Id}, nil)
	return api.Refused(err, api.CodeInternal), err
}

func (r *hostRemoval) remove(ctx context.Context) error {
	// Nothing new can arrive on a disabled host, so the second look is final.
	if r.host.Resourcestate == enabled {
		if err := allocate(ctx, r.client, r.host.Id, disabled); err != nil {
			return err
		}
	}
	if _, err := r.occupants(ctx); err != nil {
		return err
	}
	found, err := devices.List(ctx, r.client, api.Params{"hostid": r.host.Id})
	if err != nil && !api.IsUnknownCommand(err) {
		return err
	}
	p := api.SDK.Host.NewDeleteHostParams(r.host.Id)
	p.SetForced(true)
	tf.SetGiven(p.SetForcedestroylocalstorage, r.emptyLocalPool)
	if err := hosts.Delete(ctx, r.client, r.host.Id, "", api.Build(api.SDK.Host.DeleteHost, p)); err != nil {
		return err
	}
	r.deleteDevices(ctx, found)
	return nil
}

// deleteDevices removes the records that the server leaves behind, which would keep their cards and profiles from
// being deleted. The host is gone by now, so a failure can only be a warning.
func (r *hostRemoval) deleteDevices(ctx context.Context, found []*cloudstack.GpuDevice) {
	var free, held []string
	for _, device := range found {
		if device.Virtualmachineid == "" {
			free = append(free, device.Id)
		} else {
			held = append(held, fmt.Sprintf("%s (instance %q)", device.Id, device.Virtualmachinename))
		}
	}
	if len(held) > 0 {
		tf.Warn(ctx, "GPU devices of the deleted host are left", "Stopped instances still hold these devices: %s. "+
			"Delete them with deleteGpuDevice after the instances have started elsewhere.", tf.Enumerate(held))
	}
	if len(free) == 0 {
		return
	}
	p := api.SDK.GPU.NewDeleteGpuDeviceParams(free)
	err := r.client.Exec(ctx, api.Build(api.SDK.GPU.DeleteGpuDevice, p).Repeatable().Changes(kinds.GPUDevice))
	if err != nil && !api.IsUnknownID(err) && !api.Refused(err, api.CodeInternal, "No GPU devices found") {
		tf.Warn(ctx, "GPU devices of the deleted host are left", "%s. Delete them with deleteGpuDevice ids=%s.",
			err, strings.Join(free, ","))
	}
}
