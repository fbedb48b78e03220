package compute

import (
	"context"
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// A gpuPool stands for the devices among which the server chooses when it starts an instance. The host is not known
// before the start, and the profiles of one card share its devices, so no smaller pool would be safe.
type gpuPool struct {
	zoneID string
	// card is a name, because an instance shows the ID to root admins only. It is "" if the instance needs no device.
	card string
}

func gpuPoolOf(vm *instance) gpuPool { return gpuPool{zoneID: vm.Zoneid, card: vm.Gpucardname} }

// startInTurn runs a start, and returns its job too if the server accepted it. Starts that use one pool take turns,
// because the server chooses a device without a lock and can give it to both. A turn lasts for the whole job, since
// nothing tells a plain user that the device is recorded. No other lock is taken during a turn.
func startInTurn(ctx context.Context, c *api.Client, pool gpuPool, start api.Request) (*api.Job, api.Reply, error) {
	unlock := func() {}
	if pool.card != "" {
		var err error
		unlock, err = c.Lock(ctx, fmt.Sprintf("the GPUs of card %q in zone %s", pool.card, pool.zoneID))
		if err != nil {
			return nil, api.Reply{}, err
		}
	}
	job, err := c.Start(ctx, start)
	if err != nil {
		unlock()
		return nil, api.Reply{}, err
	}
	result, err := job.Wait(ctx)
	if pool.card != "" && err != nil && ctx.Err() != nil {
		// The job goes on after Ctrl-C or a timeout, and other instances may still be started, as by a rollback.
		go func() {
			defer unlock()
			_, _ = job.WaitOut(ctx)
		}()
	} else {
		unlock()
	}
	return job, result, err
}
