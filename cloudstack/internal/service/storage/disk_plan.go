package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// planUnattached refuses a place for a disk whose attachment this resource does not manage. A place that the disk has
// anyway says nothing wrong. Beside a written false it may stay too, so that one variable can attach and detach.
func planUnattached(ctx context.Context, d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	var refusals []error
	for _, key := range []string{"virtual_machine_id", "device_id"} {
		if !config.Has("attach") && config.Given(key) && (d.Id() == "" || tf.Changing(d, key)) {
			refusals = append(refusals, tf.Ignored(ctx, d, key, fmt.Errorf("%s has no effect without attach. "+
				"Set attach = true to attach the disk, or remove %[1]s", key)))
		}
	}
	return errors.Join(refusals...)
}

// planFresh reports whether the plan makes a new volume, and refuses one that has neither an offering nor a snapshot.
func planFresh(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta, zoneKey, offeringKey string) (bool, error) {
	// A volume that is replaced anyway must not be said to keep its data.
	if !tf.Changing(d, zoneKey, "project") {
		if err := fromSnapshot.Plan(ctx, d, m); err != nil {
			return false, err
		}
	}
	config, fresh := tf.ConfigOf(d), d.Id() == "" || tf.Changing(d, zoneKey, "project", "snapshot_id")
	if fresh && !config.Given(offeringKey) && !config.Given("snapshot_id") {
		return false, fmt.Errorf("%s is missing, and a new disk needs one. Set it, or set snapshot_id to restore a "+
			"snapshot", offeringKey)
	}
	return fresh, nil
}

func planDisk(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	fresh, err := planFresh(ctx, d, m, "zone", "disk_offering")
	if err != nil {
		return err
	}
	size := sizePlan{offeringKey: "disk_offering", fresh: fresh, offeringID: func() (string, error) {
		_, id, err := diskOfferingID(ctx, d, m)
		return id, err
	}}
	err = errors.Join(size.run(ctx, d, m), tf.PlanReference(d, "disk_offering"), planUnattached(ctx, d),
		planPlacement(ctx, d))
	if err != nil {
		return err
	}
	if !fresh {
		warnOfDetach(ctx, d)
	}
	return checkInstanceZone(ctx, d, m.Client)
}

// planPlacement shows the instance and the device as they will be. Without attach = true, that is not as configured.
func planPlacement(ctx context.Context, d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	attaching := config.Bool("attach") || !config.Known("attach")
	if config.Bool("attach") && !config.Given("virtual_machine_id") && !tf.StateOf(d).Given("virtual_machine_id") {
		return tf.UnlessDrifted(ctx, d, errNoInstance, "attach")
	}
	moving := d.Id() == "" || tf.Changing(d, "attach") || attaching && tf.Changing(d, "virtual_machine_id")
	var failures []error
	if moving && attaching && tf.Get[int](d, allocatedKey) == 0 {
		failures = append(failures, d.SetNewComputed(allocatedKey))
	}
	for _, key := range []string{"virtual_machine_id", "device_id"} {
		switch {
		case config.Bool("attach") && config.Given(key):
		case moving:
			failures = append(failures, d.SetNewComputed(key))
		default:
			failures = append(failures, d.Clear(key))
		}
	}
	return errors.Join(failures...)
}

// warnOfDetach tells of an update that takes the disk from its instance, for good or for a moment.
func warnOfDetach(ctx context.Context, d *schema.ResourceDiff) {
	state := tf.StateOf(d)
	if reason := detachReason(d); reason != "" && state.Given("virtual_machine_id") {
		warnDetached(ctx, fmt.Sprintf("disk %q", state.String("name")), state.String("virtual_machine_id"), reason)
	}
}

func warnDetached(ctx context.Context, what, instanceID, reason string) {
	tf.Warn(ctx, "The "+what+" will be detached", "The apply detaches it from the instance %s, because %s. "+
		"Unmount its file systems first, or programs that use it fail and can lose data.", instanceID, reason)
}

func detachReason(d *schema.ResourceDiff) string {
	config := tf.ConfigOf(d)
	growsPastStorage := !config.Known("size") || config.Int("size") > tf.StateOf(d).Int(allocatedKey)
	resized := tf.Changing(d, "size") && (growsPastStorage || config.Int("size") < tf.StateOf(d).Int("size"))
	switch {
	case !config.Known("attach"):
		return "attach may become false"
	case tf.Changing(d, "attach"):
		return "attach becomes false"
	case tf.Changing(d, "virtual_machine_id"):
		return "virtual_machine_id changes"
	case tf.Changing(d, "device_id"):
		return "device_id changes"
	case !config.Bool("reattach_on_change") && config.Known("reattach_on_change"):
		return ""
	case tf.Changing(d, "disk_offering"):
		return "disk_offering changes and reattach_on_change is true"
	case resized:
		return "size changes and reattach_on_change is true"
	}
	return ""
}

// checkInstanceZone refuses the replacement of a disk whose successor could not be attached.
func checkInstanceZone(ctx context.Context, d *schema.ResourceDiff, c *api.Client) error {
	config := tf.ConfigOf(d)
	id, zone := config.String("virtual_machine_id"), config.String("zone")
	if tf.Replaces(ctx) == "" || !config.Bool("attach") || id == "" || zone == "" || !c.Configured() {
		return nil
	}
	instance, err := api.ListerOf[cloudstack.VirtualMachine](kinds.Instance).Get(ctx, c, id)
	if err != nil || (lookup.Ref{ID: instance.Zoneid, Name: instance.Zonename}).Is(zone) {
		return err
	}
	return fmt.Errorf("zone is %q, but the instance %q is in the zone %q. A disk must be in its instance's zone, so "+
		"this plan would delete the disk and then fail. Change zone or virtual_machine_id",
		zone, instance.Name, instance.Zonename)
}
