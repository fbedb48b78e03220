package infrastructure

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/systemvm"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// holdUntilReady makes what this run puts into a newly enabled zone wait until the zone works. If the run does not
// complete the zone, they go ahead, and the server says what is missing.
func holdUntilReady(m *tf.Meta, id string) {
	var running atomic.Bool
	m.HoldZone(id, func(ctx context.Context, m *tf.Meta, id string, config tf.Config) error {
		if !running.Load() {
			complete, err := m.AwaitOthers(ctx, "the rest of the zone", func() (bool, error) {
				return isComplete(ctx, m.Client, id)
			})
			if !complete {
				return err
			}
		}
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
		defer cancel()
		if !running.Load() {
			if err := awaitSystemVMs(ctx, m.Client, id); err != nil {
				return err
			}
			running.Store(true)
		}
		return awaitTemplate(ctx, m.Client, id, config.String("template"))
	})
}

// isComplete reports whether a zone has all that system VMs and routers need.
func isComplete(ctx context.Context, c *api.Client, id string) (bool, error) {
	zone, err := zones.Get(ctx, c, id)
	if err != nil || zone.Allocationstate != enabled {
		return false, err
	}
	parts := []api.Kind{
		kinds.StoragePool.With(api.Params{"status": "Up"}), kinds.Host.With(api.Params{"state": "Up"}),
		kinds.ImageStore, kinds.VLANRange,
	}
	for _, kind := range parts {
		if found, err := namesOf(ctx, c, kind, api.Params{"zoneid": id}); len(found) == 0 {
			return false, err
		}
	}
	networks, err := physicalNetworks.List(ctx, c, api.Params{"zoneid": id})
	for _, network := range networks {
		working := api.Params{"physicalnetworkid": network.Id, "name": virtualRouter, "state": enabled}
		if found, err := providers.List(ctx, c, working); err != nil || len(found) > 0 {
			return err == nil, err
		}
	}
	return false, err
}

func awaitSystemVMs(ctx context.Context, c *api.Client, zoneID string) error {
	const what = "the secondary storage VM of the new zone. The management server's log says why it does not start"
	return api.Poll(ctx, what, func() (bool, error) {
		vms, err := systemvm.List(ctx, c, api.Params{"zoneid": zoneID})
		return slices.ContainsFunc(vms, func(vm *systemvm.VM) bool {
			return vm.Type == systemvm.SecondaryStorage && vm.State == "Running" && vm.Agent == "Up"
		}), err
	})
}

// onItsWay matches the status of a template whose download has not failed.
var onItsWay = regexp.MustCompile(`^$|% Downloaded|^Installing|^Processing|^Download Complete`)

// awaitTemplate waits while the new zone downloads its copy of a template. The create reports one that is not there.
func awaitTemplate(ctx context.Context, c *api.Client, zoneID, nameOrID string) error {
	if nameOrID == "" {
		return nil
	}
	filters := api.Params{"templatefilter": "all", "listall": "true", "zoneid": zoneID, "name": nameOrID}
	if api.IsUUID(nameOrID) {
		filters = api.Params{"templatefilter": "all", "listall": "true", "zoneid": zoneID, "id": nameOrID}
	}
	return api.Poll(ctx, fmt.Sprintf("the new zone to download the template %q", nameOrID), func() (bool, error) {
		copies, err := api.ListerOf[cloudstack.Template](kinds.Template).List(ctx, c, filters)
		ready := slices.ContainsFunc(copies, func(t *cloudstack.Template) bool { return t.Isready })
		coming := slices.ContainsFunc(copies, func(t *cloudstack.Template) bool {
			return onItsWay.MatchString(t.Status)
		})
		return ready || !coming, err
	})
}
