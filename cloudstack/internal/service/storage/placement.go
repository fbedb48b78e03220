package storage

import (
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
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
	_, err := c.RunJob(ctx, p.attachRequest(volumeID))
	return err
}

func detach(ctx context.Context, c *api.Client, volumeID string) error {
	p := api.SDK.Volume.NewDetachVolumeParams()
	p.SetId(volumeID)
	_, err := c.RunJob(ctx, api.Build(api.SDK.Volume.DetachVolume, p))
	if api.Refused(err, api.CodeInvalid, "is not attached to a VM") {
		return nil // Destroying an instance detaches its volumes.
	}
	return err
}
