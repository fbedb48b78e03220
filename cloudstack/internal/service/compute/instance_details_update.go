package compute

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// wantedDetails applies the change to all that the instance has, since the server replaces the map as a whole.
func (ch change) wantedDetails() map[string]string {
	details := tf.Merge(ch.vm.Details)
	if ch.has("details") {
		for key := range withoutSize(tf.StringMap(tf.Old(ch.d), "details")) {
			delete(details, key)
		}
		maps.Copy(details, withoutSize(tf.StringMap(ch.d, "details")))
		for _, key := range hiddenDetails {
			had := tf.Get[string](tf.Old(ch.d), "details."+key)
			if key == detailRootSize && had == "" {
				had = strconv.Itoa(tf.Get[int](tf.Old(ch.d), "root_disk_size"))
			}
			if _, shown := ch.vm.Details[key]; !shown && details[key] == had {
				delete(details, key)
			}
		}
	}
	if ch.has("uefi", "boot_mode") {
		delete(details, detailUEFI)
		if tf.Get[bool](ch.d, "uefi") {
			details[detailUEFI] = bootMode(tf.Get[string](ch.d, "boot_mode"))
		}
	}
	if ch.has(keyPairArguments...) && len(expandKeyPairs(ch.wanted)) == 0 {
		delete(details, detailPublicKey)
		delete(details, detailKeyPairs)
	}
	return details
}

// lockedDetails returns the keys that the caller may not send. Root admins are told of none.
func lockedDetails(vm *instance) []string {
	if vm.Readonlydetails == "" {
		return nil
	}
	return append(tf.SplitList(vm.Readonlydetails), adminDetails...)
}

// checkDetails refuses what the server would refuse with no reason given, or would store without acting on it.
func (ch change) checkDetails() error {
	wanted := ch.wantedDetails()
	if wanted[detailRootSize] != "" && wanted[detailRootSize] != ch.vm.Details[detailRootSize] {
		return fmt.Errorf("details.%s acts only at creation. To grow the disk, set root_disk_size", detailRootSize)
	}
	for key, value := range wanted {
		if err := checkHypervisor(key, ch.vm.Hypervisor); err != nil && value != ch.vm.Details[key] {
			return err
		}
	}
	for _, key := range lockedDetails(ch.vm) {
		if wanted[key] != ch.vm.Details[key] {
			return fmt.Errorf("details.%s can be changed only by a root admin once the instance exists. Put it back, "+
				"or have the instance replaced with terraform taint", key)
		}
	}
	return nil
}

func (u *update) writeDetails(ctx context.Context) error {
	wanted := u.wantedDetails()
	if maps.Equal(wanted, u.vm.Details) {
		return nil
	}
	u.undo = append(u.undo, func(ctx context.Context) error { return u.replaceDetails(ctx, u.vm.Details) })
	return u.replaceDetails(ctx, wanted)
}

// replaceDetails sends the size that the instance has, in the keys that its offering leaves open. A change of offering
// can leave other size keys behind, which the server shows but does not take back.
func (u *update) replaceDetails(ctx context.Context, details map[string]string) error {
	now, err := u.current(ctx)
	if err != nil {
		return err
	}
	o, err := findOffering(ctx, u.c, now.Serviceofferingid)
	if err != nil {
		return err
	}
	if details = tf.Merge(details); o != nil {
		details = tf.Merge(withoutSize(details), instanceSize(now).details(o))
	}
	for _, key := range lockedDetails(u.vm) {
		delete(details, key)
	}
	if len(details) == 0 {
		// On a custom offering this would wipe the size for good, but there the size is among the details.
		return u.send(ctx, api.Params{"cleanupdetails": "true"})
	}
	return u.send(ctx, detailParams(details))
}
