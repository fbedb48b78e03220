package storage

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var offerings = api.ListerOf[cloudstack.DiskOffering](kinds.DiskOffering.With(api.Params{"state": ""}))

func getOffering(ctx context.Context, c *api.Client, id string) (*cloudstack.DiskOffering, error) {
	rows, err := offerings.ListOnce(ctx, c, api.Params{"id": id})
	switch {
	case err != nil && !api.IsUnknownID(err):
		return nil, err
	case len(rows) == 0:
		return nil, fmt.Errorf("there is no disk offering with ID %s that the caller may use. Choose another", id)
	}
	return rows[0], nil
}

// sizing is a wanted change of size or offering. Sizes are in GiB.
type sizing struct {
	// offering is nil if it stays the same.
	offering *cloudstack.DiskOffering
	// kept is the offering that stays, if it is known.
	kept *cloudstack.DiskOffering
	// size is 0 if it is left out, and current for a new volume.
	size, current int
	shrinkOK      bool
}

// A step is the offering and size of one request. Zero values are not sent.
type step struct {
	offeringID string
	size       int
}

// steps returns the requests that lead to the wanted size. The server drops a size that comes with a fixed offering, so
// growing past one takes a second step.
func (s sizing) steps() ([]step, error) {
	o, size := s.offering, cmp.Or(s.size, s.current)
	switch {
	case o == nil && size == s.current:
		return nil, nil
	case o == nil && s.kept != nil && s.kept.Disksizestrictness:
		return nil, fmt.Errorf("size is %d, but the disk offering %q is strict, and keeps the volume at %d GiB. Put size back, or taint the "+
			"resource to get a new, empty volume on another offering", size, s.kept.Name, s.current)
	case o == nil:
		return []step{{size: size}}, s.checkShrink(size)
	case o.Iscustomized && size == 0:
		return nil, fmt.Errorf("size is missing, and the disk offering %q leaves it open. Set size, in GiB", o.Name)
	case o.Iscustomized:
		return []step{{o.Id, size}}, s.checkShrink(size)
	}
	switch fixed := int(o.Disksize); {
	case s.size == 0 || s.size == fixed:
		return []step{{offeringID: o.Id}}, s.checkShrink(fixed)
	case s.size < fixed || o.Disksizestrictness:
		return nil, fmt.Errorf("size is %d, but the disk offering %q gives %d GiB. Remove size, or choose a custom offering", s.size, o.Name, fixed)
	case s.current > fixed:
		return nil, fmt.Errorf("the disk offering %q would cut the volume from %d to %d GiB before it could grow to size %d. "+
			"Choose a custom offering, or a larger one", o.Name, s.current, fixed, s.size)
	}
	return []step{{offeringID: o.Id}, {size: s.size}}, nil
}

func (s sizing) checkShrink(size int) error {
	if size >= s.current || s.shrinkOK {
		return nil
	}
	return fmt.Errorf("size would shrink from %d to %d GiB, which cuts off data. Set shrink_ok = true to allow it, "+
		"or taint the resource to get a new, empty volume", s.current, size)
}

// resizeSteps returns the requests that give a volume the configured size on the offering with this ID.
func resizeSteps(ctx context.Context, d *schema.ResourceData, m *tf.Meta, v *cloudstack.Volume, offeringID string) ([]step, error) {
	s := sizing{size: tf.PlanOf(d).Int("size"), current: int(v.Size / gibibyte), shrinkOK: tf.Get[bool](d, "shrink_ok")}
	if offeringID != v.Diskofferingid {
		var err error
		if s.offering, err = getOffering(ctx, m.Client, offeringID); err != nil {
			return nil, err
		}
	} else if !d.HasChange("size") {
		return nil, nil
	}
	return s.steps()
}

func resize(ctx context.Context, c *api.Client, id string, steps []step, shrinkOK bool) error {
	for _, next := range steps {
		p := api.SDK.Volume.NewResizeVolumeParams(id)
		p.SetShrinkok(shrinkOK)
		tf.SetGiven(p.SetDiskofferingid, next.offeringID)
		tf.SetGiven(p.SetSize, int64(next.size))
		_, err := c.RunJob(ctx, api.Build(api.SDK.Volume.ResizeVolume, p))
		if err != nil {
			return fmt.Errorf("changing the size or the disk offering: %w", err)
		}
	}
	return nil
}

// planSize refuses a size that cannot be reached. offeringKey is the offering's argument, and findOffering returns its ID.
// fresh is true if the plan makes a new volume.
func planSize(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta, fresh bool, offeringKey string, findOffering func() (string, error)) error {
	config := tf.ConfigOf(d)
	s := sizing{size: config.Int("size"), shrinkOK: config.Bool("shrink_ok") || !config.Known("shrink_ok")}
	if !fresh {
		s.current = tf.Get[int](tf.Old(d), "size")
	}
	moving := fresh || tf.Changing(d, offeringKey)
	switch {
	case !config.Known("size"):
		return nil
	case s.size == 0 && !moving:
		return d.Clear("size")
	case s.size == 0:
		if err := d.SetNewComputed("size"); err != nil {
			return err
		}
	}
	if moving {
		if !config.Known(offeringKey) || !m.Client.Configured() {
			return nil
		}
		// The same apply may still create the offering, so a look-up that fails is left to then.
		if id, err := findOffering(); err == nil {
			s.offering, _ = getOffering(ctx, m.Client, id)
		}
		if s.offering == nil {
			return nil
		}
	} else if s.size != s.current && m.Client.Configured() {
		s.kept, _ = getOffering(ctx, m.Client, tf.Get[string](tf.Old(d), "disk_offering_id"))
	}
	_, err := s.steps()
	return tf.UnlessDrifted(ctx, d, err, "size", offeringKey)
}
