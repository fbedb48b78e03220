package infrastructure

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The server adds a physical network only to a disabled zone, and enables a zone only if it has its Management and
// Public traffic types. Those refer to the zone, so they come after it. A zone that cannot be enabled yet is therefore
// noted, and each new traffic type tries again. If the run ends first, the next plan shows the zone as disabled.

// zoneRun is what this run knows about one zone. Its lock is [lockZone].
type zoneRun struct {
	// toEnable is set while the zone waits for its traffic types.
	toEnable bool
	// madeStorage is the ID of the Storage traffic type that the server made when this run enabled the zone.
	madeStorage string
}

type zoneRuns struct{ sync.Map }

func lockZone(ctx context.Context, m *tf.Meta, id string) (run *zoneRun, unlock func(), err error) {
	entry, _ := tf.Shared[zoneRuns](m).LoadOrStore(id, &zoneRun{})
	run, _ = entry.(*zoneRun)
	unlock, err = m.Client.Lock(ctx, "the zone "+id)
	return run, unlock, err
}

// alone runs a step while this run changes nothing else in the zone. The server writes or deletes a row for each
// address of a pod or a range in one transaction, and such transactions block each other until one of them fails.
func alone(ctx context.Context, m *tf.Meta, zoneID string, step func() error) error {
	_, unlock, err := lockZone(ctx, m, zoneID)
	if err != nil {
		return err
	}
	defer unlock()
	return step()
}

// despiteDeadlocks repeats a write that the database rolled back because it met another write to the zone, such as a
// new network or host. For a pod and a range, the server hides that cause.
func despiteDeadlocks(ctx context.Context, write func() error) error {
	const attempts = 5
	attempt := 0
	return api.Poll(ctx, "other changes to the zone", func() (bool, error) {
		err := write()
		attempt++
		if attempt < attempts && api.Refused(err, api.CodeInternal,
			"Deadlock found", "Unable to persist IP address range", "Failed to save IPv4 range") {
			return false, nil
		}
		return true, err
	})
}

func setZoneState(ctx context.Context, m *tf.Meta, id, state string) error {
	run, unlock, err := lockZone(ctx, m, id)
	if err != nil {
		return err
	}
	defer unlock()
	if state == disabled {
		return changeZone(ctx, m.Client, id, api.Params{"allocationstate": disabled})
	}
	if err := run.enable(ctx, m.Client, id); err != nil {
		return err
	}
	holdUntilReady(m, id)
	if run.toEnable {
		tf.Warn(ctx, "The zone is not enabled yet", "CloudStack enables a zone only if it has a Management traffic "+
			"type and, without security groups, a Public one. The zone is enabled as soon as this apply adds them. "+
			"If it does not add them, the zone stays disabled, and the next plan shows this change again.")
	}
	return nil
}

// enable enables the zone, or notes that it lacks a traffic type.
func (run *zoneRun) enable(ctx context.Context, c *api.Client, id string) error {
	before, err := findTraffic(ctx, c, id, storageTraffic)
	if err != nil {
		return err
	}
	err = changeZone(ctx, c, id, api.Params{"allocationstate": enabled})
	if run.toEnable = api.Refused(err, api.CodeInvalid, "Unable to find the default physical network"); run.toEnable {
		return nil
	}
	if err != nil || before != nil {
		return err
	}
	made, err := findTraffic(ctx, c, id, storageTraffic)
	if made != nil {
		run.madeStorage = made.ID
	}
	return err
}

// whileDisabled runs a step that the server allows only in a disabled zone.
func whileDisabled(ctx context.Context, m *tf.Meta, id string, step func(context.Context) error) error {
	run, unlock, err := lockZone(ctx, m, id)
	if err != nil {
		return err
	}
	defer unlock()
	zone, err := zones.Get(ctx, m.Client, id)
	if err != nil {
		return err
	}
	if zone.Allocationstate != enabled {
		return step(ctx)
	}
	if err = changeZone(ctx, m.Client, id, api.Params{"allocationstate": disabled}); err == nil {
		err = step(ctx)
	}
	return errors.Join(err, api.Finish(ctx, func(ctx context.Context) error {
		if err := run.enable(ctx, m.Client, id); err != nil {
			return fmt.Errorf("the zone %q was disabled for this change, and is still disabled: %w", zone.Name, err)
		}
		return nil
	}))
}
