package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// rollbackTimeout limits the way back from a failed change, which neither Ctrl-C nor the update's timeout ends.
const rollbackTimeout = 15 * time.Minute

type step = func(context.Context) error

// An update makes a change, and remembers the way back.
type update struct {
	change
	c            *api.Client
	state        *schema.ResourceData
	resize       *resize
	wantsRunning bool

	// undo reverts, last first, what could keep the instance from starting as it did before.
	undo []step
	// lastJob may still be running when the update is interrupted.
	lastJob *api.Job
}

func updateInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges(append([]string{"name", "display_name", "group", "delete_protection", "power_state"}, restartingArguments...)...) {
		return nil
	}
	unlock, err := lockInstance(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	defer unlock()
	vm, err := settledInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	if vm.State == stateError {
		return fmt.Errorf("instance %q is in state Error, in which the server changes nothing. Have it replaced with terraform taint", vm.Name)
	}
	ch := change{d: d, wanted: tf.PlanOf(d), vm: vm, has: d.HasChanges}
	u := &update{change: ch, c: m.Client, state: d, wantsRunning: wantsRunning(d, isUp(vm))}
	if u.resize, err = u.change.resize(ctx, u.c); err != nil {
		return err
	}
	if err := errors.Join(u.checkDetails(), u.checkRootDisk(ctx, u.c), u.checkNames(ctx), u.checkGPUsAhead(ctx), u.checkMayClearUserData(ctx)); err != nil {
		return err
	}
	if err := u.run(ctx); err != nil {
		return u.rollBack(ctx, err)
	}
	u.warnOfHeldGPUs(ctx)
	return nil
}

// checkNames finds a mistyped key pair or group before the instance is stopped for it.
func (u *update) checkNames(ctx context.Context) error {
	var failures []error
	if u.has(keyPairArguments...) {
		failures = append(failures, checkKeyPairs(ctx, u.c, u.wanted, ownerOf(u.vm)))
	}
	for _, kind := range []groupKind{affinityGroups, securityGroups} {
		if u.has(kind.names) {
			_, err := kind.expand(ctx, u.c, u.wanted, ownerOf(u.vm))
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (u *update) run(ctx context.Context) error {
	reasons, err := u.stopReasons(ctx, u.c, u.resize)
	if err != nil {
		return err
	}
	staysUp := isUp(u.vm) && u.wantsRunning
	if staysUp && len(reasons) > 0 && !allowsStop(u.d) {
		return stopForbidden(u.vm, reasons)
	}
	// Updates repeat the user data that the instance had, so new user data is written after the last of them.
	edits := []step{u.writeDetails, u.writeSecurityGroups, u.writeUserData, u.writeKeyPairs, u.writeAffinityGroups, u.growRootDisk}
	if !staysUp || len(reasons) > 0 {
		return inOrder(ctx, slices.Concat([]step{u.writeLabels, u.stop}, edits, []step{u.scale, u.start})...)
	}
	if err := inOrder(ctx, append([]step{u.writeLabels}, edits...)...); err != nil {
		return err
	}
	// Whether a live resize works also depends on settings and hosts that the caller cannot see.
	err = u.scale(ctx)
	switch {
	case !api.Refused(err, 0) || api.Refused(err, 0, "resource limit"):
		return err
	case !allowsStop(u.d):
		return fmt.Errorf("%w. The server said: %w", stopForbidden(u.vm, []string{"the server refused to resize it live"}), err)
	}
	return inOrder(ctx, u.stop, u.scale, u.start)
}

func inOrder(ctx context.Context, steps ...step) error {
	for _, next := range steps {
		if err := next(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) writeLabels(ctx context.Context) error {
	params := api.Params{}
	for key, param := range map[string]string{"name": "name", "display_name": "displayname", "group": "group"} {
		if value := tf.Get[string](u.d, key); u.has(key) && value != "" {
			params[param] = value
		}
	}
	if u.has("delete_protection") {
		params["deleteprotection"] = strconv.FormatBool(tf.Get[bool](u.d, "delete_protection"))
	}
	if len(params) == 0 {
		return nil
	}
	return explainOpaque(u.send(ctx, params), "another instance in one of its networks has that name")
}

func (u *update) stop(ctx context.Context) error {
	if !isUp(u.vm) {
		return nil
	}
	_, err := u.job(ctx, stopRequest(u.vm.Id))
	return err
}

func (u *update) start(ctx context.Context) error {
	if !u.wantsRunning {
		return nil
	}
	result, err := u.job(ctx, startRequest(u.vm.Id, expandPlacement(u.d)))
	if err == nil {
		return keepPassword(u.state, result)
	}
	need := capacity.Need{OfferingID: u.vm.Serviceofferingid, ZoneID: u.vm.Zoneid}
	if u.resize != nil {
		need.OfferingID = u.resize.to.Id
	}
	return explainStart(ctx, u.c, u.d, err, need)
}

// rollBack returns the instance to its earlier offering and power state, and adds the outcome to the error.
func (u *update) rollBack(ctx context.Context, cause error) error {
	if u.lastJob == nil {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackTimeout)
	defer cancel()
	_, _ = u.lastJob.Wait(ctx) // What it did shows in the instance.
	now, err := u.current(ctx)
	if err == nil && isUp(now) {
		return cause // It was never stopped, or has started after all.
	}
	if err == nil {
		err = u.restore(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w\n\nInstance %q could not be put back as it was, and may be stopped: %w. Run a plan to see what is left to do",
			cause, u.vm.Name, err)
	}
	return fmt.Errorf("%w\n\nInstance %q is %s on offering %q, as it was before", cause, u.vm.Name, flattenPowerState(u.vm), u.vm.Serviceofferingname)
}

// restore tries every step even if one fails, because a running instance matters most.
func (u *update) restore(ctx context.Context) error {
	var failures []error
	for _, revert := range slices.Backward(u.undo) {
		failures = append(failures, revert(ctx))
	}
	if isUp(u.vm) {
		_, err := u.job(ctx, startRequest(u.vm.Id, expandPlacement(tf.Old(u.d))))
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (u *update) job(ctx context.Context, r api.Request) (api.Reply, error) {
	job, err := u.c.Start(ctx, r)
	if err != nil {
		return api.Reply{}, err
	}
	u.lastJob = job
	return job.Wait(ctx)
}

func (u *update) current(ctx context.Context) (*instance, error) {
	return settledInstance(ctx, u.c, u.vm.Id, u.vm.Projectid)
}

func (u *update) send(ctx context.Context, params api.Params) error {
	return sendUpdate(ctx, u.c, u.d, u.vm, params)
}

// sendUpdate changes what the parameters name, and keeps the user data.
func sendUpdate(ctx context.Context, c *api.Client, d arguments, vm *instance, params api.Params) error {
	kept, err := keepUserData(ctx, c, vm, ownUserData(d, vm))
	if err != nil {
		return err
	}
	return c.Exec(ctx, updateRequest(vm.Id, kept.With(params)).Repeatable())
}

func updateRequest(id string, params api.Params) api.Request {
	return api.Build(api.SDK.VirtualMachine.UpdateVirtualMachine, api.SDK.VirtualMachine.NewUpdateVirtualMachineParams(id)).With(params)
}

// explainOpaque adds the likely cause to the refusal whose text only root admins are shown.
func explainOpaque(err error, likely string) error {
	if api.Refused(err, api.CodeInternal, "Internal error executing command") {
		return fmt.Errorf("%w. The server tells only root admins why. Most likely %s", err, likely)
	}
	return err
}
