package compute

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func deleteInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server cannot destroy an instance that an interrupted apply left starting.
	vm, err := settledInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	if vm.Deleteprotection {
		return fmt.Errorf("instance %q has delete protection. Apply delete_protection = false first, after untaint if it is tainted", vm.Name)
	}
	if err := removeInstance(ctx, m.Client, d, vm); err != nil {
		return err
	}
	if id := tf.Get[string](d, "data_volume_id"); id != "" {
		if disk, err := volumes.Get(ctx, m.Client, id); err == nil {
			tf.Warn(ctx, "The instance's data disk was kept", "Disk %q (%s), which disk_offering made, outlives instance %q. "+
				"Import it as a cloudstack_disk, or delete it.", disk.Name, id, vm.Name)
		}
	}
	return nil
}

func removeInstance(ctx context.Context, c *api.Client, d arguments, vm *instance) error {
	expunge := tf.Get[bool](d, "expunge")
	if expunge {
		err := destroy(ctx, c, vm, true)
		if !api.Refused(err, 0, "permission for expunging", "expunge can be passed by Admin") {
			return err
		}
		tf.Warn(ctx, "The instance is destroyed but not expunged", "expunge is true, but this account may not expunge "+
			"(allow.user.expunge.recover.vm). Instance %q (%s) keeps its network from being deleted until the server cleans up, "+
			"by default after a day, or an admin expunges it.", vm.Name, vm.Id)
	}
	// After an import nothing says whether an address is fixed, but an instance that was to be expunged needs none back.
	if expunge || tf.Get[bool](d, "fixed_address") {
		if err := giveUpAddresses(ctx, c, vm); api.Refused(err, 0) {
			tf.Warn(ctx, "The destroyed instance keeps its addresses", "No other instance can have the addresses of %q until it is "+
				"expunged, because they could not be changed: %v.", vm.Name, err)
		} else if err != nil {
			return err
		}
	}
	return retire(ctx, c, vm, ownUserData(d, vm))
}

// giveUpAddresses has the server choose other IPv4 addresses, which it does only for a stopped instance.
func giveUpAddresses(ctx context.Context, c *api.Client, vm *instance) error {
	if _, err := c.RunJob(ctx, stopRequest(vm.Id)); err != nil {
		return err
	}
	for _, n := range vm.Nic {
		if n.Ipaddress == "" {
			continue
		}
		if _, err := c.RunJob(ctx, api.Build(api.SDK.Nic.UpdateVmNicIp, api.SDK.Nic.NewUpdateVmNicIpParams(n.Id))); err != nil {
			return err
		}
	}
	return nil
}

// retire destroys an instance without expunging it, and leaves its host name to its replacement.
func retire(ctx context.Context, c *api.Client, vm *instance, userData string) error {
	if vm.Name == "VM-"+vm.Id {
		return destroy(ctx, c, vm, false)
	}
	if err := rename(ctx, c, vm, retiredName(vm), userData); err != nil {
		if !api.Refused(err, 0) {
			return err
		}
		tf.Warn(ctx, "The destroyed instance keeps its host name", "No other instance in its networks can be called %q until "+
			"instance %s is expunged, because it could not be renamed: %v.", vm.Name, vm.Id, err)
		return destroy(ctx, c, vm, false)
	}
	err := destroy(ctx, c, vm, false)
	if api.Refused(err, 0) {
		return errors.Join(err, rename(ctx, c, vm, vm.Name, userData))
	}
	return err
}

func destroy(ctx context.Context, c *api.Client, vm *instance, expunge bool) error {
	p := api.SDK.VirtualMachine.NewDestroyVirtualMachineParams(vm.Id)
	p.SetExpunge(expunge)
	_, err := c.RunJob(ctx, api.Build(api.SDK.VirtualMachine.DestroyVirtualMachine, p))
	if api.Refused(err, api.CodeInvalid, "unable to find a virtual machine") {
		return tf.ErrGone
	}
	return err
}
