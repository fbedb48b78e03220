package storage

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// AttachVolume is the cloudstack_attach_volume resource. Its ID is the volume's.
func AttachVolume() *schema.Resource {
	return tf.Resource{
		Description: "Attaches a volume to an instance. Destroying this resource detaches the volume and keeps the " +
			"data. To attach a `cloudstack_disk` this way, leave out the disk's own `attach` argument.",
		Schema: tf.Schema{
			"volume_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the volume.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_volume or cloudstack_disk")),
			},
			"virtual_machine_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the instance.",
				ValidateDiagFunc: tf.NonZero(tf.UUID(instanceRemedy)),
			},
			"device_id": {
				Type: schema.TypeInt, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validateDevice,
				DiffSuppressFunc: func(_, _, planned string, d *schema.ResourceData) bool {
					return planned == "0" && d.Id() != ""
				},
				Description: deviceDescription,
			},
			"attached":   tf.ComputedText("When the volume was attached."),
			"project_id": tf.ComputedText("ID of the volume's project."),
		},
		Needs: []tf.Need{
			{Path: "volume_id", Kind: kinds.Volume}, {Path: "virtual_machine_id", Kind: kinds.Instance},
		},
		Create:  createAttachment,
		Read:    readAttachment,
		Delete:  deleteAttachment,
		Import:  importAttachment,
		Plan:    planAttachment,
		Timeout: timeout,
		List:    tf.Listing{Unlisted: "A data disk is listed as `cloudstack_disk`, which includes its attachment."},
	}.Build()
}

func planAttachment(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	state := tf.StateOf(d)
	for _, key := range []string{"volume_id", "virtual_machine_id", "device_id"} {
		if d.Id() != "" && tf.Changing(d, key) {
			warnDetached(ctx, "volume "+d.Id(), state.String("virtual_machine_id"), key+" changes")
			break
		}
	}
	return nil
}

func createAttachment(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	volumeID := tf.Get[string](d, "volume_id")
	wanted := placement{tf.Get[string](d, "virtual_machine_id"), tf.Get[int](d, "device_id")}
	job, err := m.Client.Start(ctx, wanted.attachRequest(volumeID))
	if err != nil {
		return err
	}
	d.SetId(volumeID)
	_, err = job.Wait(ctx)
	if api.Refused(err, 0) && ctx.Err() == nil {
		d.SetId("") // An attachment that exists after a refusal is someone else's.
	}
	if api.Refused(err, api.CodeInvalid, "not attached to any VM") {
		return fmt.Errorf("volume_id %s is attached already. Detach it, or import this resource by the volume's ID: %w",
			volumeID, err)
	}
	return explainSnapshots(ctx, m.Client, err, volumeID, wanted.instanceID)
}

func readAttachment(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	if v.Virtualmachineid != tf.Get[string](d, "virtual_machine_id") {
		return tf.ErrGone
	}
	return tf.Set(d, tf.Values{
		"volume_id": v.Id, "device_id": int(v.Deviceid), "attached": v.Attached, "project_id": v.Projectid,
	})
}

func deleteAttachment(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// A volume that has moved on to another instance stays there.
	if err := readAttachment(ctx, d, m); err != nil {
		return err
	}
	return detach(ctx, m.Client, d.Id())
}

func importAttachment(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := importDataVolume(ctx, d, m); err != nil {
		return err
	}
	v, err := getVolume(ctx, d, m)
	if err != nil {
		return err
	}
	if v.Virtualmachineid == "" {
		return fmt.Errorf("cannot import: the volume %q is not attached to an instance", v.Name)
	}
	return tf.Set(d, tf.Values{"virtual_machine_id": v.Virtualmachineid})
}
