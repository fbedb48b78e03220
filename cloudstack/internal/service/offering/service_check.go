package offering

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func (r serviceResource) checkSize(config tf.Config) error {
	err := errors.Join(ordered(config, "min_cpu_number", "max_cpu_number"), ordered(config, "min_memory", "max_memory"))
	if r.kind != "" || !config.Known("customized") {
		return err
	}
	k := r.kindIn(config)
	bound := slices.IndexFunc(bounds, func(name string) bool { return config.Int(name) > 0 })
	switch {
	case k == kindFixed && (!config.Given("cpu_number") || !config.Given("memory") || !config.Has("cpu_speed")):
		return errors.New("an offering with a fixed size needs cpu_number, cpu_speed and memory. Set all three")
	case k == kindFixed && bound >= 0:
		return fmt.Errorf("CloudStack ignores %s in an offering with a fixed size. Remove it", bounds[bound])
	case k == kindFixed:
		return nil
	case config.Int("cpu_number") > 0 || config.Int("memory") > 0:
		return errors.New("cpu_number and memory make a fixed size, and only together. " +
			"Set both and leave customized out, or set neither")
	case k == kindConstrained && !config.Has("cpu_speed"), k == kindUnconstrained && config.Int("cpu_speed") > 0:
		return fmt.Errorf("a customized offering takes cpu_speed and %s together. Set all five, or none",
			strings.Join(bounds, ", "))
	}
	return errors.Join(err, together(config, bounds...))
}

// checkLeases refuses a lease on a cloud that would discard it.
func checkLeases(ctx context.Context, c *api.Client, config tf.Config) error {
	if config.Int("lease_duration") == 0 || !c.Configured() {
		return nil
	}
	capabilities, err := c.Capabilities(ctx)
	if err != nil || capabilities.Instanceleaseenabled {
		return err
	}
	return errors.New("lease_duration is set, but leases are off on this cloud, so CloudStack would ignore it. " +
		"Have a root admin set instance.lease.enabled to true, or remove lease_duration and lease_expiry_action")
}

func checkRootDisk(config tf.Config) error {
	if config.Given("disk_offering_id") {
		return nil
	}
	var problems []error
	for _, path := range []string{"storage_type", "disk_offering.0.storage_type"} {
		if config.Bool("offer_ha") && strings.EqualFold(config.String(path), storageLocal) {
			problems = append(problems,
				fmt.Errorf("offer_ha needs shared storage, but %s is local. Change one of them", label(path)))
		}
	}
	for _, rate := range []string{"bytes_read", "bytes_write", "iops_read", "iops_write"} {
		path := "disk_hypervisor.0." + rate + "_rate"
		problems = append(problems, ordered(config, path, path+"_max"))
	}
	return errors.Join(append(problems, checkIOPS(config, "disk_storage.0."))...)
}

// checkIOPS checks the three IOPS arguments, whose paths start with prefix.
func checkIOPS(config tf.Config, prefix string) error {
	low, high, custom := prefix+"min_iops", prefix+"max_iops", prefix+"customized_iops"
	if config.Bool(custom) && config.Int(low) > 0 {
		return errors.New("min_iops and max_iops fix the IOPS, but customized_iops = true leaves them to each disk. " +
			"Remove one or the other")
	}
	return errors.Join(together(config, low, high), ordered(config, low, high))
}

func checkOptions(config tf.Config) error {
	problems := []error{together(config, "lease_duration", "lease_expiry_action")}
	if config.Known("is_system") && !config.Bool("is_system") && config.String("system_vm_type") != "" {
		problems = append(problems,
			errors.New("system_vm_type has no effect without is_system = true. Set that, or remove it"))
	}
	for _, path := range []string{"disk_storage.0.customized_iops", "disk_storage.0.hypervisor_snapshot_reserve"} {
		if config.Bool("is_system") && config.Known(path) && config.Given(path) {
			problems = append(problems, fmt.Errorf("a system offering cannot have %s. Remove it", label(path)))
		}
	}
	vmType, hasRate := config.String("system_vm_type"), config.Has("network_rate") && config.Known("network_rate")
	if vmType != "" && !strings.EqualFold(vmType, routerType) && hasRate {
		problems = append(problems,
			fmt.Errorf("of system offerings only a %s can have network_rate, not a %s. Remove it", routerType, vmType))
	}
	return errors.Join(problems...)
}

func (r serviceResource) checkDetails(config tf.Config) error {
	var problems []error
	details := config.StringMap("service_offering_details")
	for _, key := range slices.Sorted(maps.Keys(details)) {
		// In the official provider, a detail is the only way to set these on cloudstack_service_offering.
		if argument := serverDetails[key]; argument != "" && r.kind != "" {
			problems = append(problems, fmt.Errorf(
				"service_offering_details has %q, in which CloudStack keeps %s. Use that argument", key, argument))
		}
	}
	_, hasDevice := details["pciDevice"]
	if _, hasType := details["vgpuType"]; hasDevice != hasType {
		problems = append(problems, errors.New(
			"service_offering_details needs both pciDevice and vgpuType, or neither. A gpu block replaces the two"))
	}
	return errors.Join(problems...)
}

// ordered fails if both numbers are set and low is above high.
func ordered(config tf.Config, low, high string) error {
	if limit := config.Int(high); limit > 0 && config.Int(low) > limit {
		return fmt.Errorf("%s (%d) is above %s (%d). Lower the one, or raise the other",
			label(low), config.Int(low), label(high), limit)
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
