package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type instance = cloudstack.VirtualMachine

var instances = api.ListerOf[instance](kinds.Instance.With(api.Params{"details": "backoff"}))

// InstanceBackup is the cloudstack_instance_backup resource. Its ID is the instance's.
func InstanceBackup() *schema.Resource {
	return tf.Resource{
		Description: "Puts an instance on a backup offering, and says when backups are taken. Destroying this " +
			"resource ends the backups and keeps those that exist. Veeam and NetWorker delete the backups of an " +
			"instance that leaves its offering, so there a destroy or a change of offering is refused while backups " +
			"exist, unless `force_destroy` is true.\n\nWith its default settings, CloudStack refuses to attach or " +
			"detach disks while the instance is on an offering and has backups. " + needsFramework,
		Schema: tf.Merge(
			tf.Reference("backup_offering", schema.Schema{
				Required: true, Description: "Name or ID of a backup offering in the instance's zone.",
			}),
			tf.Schema{
				"virtual_machine_id": {
					Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the instance.",
					ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_instance")),
				},
				"schedule": scheduleSchema(),
				"force_destroy": {
					Type: schema.TypeBool, Optional: true,
					Description: "If true, destroying or replacing this resource deletes all backups of the " +
						"instance for good. Apply this argument before you destroy.",
				},
				"project_id": tf.ComputedText("ID of the instance's project."),
			}),
		Needs: []tf.Need{
			{Path: "virtual_machine_id", Kind: kinds.Instance},
			{Path: "backup_offering", Kind: kinds.BackupOffering, InZone: true, Check: checkOfferingExists},
		},
		Create: createBackup, Read: readBackup, Update: updateBackup, Delete: deleteBackup, Import: importBackup,
		Plan: planBackup, Timeout: timeout,
		List: tf.Listing{Kinds: []api.Kind{instances.Kind}, Keep: []tf.RowTest{tf.Unless("backupofferingid", "")}},
	}.Build()
}

// checkOfferingExists accepts a name that several zones have, since the instance's zone decides.
func checkOfferingExists(ctx context.Context, m *tf.Meta, _ tf.Config, written string, _ api.Params) error {
	id, err := lookup.ID(ctx, m.Client, kinds.BackupOffering, written, nil)
	if err == nil {
		_, err = offerings.Get(api.Refreshing(ctx), m.Client, id)
	}
	if errors.Is(err, lookup.ErrAmbiguous) {
		return nil
	}
	return explainDisabled(err)
}

func planBackup(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	return errors.Join(tf.PlanReference(d, "backup_offering"), planSchedules(ctx, d, m))
}

// liveInstance returns the resource's instance, or [tf.ErrGone].
func liveInstance(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*instance, error) {
	id := tf.Get[string](d, "virtual_machine_id")
	vm, err := instances.GetIn(ctx, m.Client, id, tf.Get[string](d, "project_id"))
	if api.IsNotFound(err, id) || err == nil && vm.State == "Expunging" {
		return nil, fmt.Errorf("instance %s: %w", id, tf.ErrGone)
	}
	return vm, err
}

// wantedOffering returns the configured offering, if the instance can use it as configured.
func wantedOffering(ctx context.Context, d *schema.ResourceData, c *api.Client, vm *instance) (*offering, error) {
	id, err := lookup.ID(ctx, c, kinds.BackupOffering, tf.Get[string](d, "backup_offering"),
		api.Params{"zoneid": vm.Zoneid})
	if err != nil {
		return nil, explainDisabled(err)
	}
	o, err := offerings.Get(ctx, c, id)
	switch {
	case err != nil:
		return nil, explainDisabled(err)
	case o.Zoneid != vm.Zoneid:
		return nil, fmt.Errorf("backup_offering %q is in the zone %q, but the instance %q is in the zone %q. "+
			"Choose an offering of the instance's zone", o.Name, o.Zonename, vm.Name, vm.Zonename)
	case !o.Allowuserdrivenbackups && len(expandSchedules(tf.PlanOf(d))) > 0:
		return nil, fmt.Errorf("backup_offering %q does not allow user-driven backups, so its provider decides when "+
			"backups are taken. Remove the schedule blocks, or choose another offering", o.Name)
	}
	return o, nil
}

func createBackup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := liveInstance(ctx, d, m)
	if err != nil {
		return err
	}
	if vm.Backupofferingid != "" {
		return fmt.Errorf("the instance %q is on the backup offering %q already. To manage that here, import it, with "+
			"this resource's name for NAME:\n\n  terraform import cloudstack_instance_backup.NAME %s",
			vm.Name, vm.Backupofferingname, vm.Id)
	}
	o, err := wantedOffering(ctx, d, m.Client, vm)
	if err != nil {
		return err
	}
	job, err := m.Client.Start(ctx, assignRequest(vm, o.Id))
	if err != nil {
		return err
	}
	d.SetId(vm.Id)
	if _, err := job.Wait(ctx); err != nil {
		if api.Refused(err, 0) {
			d.SetId("") // An offering that the instance has after a refusal is someone else's choice.
		}
		return explainDisabled(err)
	}
	return writeSchedules(ctx, m.Client, vm, expandSchedules(tf.PlanOf(d)))
}

func assignRequest(vm *instance, offeringID string) api.Request {
	p := api.SDK.VirtualMachine.NewAssignVirtualMachineToBackupOfferingParams(offeringID, vm.Id)
	return api.Build(api.SDK.VirtualMachine.AssignVirtualMachineToBackupOffering, p)
}

func readBackup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := liveInstance(ctx, d, m)
	if err != nil {
		return err
	}
	if vm.Backupofferingid == "" {
		return tf.ErrGone
	}
	current, err := sharedSchedules(ctx, m.Client, vm)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(
		tf.Values{"schedule": flattenSchedules(d, current), "project_id": vm.Projectid},
		tf.FlattenReference(d, "backup_offering", lookup.Ref{ID: vm.Backupofferingid, Name: vm.Backupofferingname})))
}

func updateBackup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("backup_offering", "schedule") {
		return nil
	}
	vm, err := liveInstance(ctx, d, m)
	if err != nil {
		return err
	}
	o, err := wantedOffering(ctx, d, m.Client, vm)
	if err != nil {
		return err
	}
	if o.Id == vm.Backupofferingid {
		return writeSchedules(ctx, m.Client, vm, expandSchedules(tf.PlanOf(d)))
	}
	return changeOffering(ctx, d, m, vm, o.Id)
}

// changeOffering moves the instance, which the server cannot do in one step. After a failure it goes back, so that it
// is not left without backups.
func changeOffering(ctx context.Context, d *schema.ResourceData, m *tf.Meta, vm *instance, offeringID string) error {
	c, force := m.Client, tf.Get[bool](d, "force_destroy")
	if !force {
		if err := checkBackupsSurvive(ctx, c, vm); err != nil {
			return err
		}
	}
	moveTo := func(offeringID string, schedules []schedule) func(context.Context) error {
		return func(ctx context.Context) error {
			now, err := liveInstance(ctx, d, m)
			if err == nil && now.Backupofferingid != offeringID {
				if err = leaveOffering(ctx, c, now, force); err == nil {
					err = c.Exec(ctx, assignRequest(now, offeringID))
				}
			}
			if err != nil {
				return err
			}
			return writeSchedules(ctx, c, now, schedules)
		}
	}
	return api.FinishOrUndo(ctx, moveTo(offeringID, expandSchedules(tf.PlanOf(d))),
		moveTo(tf.Get[string](tf.Old(d), "backup_offering_id"), expandSchedules(tf.StateOf(d))))
}

func deleteBackup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vm, err := liveInstance(ctx, d, m)
	if err != nil {
		return err
	}
	force := tf.Get[bool](d, "force_destroy")
	if force {
		err = deleteBackups(ctx, m.Client, vm)
	} else {
		err = checkBackupsSurvive(ctx, m.Client, vm)
	}
	if err != nil {
		return err
	}
	return leaveOffering(ctx, m.Client, vm, force)
}

func importBackup(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.Instance)(ctx, d, m); err != nil {
		return err
	}
	vm, err := instances.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if vm.Backupofferingid == "" {
		return fmt.Errorf("cannot import: the instance %q is on no backup offering", vm.Name)
	}
	return tf.Set(d, tf.Values{"virtual_machine_id": vm.Id})
}
