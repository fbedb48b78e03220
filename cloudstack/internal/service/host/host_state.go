package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const errorInMaintenance = "ErrorInMaintenance"

// enteringMaintenance reports whether a host's resource state is that of a maintenance that is not reached yet.
func enteringMaintenance(state string) bool {
	return slices.Contains([]string{"PrepareForMaintenance", "ErrorInPrepareForMaintenance", errorInMaintenance}, state)
}

// applyHostState gives the host the state that maintenance and allocation_state describe.
func applyHostState(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	plan := tf.PlanOf(d)
	if !d.IsNewResource() && plan.Known("resource_state") {
		return nil
	}
	host, err := hosts.Get(ctx, c, d.Id())
	if err != nil {
		return err
	}
	declared := tf.ConfigOf(d).Has("maintenance")
	switch {
	case declared && plan.Bool("maintenance"):
		return enterMaintenance(ctx, c, d.Id(), host.Clusterid)
	case !declared && (host.Resourcestate == maintenance || enteringMaintenance(host.Resourcestate)):
		return nil
	}
	return putInService(ctx, c, d.Id(), tf.Chosen(d, "allocation_state", enabled, disabled))
}

// putInService ends any maintenance, and leaves the host Enabled or Disabled.
func putInService(ctx context.Context, c *api.Client, id, wanted string) error {
	host, err := hosts.Get(ctx, c, id)
	if err != nil {
		return err
	}
	if host.Resourcestate == maintenance || enteringMaintenance(host.Resourcestate) {
		if err := c.Exec(ctx, byID("cancelHostMaintenance", id)); err != nil {
			return err
		}
		host.Resourcestate = enabled
	}
	if host.Resourcestate == wanted {
		return nil
	}
	return allocate(ctx, c, id, wanted)
}

func allocate(ctx context.Context, c *api.Client, id, state string) error {
	// The server takes the name of the event here, and not that of the state.
	event := map[string]string{enabled: "Enable", disabled: "Disable"}[state]
	return c.Exec(ctx, byID("updateHost", id).With(api.Params{"allocationstate": event}).Repeatable())
}

// enterMaintenance moves everything off the host. If that fails, the host goes back to the state that it had.
func enterMaintenance(ctx context.Context, c *api.Client, id, clusterID string) error {
	// The server prepares only one host of a cluster at a time.
	unlock, err := c.Lock(ctx, "the maintenance of cluster "+clusterID)
	if err != nil {
		return err
	}
	defer unlock()
	host, err := hosts.Get(ctx, c, id)
	if err != nil || host.Resourcestate == maintenance {
		return err
	}
	if err := refuseImmovable(ctx, c, id); err != nil {
		return err
	}
	if err = prepare(ctx, c, id, host.Resourcestate); err == nil {
		return nil
	}
	return api.Finish(ctx, func(ctx context.Context) error {
		if left, _ := machinesOn(ctx, c, id); len(left.all()) > 0 {
			err = fmt.Errorf("%w. These did not move: %s. Stop them, or make room for them on another host of the "+
				"cluster", err, describe(left.all()))
		}
		if enteringMaintenance(host.Resourcestate) {
			return err
		}
		return errors.Join(err, putInService(ctx, c, id, host.Resourcestate))
	})
}

func prepare(ctx context.Context, c *api.Client, id, state string) error {
	// The server has no way from Disabled to Maintenance.
	if state == disabled {
		if err := allocate(ctx, c, id, enabled); err != nil {
			return err
		}
	}
	if !enteringMaintenance(state) || state == errorInMaintenance {
		err := patience{limit: timeout}.retry(ctx, func() (bool, error) {
			err := c.Exec(ctx, byID("prepareHostForMaintenance", id))
			return api.Refused(err, 0, "Please wait for them to complete"), err
		})
		if err != nil {
			return err
		}
	}
	return api.Poll(ctx, "the host's instances to move", func() (bool, error) {
		host, err := hosts.Get(ctx, c, id)
		switch {
		case err != nil:
			return false, err
		case host.Resourcestate == errorInMaintenance:
			return false, errors.New("CloudStack could not empty the host")
		case host.Resourcestate != maintenance && !enteringMaintenance(host.Resourcestate):
			return false, errors.New("the maintenance was cancelled outside Terraform")
		}
		return host.Resourcestate == maintenance, nil
	})
}

// refuseImmovable names the instances that the server would power off to begin a maintenance.
func refuseImmovable(ctx context.Context, c *api.Client, id string) error {
	found, err := instances.ListWithHidden(ctx, c, api.Params{"hostid": id})
	found = slices.DeleteFunc(found, func(m *machine) bool { return !m.active() || !m.hasGPU() })
	if err != nil || len(found) == 0 {
		return err
	}
	return fmt.Errorf("maintenance: these instances have a GPU and cannot move, so CloudStack would power them off: "+
		"%s. Stop them first", describe(found))
}
