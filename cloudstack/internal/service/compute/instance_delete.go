package compute

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/destroyed"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func planInstanceDelete(ctx context.Context, state tf.Config, m *tf.Meta) {
	capacity.PlanDelete(ctx, m, state, useInState(state))
	if !state.Bool("expunge") {
		return
	}
	if allowed, err := m.Client.Capabilities(ctx); err == nil && !allowed.Allowuserexpungerecovervm {
		tf.Warn(ctx, "The instance will be destroyed but not expunged", "expunge is true, but this account may not "+
			"expunge. Instance %q will keep its data, and keep its network from being deleted, until the server "+
			"cleans up, by default after a day. To have it expunged, ask an admin to turn on the setting "+
			"allow.user.expunge.recover.vm for the account before you apply.", state.String("name"))
	}
}

func deleteInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server cannot destroy an instance that an interrupted apply left starting.
	vm, err := settledInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	if vm.Deleteprotection {
		return fmt.Errorf("instance %q has delete protection. Apply delete_protection = false first, "+
			"after untaint if it is tainted", vm.Name)
	}
	if err := removeInstance(ctx, d, m, vm); err != nil {
		return err
	}
	if id := tf.Get[string](d, "data_volume_id"); id != "" {
		if disk, err := volumes.Get(ctx, m.Client, id); err == nil {
			tf.Warn(ctx, "The instance's data disk was kept", "Disk %q (%s), which disk_offering made, outlives "+
				"instance %q. Import it as a cloudstack_disk, or delete it.", disk.Name, id, vm.Name)
		}
	}
	return nil
}

func removeInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta, vm *instance) error {
	expunge := tf.Get[bool](d, "expunge")
	if expunge {
		if err := expungeInstance(ctx, m, vm); !mayNotExpunge(err) {
			return err
		}
	}
	r := removal{
		rollback: newRollback(m.Client, d, vm), userData: ownUserData(d, vm),
		// After an import nothing says whether an address is fixed, but an instance that was to be expunged needs none.
		freesAddresses: expunge || tf.Get[bool](d, "fixed_address"),
	}
	if err := inOrder(ctx, r.checkRole, r.giveUpName, r.giveUpAddresses, r.destroy); err != nil {
		if err := api.Finish(ctx, func(ctx context.Context) error { return r.rollBack(ctx, err) }); err != nil {
			return err
		}
	}
	_ = r.clearStart(ctx) // The tag matters only to an instance that is recovered and then imported.
	tf.Shared[destroyed.Instances](m).Add(vm)
	if expunge {
		warnNotExpunged(ctx, vm, "this account may not expunge (allow.user.expunge.recover.vm)")
	}
	return nil
}

// expungeInstance tries again if the server has destroyed the instance but failed to expunge it. A Read would take
// that instance for gone.
func expungeInstance(ctx context.Context, m *tf.Meta, vm *instance) error {
	err := m.Client.Exec(ctx, destroyRequest(vm.Id, true))
	if !api.Refused(err, 0) {
		return err
	}
	if _, missing := liveInstance(ctx, m.Client, vm.Id, vm.Projectid); !errors.Is(missing, tf.ErrGone) {
		return err
	}
	err = m.Client.Exec(ctx, destroyRequest(vm.Id, true))
	if err != nil && !api.Refused(err, api.CodeInvalid, "unable to find a virtual machine") {
		tf.Shared[destroyed.Instances](m).Add(vm)
		warnNotExpunged(ctx, vm, err.Error())
	}
	return nil
}

// mayNotExpunge recognises the refusal in its present words and in those of older releases.
func mayNotExpunge(err error) bool {
	return api.Refused(err, 0, "permission for expunging", "expunge can be passed by Admin")
}

func warnNotExpunged(ctx context.Context, vm *instance, cause string) {
	tf.Warn(ctx, "The instance is destroyed but not expunged", "expunge is true, but %s. Instance %q (%s) keeps its "+
		"network from being deleted until an admin expunges it, or until the server cleans up, by default after a day.",
		cause, vm.Name, vm.Id)
}

// A removal destroys an instance without expunging it. Such an instance keeps its host name and its addresses, so the
// removal first leaves those to the instance's replacement.
type removal struct {
	*rollback
	userData       string
	freesAddresses bool
}

// checkRole spares a running instance a stop that would be in vain. The server checks the role before the parameters,
// so a destroy that names no instance shows whether the role may destroy.
func (r removal) checkRole(ctx context.Context) error {
	if !r.freesAddresses || !isUp(r.before) {
		return nil
	}
	if err := r.c.Exec(ctx, api.Command("destroyVirtualMachine", nil)); api.Refused(err, api.CodeForbidden) {
		return err
	}
	return nil
}

func (r removal) giveUpName(ctx context.Context) error {
	vm := r.before
	if vm.Name == "VM-"+vm.Id {
		return nil
	}
	r.undo = append(r.undo, func(ctx context.Context) error {
		now, err := r.current(ctx)
		if err != nil || now.Name == vm.Name {
			return err
		}
		return rename(ctx, r.c, now, vm.Name, r.userData)
	})
	err := rename(ctx, r.c, vm, retiredName(vm), r.userData)
	if !api.Refused(err, 0) {
		return err
	}
	tf.Warn(ctx, "The destroyed instance keeps its host name", "No other instance in its networks can be called %q "+
		"until instance %s is expunged, because it could not be renamed: %v.", vm.Name, vm.Id, err)
	return nil
}

// giveUpAddresses has the server choose other IPv4 addresses, which it does only for a stopped instance.
func (r removal) giveUpAddresses(ctx context.Context) error {
	if !r.freesAddresses {
		return nil
	}
	err := inOrder(ctx, r.recordStart, r.stop)
	for _, n := range r.before.Nic {
		if err == nil && n.Ipaddress != "" {
			err = r.moveAddress(ctx, n, "")
		}
	}
	if !api.Refused(err, 0) {
		return err
	}
	tf.Warn(ctx, "The destroyed instance keeps its addresses", "No other instance can have the addresses of %q until "+
		"it is expunged, because they could not be changed: %v.", r.before.Name, err)
	return nil
}

func (r removal) destroy(ctx context.Context) error {
	_, err := r.job(ctx, destroyRequest(r.before.Id, false))
	return err
}

// rollBack undoes every preparation. It returns nil if the instance has been destroyed after all.
func (r removal) rollBack(ctx context.Context, cause error) error {
	if len(r.undo) == 0 && r.lastJob == nil && !r.recorded {
		return cause
	}
	now, err := r.outcome(ctx)
	if errors.Is(err, tf.ErrGone) {
		return nil
	}
	if err == nil {
		err = r.restore(ctx, shouldBeUp(r.before) && !isUp(now))
	}
	if err != nil {
		return r.incomplete(cause, err)
	}
	return fmt.Errorf("%w\n\nInstance %q has the name, the addresses and the power state that it had before",
		cause, r.before.Name)
}

func destroyRequest(id string, expunge bool) api.Request {
	p := api.SDK.VirtualMachine.NewDestroyVirtualMachineParams(id)
	p.SetExpunge(expunge)
	return api.Build(api.SDK.VirtualMachine.DestroyVirtualMachine, p)
}
