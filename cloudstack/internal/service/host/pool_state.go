package host

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// awaitHost waits until a host can connect to a new pool, and returns the hypervisor for the pool.
func awaitHost(ctx context.Context, m *tf.Meta, place placement) (hypervisor string, err error) {
	filters := api.Params{"zoneid": place.zoneID, "clusterid": place.clusterID, "state": up, "details": "min"}
	where := "cluster"
	if place.clusterID == "" {
		where, filters["resourcestate"] = "zone", enabled
	}
	var present []string
	arrived, err := m.AwaitOthers(ctx, "a host of the pool's "+where+" to be Up", func() (bool, error) {
		found, err := hosts.List(ctx, m.Client, api.WithoutEmpty(filters))
		for _, host := range found {
			if slices.Contains([]string{"", "Any", host.Hypervisor}, place.hypervisor) {
				present = append(present, host.Hypervisor)
			}
		}
		return len(present) > 0, err
	})
	// A zone-wide pool can be added without a host, but the server then does not check the storage.
	if err == nil && !arrived && (place.clusterID != "" || place.hypervisor == "") {
		err = fmt.Errorf("CloudStack adds a pool only when a host of its %s is up, and there is none. Add a host. "+
			"If this configuration does, put that host into the pool's depends_on", where)
	}
	if err != nil || place.hypervisor != "" {
		return place.hypervisor, err
	}
	if present = slices.Compact(slices.Sorted(slices.Values(present))); len(present) > 1 {
		return "", fmt.Errorf("hypervisor is needed, because the zone has hosts with %s",
			strings.Join(present, " and "))
	}
	return present[0], nil
}

// changePoolState gives the pool a state. If that fails, the pool goes back to the state that it had.
func changePoolState(ctx context.Context, c *api.Client, id, wanted string) error {
	pool, err := pools.Get(ctx, c, id)
	if err != nil || pool.State == wanted {
		return err
	}
	if wanted == maintenance {
		unlock, err := lockRemovals(ctx, c, pool.Zoneid)
		if err != nil {
			return err
		}
		defer unlock()
		if err := refuseRunning(ctx, c, id); err != nil {
			return err
		}
	}
	if err := movePool(ctx, c, id, wanted); err != nil {
		return errors.Join(err, restorePool(ctx, c, id, pool.State))
	}
	return nil
}

func restorePool(ctx context.Context, c *api.Client, id, state string) error {
	if state != up && state != disabled {
		return nil
	}
	return api.Finish(ctx, func(ctx context.Context) error { return movePool(ctx, c, id, state) })
}

// movePool takes the server's steps between two states, all of which lead through Up.
func movePool(ctx context.Context, c *api.Client, id, wanted string) error {
	pool, err := pools.Get(ctx, c, id)
	if err != nil || pool.State == wanted {
		return err
	}
	enable := func(on bool) error {
		return c.Exec(ctx, byID("updateStoragePool", id).With(api.Params{"enabled": strconv.FormatBool(on)}))
	}
	switch {
	case pool.State == disabled:
		err = enable(true)
	case pool.State != up && wanted != maintenance:
		err = c.Exec(ctx, byID("cancelStorageMaintenance", id))
	}
	switch {
	case err != nil || wanted == up:
		return err
	case wanted == disabled:
		return enable(false)
	}
	return c.Exec(ctx, byID("enableStorageMaintenance", id))
}

// refuseRunning names the instances that the server would stop to begin a pool's maintenance.
func refuseRunning(ctx context.Context, c *api.Client, id string) error {
	found, err := volumes.ListWithHidden(ctx, c, api.Params{"storageid": id})
	found = slices.DeleteFunc(found, func(v *volume) bool {
		return v.MachineID == "" || !(&machine{State: v.MachineState}).active()
	})
	if err != nil || len(found) == 0 {
		return err
	}
	return fmt.Errorf("state: for a maintenance, CloudStack would stop the instances that use these volumes: %s. "+
		"Stop the instances or migrate the volumes first", describe(found))
}
