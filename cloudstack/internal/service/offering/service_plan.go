package offering

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func (r serviceResource) plan(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if tags, inBlock := config.String("tags"), config.String(blockTagsPath); tags != "" && inBlock != "" && !tf.SameList(tags, inBlock) {
		return errors.New("tags and disk_offering.storage_tags are one setting, but differ. Remove one of them")
	}
	if err := planDisplayText(d); err != nil {
		return err
	}
	if d.Id() != "" {
		if tf.Changing(d, "storage_tags") && m.Client.Configured() {
			current, err := getServiceOffering(ctx, m.Client, d.Id())
			if err != nil {
				return err
			}
			if err := refuseSharedEdit(ctx, m.Client, current); err != nil {
				return err
			}
		}
		return errors.Join(planState(d), planIgnored(d), planUnlimitedRate(d), planSystemVMType(d), planRemovedBlockTags(d))
	}
	// Only a new offering is checked, because the server lets contradictory ones exist and they must stay importable.
	if err := errors.Join(r.checkSize(config), checkRootDisk(config), checkOptions(config), r.checkDetails(config), checkPolicy(ctx, m.Client, config)); err != nil {
		return err
	}
	if config.Given("gpu") && m.Client.Configured() {
		if err := m.Client.RequireGPUs(ctx); err != nil {
			return fmt.Errorf("gpu: %w", err)
		}
	}
	return nil
}

// planUnlimitedRate replaces the offering when a network_rate of 0 is added or removed, which is no change to the SDK.
func planUnlimitedRate(d *schema.ResourceDiff) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	unlimited := config.Has("network_rate") && !config.Given("network_rate")
	if !state.Has(unlimitedKey) || state.Bool(unlimitedKey) == unlimited {
		return nil
	}
	return replaceWith(d, unlimitedKey, unlimited)
}

// planSystemVMType goes back to the default when the argument is removed.
func planSystemVMType(d *schema.ResourceDiff) error {
	const key = "system_vm_type"
	config, old := tf.ConfigOf(d), tf.StateOf(d).String(key)
	if !config.Bool("is_system") || config.Given(key) || old == "" || strings.EqualFold(old, routerType) {
		return nil
	}
	return replaceWith(d, key, routerType)
}

func replaceWith[T tf.Scalar](d *schema.ResourceDiff, key string, value T) error {
	if err := d.SetNew(key, value); err != nil {
		return err
	}
	return d.ForceNew(key)
}

func (r serviceResource) checkSize(config tf.Config) error {
	err := errors.Join(ordered(config, "min_cpu_number", "max_cpu_number"), ordered(config, "min_memory", "max_memory"))
	if r.kind != "" || !config.Known("customized") {
		return err
	}
	if r.kindIn(config) == kindFixed {
		if !config.Given("cpu_number") || !config.Given("memory") || !config.Has("cpu_speed") {
			return errors.New("an offering with a fixed size needs cpu_number, cpu_speed and memory. Set all three")
		}
		return nil
	}
	if config.Int("cpu_number") > 0 || config.Int("memory") > 0 {
		return errors.New("cpu_number and memory make a fixed size, and only together. Set both and leave customized out, or set neither")
	}
	if r.kindIn(config) == kindConstrained && !config.Has("cpu_speed") || r.kindIn(config) == kindUnconstrained && config.Int("cpu_speed") > 0 {
		return fmt.Errorf("a customized offering takes cpu_speed and %s together. Set all five, or none", strings.Join(bounds, ", "))
	}
	return errors.Join(err, together(config, bounds...))
}

func checkRootDisk(config tf.Config) error {
	if config.Given("disk_offering_id") {
		return nil
	}
	var problems []error
	for _, path := range []string{"storage_type", "disk_offering.0.storage_type"} {
		if config.Bool("offer_ha") && strings.EqualFold(config.String(path), storageLocal) {
			problems = append(problems, fmt.Errorf("offer_ha needs shared storage, but %s is local. Change one of them", label(path)))
		}
	}
	for _, rate := range []string{"bytes_read", "bytes_write", "iops_read", "iops_write"} {
		problems = append(problems, ordered(config, "disk_hypervisor.0."+rate+"_rate", "disk_hypervisor.0."+rate+"_rate_max"))
	}
	const low, high = "disk_storage.0.min_iops", "disk_storage.0.max_iops"
	return errors.Join(append(problems, together(config, low, high), ordered(config, low, high))...)
}

func checkOptions(config tf.Config) error {
	problems := []error{together(config, "lease_duration", "lease_expiry_action")}
	if config.Known("is_system") && !config.Bool("is_system") && config.String("system_vm_type") != "" {
		problems = append(problems, errors.New("system_vm_type has no effect without is_system = true. Set that, or remove it"))
	}
	for _, path := range []string{"disk_storage.0.customized_iops", "disk_storage.0.hypervisor_snapshot_reserve"} {
		if config.Bool("is_system") && config.Known(path) && config.Given(path) {
			problems = append(problems, fmt.Errorf("a system offering cannot have %s. Remove it", label(path)))
		}
	}
	if vmType := config.String("system_vm_type"); vmType != "" && !strings.EqualFold(vmType, routerType) && config.Has("network_rate") && config.Known("network_rate") {
		problems = append(problems, fmt.Errorf("of system offerings only a %s can have network_rate, not a %s. Remove it", routerType, vmType))
	}
	return errors.Join(problems...)
}

func (r serviceResource) checkDetails(config tf.Config) error {
	var problems []error
	details := config.StringMap("service_offering_details")
	for _, key := range slices.Sorted(maps.Keys(details)) {
		// The older type lacks most of those arguments, so there a detail is the only way.
		if argument := serverDetails[key]; argument != "" && r.kind != "" {
			problems = append(problems, fmt.Errorf("service_offering_details has %q, in which CloudStack keeps %s. Use that argument", key, argument))
		}
	}
	_, hasDevice := details["pciDevice"]
	if _, hasType := details["vgpuType"]; hasDevice != hasType {
		problems = append(problems, errors.New("service_offering_details needs both pciDevice and vgpuType, or neither. A gpu block replaces the two"))
	}
	return errors.Join(problems...)
}

// ordered fails if both numbers are set and low is above high.
func ordered(config tf.Config, low, high string) error {
	if limit := config.Int(high); limit > 0 && config.Int(low) > limit {
		return fmt.Errorf("%s (%d) is above %s (%d). Lower the one, or raise the other", label(low), config.Int(low), label(high), limit)
	}
	return nil
}

// together fails if only some of the arguments are set.
func together(config tf.Config, paths ...string) error {
	set := slices.IndexFunc(paths, func(path string) bool { return config.Known(path) && config.Given(path) })
	missing := slices.IndexFunc(paths, func(path string) bool { return !config.Given(path) })
	if set >= 0 && missing >= 0 {
		return fmt.Errorf("%s needs %s too. Set both, or neither", label(paths[set]), label(paths[missing]))
	}
	return nil
}

// label is a path as users write it.
func label(path string) string { return strings.ReplaceAll(path, ".0.", ".") }
