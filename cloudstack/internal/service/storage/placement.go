package storage

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/snapshotted"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	instanceRemedy    = "Use the id of a cloudstack_instance"
	deviceDescription = "Position among the instance's disks: 1, 2, or 4 and up. By default, the lowest free one is " +
		"used."
)

var validateDevice = tf.Check(func(id int) string {
	if id < 0 || id == 3 {
		return fmt.Sprintf("must be 1, 2, or 4 and up, not %d: 3 is the CD drive", id)
	}
	return ""
})

// A placement is where a volume is attached. The zero value is detached, and device 0 is whichever is free.
type placement struct {
	instanceID string
	device     int
}

func placementOf(v *cloudstack.Volume) placement {
	return placement{v.Virtualmachineid, int(v.Deviceid)}
}

// satisfies reports whether a volume that is here need not move to be where it is wanted.
func (p placement) satisfies(wanted placement) bool {
	return p.instanceID == wanted.instanceID && (wanted.device == 0 || wanted.device == p.device)
}

func (p placement) attachRequest(volumeID string) api.Request {
	params := api.SDK.Volume.NewAttachVolumeParams(volumeID, p.instanceID)
	tf.SetGiven(params.SetDeviceid, int64(p.device))
	return api.Build(api.SDK.Volume.AttachVolume, params)
}

// attach puts a detached volume there. For the zero placement it does nothing.
func (p placement) attach(ctx context.Context, c *api.Client, volumeID string) error {
	if p.instanceID == "" {
		return nil
	}
	return explainSnapshots(ctx, c, c.Exec(ctx, p.attachRequest(volumeID)), volumeID, p.instanceID)
}

func detach(ctx context.Context, c *api.Client, volumeID string) error {
	p := api.SDK.Volume.NewDetachVolumeParams()
	p.SetId(volumeID)
	err := c.Exec(ctx, api.Build(api.SDK.Volume.DetachVolume, p))
	if api.Refused(err, api.CodeInvalid, "is not attached to a VM") {
		return nil // Destroying an instance detaches its volumes.
	}
	return explainSnapshots(ctx, c, err, volumeID, "")
}

// explainSnapshots names the instance snapshots that are in the way of a change to a volume. instanceID is the instance
// that the volume is being attached to, or "" for the one that has it.
func explainSnapshots(ctx context.Context, c *api.Client, failure error, volumeID, instanceID string) error {
	if !snapshotted.Caused(failure) {
		return failure
	}
	v, err := volumes.Get(ctx, c, volumeID)
	if err != nil {
		return failure
	}
	return snapshotted.Explain(ctx, c, failure, cmp.Or(instanceID, v.Virtualmachineid), v.Projectid)
}

// move detaches a volume, runs meanwhile, and attaches the volume where it is wanted. Ctrl-C does not cut these steps.
// After a failure, the volume goes back to where it was.
func move(
	ctx context.Context, c *api.Client, v *cloudstack.Volume, to placement, meanwhile func(context.Context) error,
) error {
	from := placementOf(v)
	steps := func(ctx context.Context) error {
		if err := meanwhile(ctx); err != nil {
			return err
		}
		return to.attach(ctx, c, v.Id)
	}
	if from.instanceID == "" {
		return steps(ctx)
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		if err := detach(ctx, c, v.Id); err != nil {
			return err
		}
		return steps(ctx)
	}, func(ctx context.Context) error {
		if err := from.restore(ctx, c, v); err != nil {
			return fmt.Errorf("the disk may be detached from instance %s until the next apply: %w", from.instanceID,
				err)
		}
		return nil
	})
}

// restore attaches a volume here if it is detached. It first waits for a job that still works on the volume.
func (p placement) restore(ctx context.Context, c *api.Client, v *cloudstack.Volume) error {
	return api.Poll(ctx, "volume "+v.Id+" to be ready", func() (bool, error) {
		now, err := volumes.GetIn(ctx, c, v.Id, v.Projectid)
		switch {
		case err != nil || now.Virtualmachineid != "":
			return true, err
		case now.State != "Ready" && now.State != "Allocated":
			return false, nil
		}
		return true, p.attach(ctx, c, v.Id)
	})
}
