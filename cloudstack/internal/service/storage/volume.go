package storage

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Volume is the cloudstack_volume resource.
func Volume() *schema.Resource {
	return tf.Resource{
		Description: "A data volume, which `cloudstack_attach_volume` attaches to an instance. " + diskOrVolume +
			deletesData,
		Schema: tf.Merge(volumeSchema(), tf.Schema{
			"zone_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the zone.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of the cloudstack_zone data source")),
			},
			"disk_offering_id": {
				Type: schema.TypeString, Optional: true, Computed: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_disk_offering"),
				Description: "ID of the disk offering. A new volume needs one, unless it has `snapshot_id`. " +
					offeringChange,
			},
		}),
		Kind: kinds.Volume,
		Needs: []tf.Need{
			tf.ProjectNeed, {Path: "zone_id", Kind: kinds.Zone}, {Path: "disk_offering_id", Kind: kinds.DiskOffering},
			fromSnapshot.Need(),
		},
		Since: volumeSince,
		Create: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			zoneID, offeringID := tf.Get[string](d, "zone_id"), tf.Get[string](d, "disk_offering_id")
			return createVolume(ctx, d, m, "cloudstack_volume", zoneID, offeringID, placement{})
		},
		Read:   readVolume,
		Update: updateVolume,
		Delete: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			return deleteVolume(ctx, d, m, "")
		},
		Import: importDataVolume,
		Plan: func(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
			fresh, err := planFresh(ctx, d, m, "zone_id", "disk_offering_id")
			if err != nil {
				return err
			}
			return sizePlan{
				offeringKey: "disk_offering_id", fresh: fresh,
				offeringID: func() (string, error) { return tf.Get[string](d, "disk_offering_id"), nil },
			}.run(ctx, d, m)
		},
		Timeout: timeout,
		TagType: "Volume",
		List:    tf.Listing{Unlisted: "A data disk is listed as `cloudstack_disk`."},
	}.Build()
}

func readVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"shrink_ok": "", "snapshot_id": ""})
	ids := tf.Values{"zone_id": v.Zoneid, "disk_offering_id": v.Diskofferingid}
	return tf.Set(d, tf.Merge(flattenOwned(d, m, v), ids))
}

func updateVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	steps, err := prepareUpdate(ctx, d, m, v, tf.Get[string](d, "disk_offering_id"))
	if err != nil {
		return err
	}
	return resize(ctx, m.Client, v.Id, steps, tf.Get[bool](d, "shrink_ok"))
}

// VolumeSource is the cloudstack_volume data source.
func VolumeSource() *schema.Resource {
	return datasource.Source[cloudstack.Volume]{
		Kind: volumes,
		Attributes: tf.Schema{
			"name": tf.ComputedText("Name of the volume."),
			"size": tf.Computed(schema.TypeInt, "Size in GiB."),
			"type": tf.ComputedText("Type of the volume: `ROOT` or `DATADISK`."),
			"state": tf.ComputedText(
				"State of the volume, such as `Ready`. It is `Allocated` until the volume is first used."),
			"delete_protection":  tf.Computed(schema.TypeBool, "Whether CloudStack refuses to delete it."),
			"zone_id":            tf.ComputedText("ID of the zone."),
			"disk_offering_id":   tf.ComputedText("ID of the disk offering."),
			"project_id":         tf.ComputedText("ID of the project."),
			"attach":             tf.Computed(schema.TypeBool, "Whether it is attached."),
			"virtual_machine_id": tf.ComputedText("ID of the instance that it is attached to."),
			"device_id":          tf.Computed(schema.TypeInt, "Position among the instance's disks."),
			"tags": {
				Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Description: "Tags of the volume.",
			},
		},
		Flatten: func(v *cloudstack.Volume) tf.Values {
			return tf.Merge(flattenVolume(v), flattenPlacement(v), tf.Values{
				"id": v.Id, "type": v.Type, "state": v.State, "zone_id": v.Zoneid,
				"disk_offering_id": v.Diskofferingid, "project_id": v.Projectid, "tags": tf.TagMap(v.Tags),
			})
		},
		Keys: map[string]string{
			"name": "name", "type": "type", "zone_id": "zoneid", "virtual_machine_id": "virtualmachineid",
		},
		Keep: func(_ *schema.ResourceData, v *cloudstack.Volume) bool { return !isDeleted(v) },
	}.Singular("Finds one root or data volume.")
}
