// Package gputurn keeps apart the jobs in which the server chooses GPU devices. It chooses without a lock, and can give
// one device to two instances. It does so at a start, and again for a running instance whenever it describes that
// instance to its host: to add or remove a NIC, to attach or detach an ISO, and to migrate it for a resize.
package gputurn

import (
	"context"
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// A Pool stands for the devices among which the server chooses for an instance. The host is not known before a start,
// and the profiles of one card share its devices, so no smaller pool would be safe.
type Pool struct {
	ZoneID string
	// Card is a name, because an instance shows the ID to root admins only. It is "" if the instance needs no device.
	Card string
}

// Run runs a request in the pool's next turn, and returns its job too if the server accepted it. A turn lasts for the
// whole job, since nothing tells a plain user that the device is recorded. No other lock is taken during a turn.
func Run(ctx context.Context, c *api.Client, pool Pool, request api.Request) (*api.Job, api.Reply, error) {
	unlock := func() {}
	if pool.Card != "" {
		var err error
		unlock, err = c.Lock(ctx, fmt.Sprintf("the GPUs of card %q in zone %s", pool.Card, pool.ZoneID))
		if err != nil {
			return nil, api.Reply{}, err
		}
	}
	job, err := c.Start(ctx, request)
	if err != nil {
		unlock()
		return nil, api.Reply{}, err
	}
	result, err := job.Wait(ctx)
	if pool.Card != "" && err != nil && ctx.Err() != nil {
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
