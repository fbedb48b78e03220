package compute

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A change is the difference between an instance and its configuration, at plan time or at apply time.
type change struct {
	d arguments
	// wanted holds the arguments as ignore_changes leaves them: the configuration in a plan, and the plan in an apply.
	wanted tf.Config
	// vm is the instance before the change.
	vm *instance
	// has reports whether any of the arguments changes.
	has func(keys ...string) bool
}

// stopReasons says why the instance cannot take the change while it runs. r may be nil.
func (ch change) stopReasons(ctx context.Context, c *api.Client, r *resize) (reasons []string, err error) {
	if r != nil && r.stopReason(ch.vm) != "" {
		reasons = append(reasons, r.stopReason(ch.vm))
	}
	placed := expandPlacement(ch.d)
	actual := placed
	if ch.has(placementArguments...) {
		if actual, err = placed.actual(ctx, c, ch.vm); err != nil {
			return nil, err
		}
	}
	var rewritesDrive bool
	if ch.has(userDataArguments...) && !ch.clearsUserData() {
		rewritesDrive, err = usesConfigDrive(ctx, c, ch.vm)
	}
	growsOffline := ch.growsRootDisk() && slices.Contains([]string{"XenServer", "VMware"}, ch.vm.Hypervisor)
	for reason, applies := range map[string]bool{
		"its key pairs change":                     ch.has(keyPairArguments...),
		"its affinity groups change":               ch.has(affinityGroups.ids, affinityGroups.names),
		"its security groups change":               ch.has(securityGroups.ids, securityGroups.names),
		"its boot settings change":                 ch.has("uefi", "boot_mode"),
		"its IPv4 address changes":                 len(ch.addressMoves()) > 0,
		"user data is removed":                     ch.clearsUserData(),
		"its user data is on a config drive":       rewritesDrive,
		"it moves to another host":                 actual != placed,
		"its hypervisor grows no root disk in use": growsOffline,
	} {
		if applies {
			reasons = append(reasons, reason)
		}
	}
	slices.Sort(reasons)
	return reasons, err
}

func stopForbidden(vm *instance, reasons []string) error {
	return fmt.Errorf("allow_stop_for_update is false, but instance %q has to be stopped, because %s. "+
		"Set allow_stop_for_update = true, or power_state = \"stopped\"", vm.Name, strings.Join(reasons, " and "))
}
