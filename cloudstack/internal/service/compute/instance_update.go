package compute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// liveArguments are those that change without a stop.
var liveArguments = []string{"name", "display_name", "group", "delete_protection", "power_state", "start_pending"}

// An update makes a change, and rolls it back if it fails.
type update struct {
	change
	*rollback
	state        *schema.ResourceData
	resize       *resize
	wantsRunning bool
	// stopped is set once the update has come to its stop.
	stopped bool
}

func updateInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges(slices.Concat(liveArguments, restartingArguments)...) {
		return nil
	}
	return updateInTurn(ctx, d, m, func() (bool, error) { return changeInstance(ctx, d, m) })
}

func changeInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (stopped bool, err error) {
	unlock, err := lockInstance(ctx, m.Client, d.Id())
	if err != nil {
		return false, err
	}
	defer unlock()
	vm, err := settledInstance(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return false, err
	}
	if vm.State == stateError {
		return false, fmt.Errorf("instance %q is in state Error, in which the server changes nothing. "+
			"Have it replaced with terraform taint", vm.Name)
	}
	u := &update{
		change:   change{d: d, wanted: tf.PlanOf(d), vm: vm, has: d.HasChanges},
		rollback: newRollback(m.Client, d, vm),
		state:    d, wantsRunning: wantsRunning(d, shouldBeUp(vm)),
	}
	if err := u.check(ctx); err != nil {
		return false, err
	}
	if err := inOrder(ctx, u.run, u.clearStart); err != nil {
		return u.stopped, api.Finish(ctx, func(ctx context.Context) error { return u.rollBack(ctx, err) })
	}
	u.warnOfHeldGPUs(ctx)
	return u.stopped, u.checkKept(ctx)
}

// check finds what would make the update fail, before the instance is stopped for it.
func (u *update) check(ctx context.Context) (err error) {
	if u.resize, err = u.change.resize(ctx, u.c); err != nil {
		return err
	}
	return errors.Join(u.checkDetails(), u.checkRootDisk(ctx, u.c), u.checkAddresses(), u.checkNames(ctx),
		u.checkGPUsAhead(ctx), u.checkUserData(ctx))
}

// checkNames finds a mistyped key pair or group.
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
	edits := []step{
		u.writeDetails, u.writeSecurityGroups, u.writeUserData, u.writeKeyPairs, u.writeAffinityGroups,
		u.writeDefaultNIC, u.writeAddresses, u.growRootDisk,
	}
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
		refusal := stopForbidden(u.vm, []string{"the server refused to resize it live"})
		return fmt.Errorf("%w. The server said: %w", refusal, err)
	}
	return inOrder(ctx, u.stop, u.scale, u.start)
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
	u.stopped = true
	if !u.wantsRunning {
		return u.rollback.stop(ctx)
	}
	return inOrder(ctx, u.recordStart, u.rollback.stop)
}

func (u *update) start(ctx context.Context) error {
	if !u.wantsRunning {
		return nil
	}
	request := startRequest(u.vm.Id, expandPlacement(u.d))
	if u.resize != nil && u.resize.changesHostTags() {
		// The server would take the last host even if it lacks the tags. It obeys only a root admin in this.
		request = request.With(api.Params{"considerlasthost": "false"})
	}
	result, err := u.jobInTurn(ctx, request)
	if err == nil {
		return keepPassword(u.state, result)
	}
	need := capacity.Need{OfferingID: u.vm.Serviceofferingid, ZoneID: u.vm.Zoneid}
	if u.resize != nil {
		need.OfferingID = u.resize.to.Id
	}
	if capacity.IsPlacementFailure(err) && !u.has(placementArguments...) {
		at, _ := locate(ctx, u.c, u.vm) // Without it, the explanation covers only the zone.
		need.ClusterID = at.cluster
	}
	return explainStart(ctx, u.c, u.d, err, need)
}

// rollBack returns the instance to its earlier offering and power state, and adds the outcome to the error.
func (u *update) rollBack(ctx context.Context, cause error) error {
	if u.lastJob == nil && !u.recorded {
		return cause
	}
	now, err := u.outcome(ctx)
	if err == nil && isUp(now) {
		return errors.Join(cause, u.clearStart(ctx)) // It was never stopped, or has started after all.
	}
	power := powerStopped
	if isUp(u.vm) || shouldBeUp(u.vm) && u.wantsRunning {
		power = powerRunning
	}
	if err == nil {
		err = u.restore(ctx, power == powerRunning)
	}
	if err != nil {
		return u.incomplete(cause, err)
	}
	return fmt.Errorf("%w\n\nInstance %q is %s on offering %q, as it was before",
		cause, u.vm.Name, power, u.vm.Serviceofferingname)
}

func (u *update) send(ctx context.Context, params api.Params) error {
	return sendUpdate(ctx, u.c, u.vm, ownUserData(u.d, u.vm), params)
}

// sendUpdate changes what the parameters name, and keeps the user data, which is from [ownUserData].
func sendUpdate(ctx context.Context, c *api.Client, vm *instance, userData string, params api.Params) error {
	kept, err := keepUserData(ctx, c, vm, userData)
	if err != nil {
		return err
	}
	ctx = api.WithSecrets(ctx, kept["userdata"])
	err = c.Exec(ctx, updateRequest(vm.Id, kept.With(params)))
	if savedOnConfigDrive(ctx, c, vm, params, err) {
		return nil
	}
	return err
}

func updateRequest(id string, params api.Params) api.Request {
	p := api.SDK.VirtualMachine.NewUpdateVirtualMachineParams(id)
	return api.Build(api.SDK.VirtualMachine.UpdateVirtualMachine, p).With(params).Repeatable()
}

// explainOpaque adds the likely cause to the refusal whose text only root admins are shown.
func explainOpaque(err error, likely string) error {
	if api.Refused(err, api.CodeInternal, "Internal error executing command") {
		return fmt.Errorf("%w. The server tells only root admins why. Most likely %s", err, likely)
	}
	return err
}
