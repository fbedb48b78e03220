package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// resizeSteps returns the requests that give a volume the configured size on the offering with this ID.
func resizeSteps(
	ctx context.Context, d *schema.ResourceData, c *api.Client, v *cloudstack.Volume, offeringID string,
) (steps []step, err error) {
	if offeringID == v.Diskofferingid && !d.HasChange("size") {
		return nil, nil
	}
	s := sizing{
		size: tf.PlanOf(d).Int("size"), current: askedSize(tf.Old(d), v), allocated: allocatedSize(v),
		shrinkOK: tf.Get[bool](d, "shrink_ok"),
	}
	if s.from, err = findOffering(ctx, c, v.Diskofferingid); err == nil && offeringID != v.Diskofferingid {
		s.to, err = usableOffering(ctx, c, offeringID)
	}
	if err != nil {
		return nil, err
	}
	return s.steps()
}

func resize(ctx context.Context, c *api.Client, id string, steps []step, shrinkOK bool) error {
	for _, next := range steps {
		v, err := next.run(ctx, c, id, shrinkOK)
		// After a migration, the server reports success even if it could not resize the volume.
		if err == nil && next.migrate && (sizeOf(v) < next.size || sizeOf(v) > roundedUp(next.size)) {
			_, err = step{size: next.size}.run(ctx, c, id, shrinkOK)
		}
		if err != nil {
			return fmt.Errorf("changing the size or the disk offering: %w", explainSnapshots(ctx, c, err, id, ""))
		}
	}
	return nil
}

// sentSize returns the size parameter, which a fixed offering does not take.
func (s step) sentSize() int64 {
	if s.offering != nil && !s.offering.Iscustomized {
		return 0
	}
	return int64(s.size)
}

func (s step) request(id string, shrinkOK bool) api.Request {
	if s.migrate {
		p := api.SDK.Volume.NewChangeOfferingForVolumeParams(s.offering.Id, id)
		p.SetAutomigrate(true)
		p.SetShrinkok(shrinkOK)
		tf.SetGiven(p.SetSize, s.sentSize())
		return api.Build(api.SDK.Volume.ChangeOfferingForVolume, p)
	}
	p := api.SDK.Volume.NewResizeVolumeParams(id)
	p.SetShrinkok(shrinkOK)
	tf.SetGiven(p.SetSize, s.sentSize())
	if s.offering != nil {
		p.SetDiskofferingid(s.offering.Id)
	}
	return api.Build(api.SDK.Volume.ResizeVolume, p)
}

func (s step) run(ctx context.Context, c *api.Client, id string, shrinkOK bool) (*cloudstack.Volume, error) {
	if s.migrate {
		if err := s.preparePool(ctx, c, id); err != nil {
			return nil, err
		}
	}
	v, err := api.Call[cloudstack.Volume](ctx, c, s.request(id, shrinkOK), volumes.Key)
	if s.migrate && api.Refused(err, api.CodeInternal) {
		// Release 4.23 migrates the volume twice, and reports the failure of the second time.
		if v, unread := volumes.Get(ctx, c, id); unread == nil && v.Diskofferingid == s.offering.Id {
			return v, nil
		}
		return nil, fmt.Errorf("%w. The volume needs a storage pool that suits the disk offering %q. KVM cannot move "+
			"a disk that a running instance uses: stop the instance, or set reattach_on_change = true on a "+
			"cloudstack_disk",
			err, s.offering.Name)
	}
	return v, err
}

func (s step) preparePool(ctx context.Context, c *api.Client, id string) error {
	v, err := storedVolumes.Get(ctx, c, id)
	if err != nil || v.InstanceID != "" {
		return err
	}
	from, err := findOffering(ctx, c, v.OfferingID)
	if err != nil {
		return err
	}
	return poolChange{v, from, s.offering}.prepare(ctx, c)
}

// A sizePlan checks the planned size and offering of a volume.
type sizePlan struct {
	// offeringKey is the offering's argument, and offeringID resolves it.
	offeringKey string
	offeringID  func() (string, error)
	// fresh is true if the plan makes a new volume.
	fresh bool
}

// run refuses a size or an offering that the volume cannot get.
func (p sizePlan) run(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, old := tf.ConfigOf(d), tf.Old(d)
	s := sizing{size: config.Int("size"), shrinkOK: config.Bool("shrink_ok") || !config.Known("shrink_ok")}
	if !p.fresh {
		s.current, s.allocated = tf.Get[int](old, "size"), tf.Get[int](old, allocatedKey)
	}
	moving := p.fresh || tf.Changing(d, p.offeringKey)
	// An import cannot know the size that was asked for.
	rounded := tf.Imported(ctx) && !s.shrinkOK && s.allocated == roundedUp(s.size)
	if config.Known("size") && !moving && (s.size == 0 || rounded) {
		return d.Clear("size")
	}
	var failures []error
	if moving && !config.Given("size") {
		failures = append(failures, d.SetNewComputed("size"))
	}
	if moving || tf.Changing(d, "size") {
		failures = append(failures, d.SetNewComputed(allocatedKey),
			tf.UnlessDrifted(ctx, d, p.check(ctx, d, m.Client, s), "size", p.offeringKey))
	}
	return errors.Join(failures...)
}

// check leaves a look-up that fails to the update, since the same apply may still create the offering.
func (p sizePlan) check(ctx context.Context, d *schema.ResourceDiff, c *api.Client, s sizing) error {
	config, moving := tf.ConfigOf(d), p.fresh || tf.Changing(d, p.offeringKey)
	if p.fresh && config.Given("snapshot_id") {
		return nil // The server does not tell the size that a snapshot restores to.
	}
	if !p.fresh {
		var err error
		s.from, err = findOffering(ctx, c, tf.Get[string](tf.Old(d), "disk_offering_id"))
		if err != nil && c.Configured() {
			return err
		}
	}
	if moving && config.Known(p.offeringKey) {
		if id, err := p.offeringID(); err == nil {
			s.to, _ = usableOffering(ctx, c, id)
		}
	}
	switch {
	case moving && s.to == nil:
		return nil
	case moving && s.from != nil:
		err := checkOfferingChange(s.from, s.to)
		if err == nil {
			err = checkLostTags(ctx, c, s.from, s.to, tf.Get[string](tf.Old(d), "zone_id"))
		}
		if err != nil {
			return err
		}
	}
	if moving && !p.fresh && needsOtherStorage(s.from, s.to) {
		if err := checkPoolChange(ctx, d, c, s); err != nil {
			return err
		}
	}
	if !config.Known("size") {
		return nil
	}
	_, err := s.steps()
	return err
}

// checkPoolChange is [poolChange.check] for a volume that will be detached when its offering changes.
func checkPoolChange(ctx context.Context, d *schema.ResourceDiff, c *api.Client, s sizing) error {
	v, err := storedVolumes.GetIn(api.Refreshing(ctx), c, d.Id(), tf.Get[string](tf.Old(d), "project_id"))
	if err != nil {
		return err
	}
	config := tf.ConfigOf(d)
	detaches := config.Bool("reattach_on_change") ||
		config.Has("attach") && config.Known("attach") && tf.Changing(d, "attach", "virtual_machine_id", "device_id")
	if v.InstanceID != "" && !detaches {
		return nil
	}
	return poolChange{v, s.from, s.to}.check()
}
