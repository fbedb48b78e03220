package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// replacingArguments are those whose change makes a new instance, which then gets a plan of its own.
var replacingArguments = []string{
	"zone", "template", "project", "disk_offering", "override_disk_offering", "properties", "nicnetworklist",
	"properties_wo_version", "iso", "hypervisor",
}

// restartingArguments are those whose change can take a stop and a start.
var restartingArguments = slices.Concat(
	sizeArguments, keyPairArguments, userDataArguments, placementArguments, addressArguments, []string{
		affinityGroups.ids, affinityGroups.names, securityGroups.ids, securityGroups.names,
		"uefi", "boot_mode", "root_disk_size",
	})

var placementArguments = []string{"host_id", "cluster_id", "pod_id"}

// An instancePlan is the plan of one instance.
type instancePlan struct {
	d      *schema.ResourceDiff
	m      *tf.Meta
	config tf.Config
	// isNew is set for a creation and for a replacement.
	isNew bool
	// offering is the one that the instance gets. It is nil if the instance keeps its own, or if it is not known yet.
	offering *offering
}

func planInstance(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) (err error) {
	p := instancePlan{d: d, m: m, config: tf.ConfigOf(d)}
	p.isNew = d.Id() == "" || tf.Changing(d, replacingArguments...) || replacesNICs(d)
	if p.offering, err = p.findOffering(ctx); err != nil {
		return err
	}
	switch {
	case d.Id() == "":
		err = errors.Join(p.creation(), checkISORoot(ctx, m.Client, p.config, p.offering))
	case !p.isNew:
		err = p.update(ctx)
	}
	if err == nil {
		p.countGPUs(ctx)
	}
	return err
}

func (p instancePlan) changes(keys ...string) bool { return tf.Changing(p.d, keys...) }

func (p instancePlan) sizeIsKnown() bool {
	return !slices.ContainsFunc(sizeArguments, func(key string) bool { return !p.config.Known(key) })
}

// creation checks the size against the offering, unless this apply has yet to make that.
func (p instancePlan) creation() error {
	// Not at validation: generated configuration has these arguments, and may be given nicnetworklist too.
	for _, other := range addressArguments {
		if p.config.Known("nicnetworklist") && p.config.Given("nicnetworklist") && p.config.Given(other) {
			return fmt.Errorf("nicnetworklist conflicts with %s, since it names every network itself. "+
				"Remove one of them", other)
		}
	}
	if o := p.offering; o != nil && p.sizeIsKnown() {
		_, err := fitSize(o, expandSize(p.d), size{})
		if err == nil && !p.config.Given("override_disk_offering") {
			err = checkRootSize(p.config, o.Name, o.Rootdisksize)
		}
		if err != nil {
			return err
		}
	}
	return p.showSize()
}

func (p instancePlan) update(ctx context.Context) error {
	for _, key := range []string{"cpu_number", "cpu_speed", "memory", "root_disk_size"} {
		// A 0 stands for "unset", and so is no change.
		if !p.config.Given(key) {
			if err := p.d.Clear(key); err != nil {
				return err
			}
		}
	}
	p.warnOfStartVM(ctx)
	if p.m.Client.Configured() && p.changes(restartingArguments...) {
		if err := tf.UnlessDrifted(ctx, p.d, p.checkChange(ctx), restartingArguments...); err != nil {
			return err
		}
	}
	p.warnOfPowerOff(ctx)
	return errors.Join(p.markComputed(), p.showSize())
}

// checkChange makes the checks of an update ahead, as far as the values are known.
func (p instancePlan) checkChange(ctx context.Context) error {
	c := p.m.Client
	// The refresh has just read the instance, so a fleet's plan is served by the listing that it shared.
	vm, err := liveInstance(api.Refreshing(ctx), c, p.d.Id(), tf.Get[string](p.d, "project_id"))
	if errors.Is(err, tf.ErrGone) {
		return nil
	}
	if err != nil {
		return err
	}
	ch := change{d: p.d, wanted: p.config, vm: vm, has: p.changes}
	if p.config.Known("details") {
		if err := ch.checkDetails(); err != nil {
			return err
		}
	}
	if err := errors.Join(ch.checkRootDisk(ctx, c), ch.checkAddresses()); err != nil {
		return err
	}
	var r *resize
	if p.resizeIsKnown() {
		if r, err = ch.resize(api.Refreshing(ctx), c); err != nil {
			return err
		}
	}
	if !isUp(vm) || !wantsRunning(p.d, true) {
		return nil
	}
	return p.checkRestart(ctx, ch, r)
}

func (p instancePlan) resizeIsKnown() bool {
	return p.sizeIsKnown() && (p.offering != nil || !p.changes("service_offering"))
}

// markComputed marks what the update will change as not yet known, and leaves the rest as it is.
func (p instancePlan) markComputed() error {
	changing := map[string]bool{
		"nic":              false,
		"state":            p.changes("power_state"),
		"current_host_id":  p.changes("power_state") || p.changes(restartingArguments...),
		"password":         p.changes("power_state") && tf.Get[string](tf.Old(p.d), "password") == "",
		affinityGroups.all: p.changes(affinityGroups.ids, affinityGroups.names),
		securityGroups.all: p.changes(securityGroups.ids, securityGroups.names),
	}
	failures := []error{tf.PlanReference(p.d, "service_offering")}
	for key, changes := range changing {
		switch {
		case p.config.Given(key):
		case changes:
			failures = append(failures, p.d.SetNewComputed(key))
		default:
			// The SDK would plan a list or a map that the official provider's state lacks.
			failures = append(failures, p.d.Clear(key))
		}
	}
	return errors.Join(failures...)
}
