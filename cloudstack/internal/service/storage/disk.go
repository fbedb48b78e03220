package storage

import (
	"context"
	"errors"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var errNoInstance = errors.New("attach is true, but virtual_machine_id is missing. Set it to the ID of the instance")

// Disk is the cloudstack_disk resource.
func Disk() *schema.Resource {
	return tf.Resource{
		Description: "A data disk, which this resource can also attach to an instance. " + diskOrVolume + deletesData,
		Schema:      diskSchema(),
		Kind:        kinds.Volume,
		Needs: []tf.Need{
			tf.ProjectNeed, tf.ZoneNeed, {Path: "disk_offering", Kind: kinds.DiskOffering, InZone: true},
			{Path: "virtual_machine_id", Kind: kinds.Instance, Ownership: tf.SameOwner}, fromSnapshot.Need(),
		},
		Since:  volumeSince,
		Create: createDisk,
		Read:   readDisk,
		Update: updateDisk,
		Delete: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			return deleteVolume(ctx, d, m, tf.Get[string](d, "virtual_machine_id"))
		},
		Import:  importDataVolume,
		Plan:    planDisk,
		Timeout: timeout,
		TagType: "Volume",
		List:    diskListing,

		RefusesIgnored: true,
	}.Build()
}

func diskSchema() tf.Schema {
	zone := tf.Reference("zone", schema.Schema{Required: true, ForceNew: true, Description: "Name or ID of the zone."})
	offering := tf.Reference("disk_offering", schema.Schema{
		Optional: true, Computed: true,
		Description: "Name or ID of the disk offering. A new disk needs one, unless it has `snapshot_id`. " +
			offeringChange,
	})
	arguments := tf.Merge(volumeSchema(), zone, offering, tf.Schema{
		"attach": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Whether the disk is attached to the instance in `virtual_machine_id`. If you leave this " +
				"out, this resource does not manage the attachment, and a `cloudstack_attach_volume` can.",
		},
		"virtual_machine_id": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.UUID(instanceRemedy),
			Description: "ID of the instance that the disk is attached to if `attach` is true. If you set it, set " +
				"`attach` too. A change moves the disk. A new disk gets the project or the account of this instance.",
		},
		"device_id": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: validateDevice,
			Description: deviceDescription + " If you set it, set `attach` too. A change detaches the disk and " +
				"attaches it again.",
		},
		"reattach_on_change": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "Whether to detach the disk while its size or its offering changes. Set this if the storage " +
				"cannot resize or move a disk that is in use.",
		},
	})
	arguments["shrink_ok"].Default = false
	return arguments
}

func createDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	zoneID, offeringID, err := diskOfferingID(ctx, d, m)
	if err != nil {
		return err
	}
	return createVolume(ctx, d, m, "cloudstack_disk", zoneID, offeringID, expandPlacement(d, placement{}))
}

func readDisk(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"shrink_ok": "", "reattach_on_change": "", "snapshot_id": ""})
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
	grow := func(ctx context.Context) error {
		return resize(ctx, m.Client, v.Id, steps, tf.Get[bool](d, "shrink_ok"))
	}
	if wanted == now && (len(steps) == 0 || !tf.Get[bool](d, "reattach_on_change")) {
		return grow(ctx)
	}
	return move(ctx, m.Client, v, wanted, grow)
}

func diskOfferingID(ctx context.Context, d tf.Getter, m *tf.Meta) (zoneID, offeringID string, err error) {
	if zoneID, err = lookup.ID(ctx, m.Client, kinds.Zone, tf.Get[string](d, "zone"), nil); err != nil {
		return "", "", err
	}
	if tf.Get[string](d, "disk_offering") == "" {
		return zoneID, "", nil
	}
	inZone := api.Params{"zoneid": zoneID}
	offeringID, err = lookup.ID(ctx, m.Client, kinds.DiskOffering, tf.Get[string](d, "disk_offering"), inZone)
	return zoneID, offeringID, err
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
	return tf.Values{
		"attach": v.Virtualmachineid != "", "virtual_machine_id": v.Virtualmachineid, "device_id": int(v.Deviceid),
	}
}
