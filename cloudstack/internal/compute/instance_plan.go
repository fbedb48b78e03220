package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// replacingArguments are those whose change makes a new instance, which then gets a plan of its own.
var replacingArguments = []string{
	"zone", "template", "project", "network_id", "ip_address", "network_interface", "disk_offering", "override_disk_offering",
	"properties", "nicnetworklist",
}

// restartingArguments are those whose change can take a stop and a start.
var restartingArguments = slices.Concat(sizeArguments, keyPairArguments, userDataArguments, placementArguments, []string{
	affinityGroups.ids, affinityGroups.names, securityGroups.ids, securityGroups.names, "uefi", "boot_mode", "root_disk_size",
})

var placementArguments = []string{"host_id", "cluster_id", "pod_id"}

func planInstance(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	switch {
	case d.Id() == "":
		return planCreation(ctx, d, m)
	case tf.Changing(d, replacingArguments...):
		return nil
	}
	for _, key := range []string{"cpu_number", "cpu_speed", "memory", "root_disk_size"} {
		// A 0 stands for "unset", and so is no change.
		if !tf.ConfigOf(d).Given(key) {
			if err := d.Clear(key); err != nil {
				return err
			}
		}
	}
	if old, planned := tf.Get[int](tf.Old(d), "root_disk_size"), tf.ConfigOf(d).Int("root_disk_size"); planned != 0 && planned < old {
		return fmt.Errorf("root_disk_size is %d, but the disk has %d GiB and cannot shrink. Set it to %[2]d or more, or have the instance "+
			"replaced with terraform taint", planned, old)
	}
	if m.Client.Configured() && tf.Changing(d, restartingArguments...) {
		if err := planChange(ctx, d, m); err != nil {
			return err
		}
	}
	return planComputed(d)
}

func sizeIsKnown(config tf.Config) bool {
	return !slices.ContainsFunc(sizeArguments, func(key string) bool { return !config.Known(key) })
}

// planCreation checks the size against the offering, unless this apply has yet to make that.
func planCreation(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if !m.Client.Configured() || !sizeIsKnown(config) {
		return nil
	}
	o, unresolved := resolveOffering(ctx, m.Client, d, "")
	if unresolved != nil {
		return nil //nolint:nilerr // The apply reports it.
	}
	if _, err := fitSize(o, expandSize(d), size{}); err != nil || config.Given("override_disk_offering") {
		return err
	}
	return checkRootSize(config, o.Name, o.Rootdisksize)
}

// planChange makes the checks of an update ahead, as far as the values are known.
func planChange(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	vm, err := liveInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if errors.Is(err, tf.ErrGone) {
		return nil
	}
	if err != nil {
		return err
	}
	config := tf.ConfigOf(d)
	ch := change{d: d, wanted: config, vm: vm, has: func(keys ...string) bool { return tf.Changing(d, keys...) }}
	if config.Known("details") {
		if err := ch.checkDetails(); err != nil {
			return err
		}
	}
	var r *resize
	foreseen := sizeIsKnown(config) && (!ch.has("service_offering") || offeringExists(ctx, d, m))
	if foreseen {
		if r, err = ch.resize(ctx, m.Client); err != nil {
			return err
		}
	}
	if allowsStop(d) || !isUp(vm) || !config.Known("power_state") || !wantsRunning(d, true) {
		return nil
	}
	reasons, err := ch.stopReasons(ctx, m.Client, r)
	if !foreseen && !vm.Isdynamicallyscalable && ch.has("service_offering", "cpu_number", "cpu_speed", "memory") {
		reasons = append(reasons, notScalable)
	}
	if err != nil || len(reasons) == 0 {
		return err
	}
	return stopForbidden(vm, reasons)
}

func offeringExists(ctx context.Context, d tf.Getter, m *tf.Meta) bool {
	_, err := lookup.ServiceOffering.ID(ctx, m.Client, tf.Get[string](d, "service_offering"), nil)
	return err == nil
}

// planComputed marks what the update will change as not yet known, and leaves the rest as it is.
func planComputed(d *schema.ResourceDiff) error {
	config, old := tf.ConfigOf(d), tf.Old(d)
	newOffering := tf.Changing(d, "service_offering")
	changing := map[string]bool{
		"gpu":              newOffering,
		"nic":              false,
		"state":            tf.Changing(d, "power_state"),
		"current_host_id":  tf.Changing(d, "power_state") || tf.Changing(d, restartingArguments...),
		"password":         tf.Changing(d, "power_state") && tf.Get[string](old, "password") == "",
		"display_name":     tf.Changing(d, "name") && old.Get("display_name") == old.Get("name"),
		affinityGroups.all: tf.Changing(d, affinityGroups.ids, affinityGroups.names),
		securityGroups.all: tf.Changing(d, securityGroups.ids, securityGroups.names),
	}
	for _, dim := range dimensions {
		changing[dim.argument] = newOffering || tf.Changing(d, "details."+dim.detail) || !config.Known("details")
	}
	failures := []error{tf.PlanReference(d, "service_offering")}
	for key, changes := range changing {
		switch {
		case config.Given(key):
		case changes:
			failures = append(failures, d.SetNewComputed(key))
		default:
			// The SDK would plan a list or a map that the official provider's state lacks.
			failures = append(failures, d.Clear(key))
		}
	}
	return errors.Join(failures...)
}
