package sharedfs

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func wantsRunning(d tf.Getter) bool {
	return strings.EqualFold(tf.Get[string](d, "power_state"), stateRunning)
}

func planFilesystem(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() != "" && tf.Changing(d, "zone", "project", "network_id", "filesystem") {
		return nil // The replacement is planned next, as a creation.
	}
	if m.Client.Configured() {
		refused := checkOfferings(ctx, d, m.Client)
		if err := tf.UnlessDrifted(ctx, d, refused, "size", "disk_offering", "service_offering"); err != nil {
			return err
		}
	}
	if d.Id() == "" {
		return nil
	}
	warnOfDowntime(ctx, d)
	failures := []error{tf.PlanReference(d, "disk_offering", "service_offering")}
	if tf.Changing(d, "size", "disk_offering") {
		failures = append(failures, d.SetNewComputed("allocated_size"))
	}
	if tf.Changing(d, "disk_offering") && !tf.ConfigOf(d).Has("size") {
		failures = append(failures, d.SetNewComputed("size"))
	}
	if tf.Changing(d, "power_state") {
		failures = append(failures, d.SetNewComputed("state"))
	}
	return errors.Join(failures...)
}

// checkOfferings leaves what cannot be found, or is not known yet, to the check of the references and to the apply.
func checkOfferings(ctx context.Context, d *schema.ResourceDiff, c *api.Client) error {
	config, zoneID := tf.ConfigOf(d), tf.Get[string](tf.Old(d), "zone_id")
	if d.Id() == "" {
		zoneID, _ = lookup.ID(ctx, c, kinds.Zone, config.String("zone"), nil)
	}
	var refusals []error
	if zoneID != "" && tf.Changing(d, "service_offering") && config.Known("service_offering") {
		_, err := expandServiceOffering(ctx, d, c, zoneID)
		refusals = append(refusals, onlyRefusal(err))
	}
	if zoneID != "" && tf.Changing(d, "size", "disk_offering") &&
		config.Known("size") && config.Known("disk_offering") {
		_, err := expandDisk(ctx, d, c, zoneID)
		refusals = append(refusals, onlyRefusal(err))
	}
	return errors.Join(refusals...)
}

func warnOfDowntime(ctx context.Context, d *schema.ResourceDiff) {
	if wantsRunning(tf.Old(d)) && wantsRunning(d) && tf.Changing(d, "service_offering", "disk_offering") {
		tf.Warn(ctx,
			fmt.Sprintf("The shared file system %q will be stopped and started again", tf.Get[string](d, "name")),
			"The reason is the change of an offering. Instances cannot reach the files meanwhile.")
	}
}

func updateFilesystem(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	f, err := getFilesystem(ctx, d, m.Client)
	if err != nil {
		return err
	}
	if d.HasChanges("name", "description") {
		p := api.SDK.SharedFileSystem.NewUpdateSharedFileSystemParams(f.ID)
		p.SetName(tf.Get[string](d, "name"))
		p.SetDescription(tf.Get[string](d, "description"))
		err := m.Client.Exec(ctx, api.Build(api.SDK.SharedFileSystem.UpdateSharedFileSystem, p).Repeatable())
		if err != nil {
			return err
		}
	}
	switch {
	case d.HasChanges("service_offering", "disk_offering"):
		return changeOfferings(ctx, d, m.Client, f)
	case d.HasChange("size"):
		if err := changeDisk(ctx, d, m.Client, f); err != nil {
			return err
		}
	}
	switch {
	case !d.HasChange("power_state"):
		return nil
	case wantsRunning(d):
		return start(ctx, d, m.Client)
	}
	return stop(ctx, m.Client, f)
}

// changeDisk brings the disk to its size and its offering. The file system's own command works on a running server only
// if the hypervisor can move storage, so a disk that keeps its offering is resized as a volume.
func changeDisk(ctx context.Context, d *schema.ResourceData, c *api.Client, f *filesystem) error {
	wanted, err := expandDisk(ctx, d, c, f.ZoneID)
	request := api.Command("resizeVolume", api.Params{"id": f.VolumeID, "size": strconv.Itoa(wanted.size)})
	switch {
	case err != nil:
		return err
	case wanted.offering.Id != f.DiskOfferingID:
		request = api.Command("changeSharedFileSystemDiskOffering", wanted.params().With(api.Params{"id": f.ID}))
	case wanted.size == f.size() || !wanted.offering.Iscustomized:
		return nil
	}
	changesOffering := wanted.offering.Id != f.DiskOfferingID
	failure := c.Exec(ctx, request)
	if failure != nil && (!changesOffering || !api.Refused(failure, api.CodeInternal)) {
		return failure
	}
	// Release 4.23 migrates the disk twice, and reports the failure of the second time.
	f, err = getFilesystem(ctx, d, c)
	if failure != nil && (err != nil || f.DiskOfferingID != wanted.offering.Id) {
		return failure
	}
	// The server hides a failed resize if it has moved the disk to other storage first.
	if err == nil && wanted.offering.Iscustomized && f.size() < wanted.size {
		return fmt.Errorf("CloudStack reported success, but the file system has %d GiB and not %d. Apply again",
			f.size(), wanted.size)
	}
	return err
}

// changeOfferings stops the file server for a change of either offering. If that fails, a server that was running is
// started again on its old offering. If the run is killed, the next plan starts it, because power_state then differs.
func changeOfferings(ctx context.Context, d *schema.ResourceData, c *api.Client, f *filesystem) (err error) {
	offeringID := f.ServiceOfferingID
	if d.HasChange("service_offering") {
		offeringID, err = expandServiceOffering(ctx, d, c, f.ZoneID)
	}
	changesDisk := d.HasChanges("size", "disk_offering")
	if err == nil && changesDisk {
		_, err = expandDisk(ctx, d, c, f.ZoneID)
	}
	if err != nil {
		return err
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		err := stop(ctx, c, f)
		if err == nil && changesDisk {
			err = changeDisk(ctx, d, c, f)
		}
		if err == nil {
			err = moveServer(ctx, d, c, offeringID)
		}
		if err != nil || !wantsRunning(d) {
			return err
		}
		return start(ctx, d, c)
	}, func(ctx context.Context) error {
		if !f.isServing() {
			return nil
		}
		return errors.Join(moveServer(ctx, d, c, f.ServiceOfferingID), start(ctx, d, c))
	})
}

func moveServer(ctx context.Context, d *schema.ResourceData, c *api.Client, offeringID string) error {
	f, err := getFilesystem(ctx, d, c)
	if err != nil || f.ServiceOfferingID == offeringID {
		return err
	}
	if err := stop(ctx, c, f); err != nil {
		return err
	}
	p := api.SDK.SharedFileSystem.NewChangeSharedFileSystemServiceOfferingParams(f.ID, offeringID)
	return c.Exec(ctx, api.Build(api.SDK.SharedFileSystem.ChangeSharedFileSystemServiceOffering, p))
}

func start(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	f, err := getFilesystem(ctx, d, c)
	if err != nil || f.isServing() {
		return err
	}
	// One that is still listed as Ready cannot be started before it has been stopped.
	if err := stop(ctx, c, f); err != nil {
		return err
	}
	p := api.SDK.SharedFileSystem.NewStartSharedFileSystemParams(f.ID)
	return c.Exec(ctx, api.Build(api.SDK.SharedFileSystem.StartSharedFileSystem, p))
}

func stop(ctx context.Context, c *api.Client, f *filesystem) error {
	if f.State == stateStopped {
		return nil
	}
	p := api.SDK.SharedFileSystem.NewStopSharedFileSystemParams(f.ID)
	return c.Exec(ctx, api.Build(api.SDK.SharedFileSystem.StopSharedFileSystem, p))
}
