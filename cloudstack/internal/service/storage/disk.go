package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var errNoInstance = errors.New("attach is true, but virtual_machine_id is missing. Set it to the ID of the instance")

// Disk is the cloudstack_disk resource.
func Disk() *schema.Resource {
	arguments := tf.Merge(
		volumeSchema(),
		tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."}),
		tf.Reference("disk_offering", schema.Schema{
			Optional: true, Computed: true,
			Description: "Name or ID of the disk offering. A new disk needs one. It changes in place, and a fixed one brings its size.",
		}),
		tf.Schema{
			"attach": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether the disk is attached to `virtual_machine_id`. Left out, the attachment is not managed here, " +
					"which leaves it to `cloudstack_attach_volume`.",
			},
			"virtual_machine_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_instance"),
				Description: "ID of the instance. It counts only with `attach = true`. Changing it moves the disk.",
			},
			"device_id": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: validateDevice,
				Description: "Position among the instance's disks: 1, 2, or 4 and up. Defaults to the lowest that is free. " +
					"Changing it detaches the disk and attaches it again.",
			},
			"reattach_on_change": {
				Type: schema.TypeBool, Optional: true, Default: false,
				Description: "Detach the disk while its size or offering changes, for storage that cannot resize it in use.",
			},
		})
	arguments["shrink_ok"].Default = false
	return tf.Resource{
		Description: "A data disk, optionally attached to an instance. Destroying or replacing it deletes its data at once.",
		Schema:      arguments,
		Create:      createDisk,
		Read:        readDisk,
		Update:      updateDisk,
		Delete: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			return deleteVolume(ctx, d, m, tf.Get[string](d, "virtual_machine_id"))
		},
		Import:   tf.Import(kinds.Volume),
		Plan:     planDisk,
		Validate: validateDisk,
		Timeout:  timeout,
		TagType:  "Volume",
	}.Build()
}

func createDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	zoneID, offeringID, err := diskOfferingID(ctx, d, m)
	if err != nil {
		return err
	}
	wanted := expandPlacement(d, placement{})
	projectID, err := diskProjectID(ctx, d, m, wanted.instanceID)
	if err != nil {
		return err
	}
	return createVolume(ctx, d, m, zoneID, offeringID, projectID, wanted)
}

func readDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"shrink_ok": "", "reattach_on_change": ""})
	return tf.Set(d, tf.Merge(flattenOwned(d, m, v), flattenPlacement(v),
		tf.FlattenReference(d, "zone", lookup.Ref{ID: v.Zoneid, Name: v.Zonename}),
		tf.FlattenReference(d, "disk_offering", lookup.Ref{ID: v.Diskofferingid, Name: v.Diskofferingname})))
}

func updateDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.PlanOf(d).Bool("attach") && tf.Get[string](d, "virtual_machine_id") == "" {
		return errNoInstance
	}
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	offeringID := v.Diskofferingid
	if d.HasChange("disk_offering") {
		if _, offeringID, err = diskOfferingID(ctx, d, m); err != nil {
			return err
		}
	}
	steps, err := prepareUpdate(ctx, d, m, v, offeringID)
	if err != nil {
		return err
	}
	now := placementOf(v)
	wanted := expandPlacement(d, now)
	if now.satisfies(wanted) {
		wanted = now
	}
	grow := func() error { return resize(ctx, m.Client, v.Id, steps, tf.Get[bool](d, "shrink_ok")) }
	if wanted == now && (len(steps) == 0 || !tf.Get[bool](d, "reattach_on_change")) {
		return grow()
	}
	return move(ctx, m.Client, v.Id, now, wanted, grow)
}

// move detaches a volume, runs meanwhile, and attaches it where it is wanted. On a failure it goes back, even after Ctrl-C.
func move(ctx context.Context, c *api.Client, volumeID string, from, to placement, meanwhile func() error) error {
	if from.instanceID != "" {
		if err := detach(ctx, c, volumeID); err != nil {
			return err
		}
	}
	err := meanwhile()
	if err == nil {
		err = to.attach(ctx, c, volumeID)
	}
	if err == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if back := from.attach(ctx, c, volumeID); back != nil {
		return fmt.Errorf("%w. Attaching the disk to its earlier instance %s again failed too: %w", err, from.instanceID, back)
	}
	return err
}

func diskOfferingID(ctx context.Context, d tf.Getter, m *tf.Meta) (zoneID, offeringID string, err error) {
	if zoneID, err = lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil); err != nil {
		return "", "", err
	}
	offeringID, err = lookup.ID(ctx, m.Client, kinds.DiskOffering, tf.Get[string](d, "disk_offering"), api.Params{"zoneid": zoneID})
	return zoneID, offeringID, err
}

type instanceOwner struct {
	ProjectID string `json:"projectid"`
}

var instanceOwners = api.ListerOf[instanceOwner](kinds.Instance)

// diskProjectID returns the disk's own project, or else its instance's, since the two need one owner.
func diskProjectID(ctx context.Context, d *schema.ResourceData, m *tf.Meta, instanceID string) (string, error) {
	if instanceID == "" || tf.Get[string](d, "project") != "" {
		return m.ProjectID(ctx, d)
	}
	instance, err := instanceOwners.Get(ctx, m.Client, instanceID)
	if err != nil {
		return "", fmt.Errorf("virtual_machine_id: %w", err)
	}
	return instance.ProjectID, nil
}

func validateDisk(config tf.Config) diag.Diagnostics {
	if config.Has("attach") || !config.Given("virtual_machine_id") {
		return nil
	}
	return diag.Diagnostics{tf.Warning("virtual_machine_id", "virtual_machine_id has no effect", "Set attach = true to attach the disk to that instance.")}
}

func planDisk(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	fresh := d.Id() == "" || tf.Changing(d, "zone", "project")
	if fresh && !tf.ConfigOf(d).Given("disk_offering") {
		return errors.New("disk_offering is missing, and a new disk needs one. Set it to the name or ID of a disk offering")
	}
	return errors.Join(
		planSize(ctx, d, m, fresh, "disk_offering", func() (string, error) {
			_, id, err := diskOfferingID(ctx, d, m)
			return id, err
		}),
		tf.PlanReference(d, "disk_offering"),
		planPlacement(ctx, d))
}

// planPlacement shows the instance and the device as they will be, which without attach = true is not as configured.
func planPlacement(ctx context.Context, d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	attaching := config.Bool("attach") || !config.Known("attach")
	if config.Bool("attach") && !config.Given("virtual_machine_id") && tf.Get[string](tf.Old(d), "virtual_machine_id") == "" {
		return tf.UnlessDrifted(ctx, d, errNoInstance, "attach")
	}
	moving := d.Id() == "" || tf.Changing(d, "attach") || attaching && tf.Changing(d, "virtual_machine_id")
	var failures []error
	for _, key := range []string{"virtual_machine_id", "device_id"} {
		switch {
		case config.Bool("attach") && config.Given(key):
		case moving:
			failures = append(failures, d.SetNewComputed(key))
		default:
			failures = append(failures, d.Clear(key))
		}
	}
	return errors.Join(failures...)
}

// expandPlacement returns where the disk should be, given where it is.
func expandPlacement(d *schema.ResourceData, now placement) placement {
	switch plan := tf.PlanOf(d); {
	case !d.HasChanges("attach", "virtual_machine_id", "device_id"):
		return now
	case plan.Bool("attach"):
		return placement{tf.Get[string](d, "virtual_machine_id"), plan.Int("device_id")}
	}
	return placement{}
}

func flattenPlacement(v *cloudstack.Volume) tf.Values {
	return tf.Values{"attach": v.Virtualmachineid != "", "virtual_machine_id": v.Virtualmachineid, "device_id": int(v.Deviceid)}
}
