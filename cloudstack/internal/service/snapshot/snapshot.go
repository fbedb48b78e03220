// Package snapshot manages snapshots of volumes and of instances, and the policies that take them.
package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/origin"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// timeout leaves time to copy a large disk to secondary storage.
const timeout = 3 * time.Hour

const backedUp = "BackedUp"

var (
	snapshots    = api.ListerOf[cloudstack.Snapshot](kinds.Snapshot)
	sourceVolume = origin.Argument{Key: "volume_id", Kind: kinds.Volume}
)

// Snapshot is the cloudstack_snapshot resource.
func Snapshot() *schema.Resource {
	return tf.Resource{
		Description: "A copy of a volume as it is at one moment. The create waits until CloudStack has backed the " +
			"snapshot up. A `cloudstack_disk` or a `cloudstack_template` can be made from it.\n\nA snapshot outlives " +
			"its volume if it is on secondary storage. Where the setting `snapshot.backup.to.secondary` is false, " +
			"CloudStack may delete it together with the volume.\n\nCloudStack cannot change a snapshot. Replacing " +
			"this resource, as a new `name` does, deletes the old data and copies the volume as it is then.",
		Schema: tf.Merge(snapshotAttributes(), inheritedProject(),
			sourceVolume.Schema("ID of the volume. A new snapshot needs it. The volume must have been attached to "+
				"an instance that has run."),
			tf.Schema{
				"name": {
					Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
					ValidateDiagFunc: tf.Text(tf.MaxText),
					Description: "Name of the snapshot. By default, it is made from the instance, the volume and " +
						"the time.",
				},
				"quiesce": quiesceSchema(),
			}),
		Kind: kinds.Snapshot, Needs: []tf.Need{sourceVolume.Need()},
		Create: createSnapshot, Read: readSnapshot, Delete: deleteSnapshot, Import: tf.Import(kinds.Snapshot),
		Plan: planSnapshot, Timeout: timeout, TagType: "Snapshot",
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Where("intervaltype", "MANUAL")},
			Note: "The snapshots that a policy has taken are left out, because the policy also deletes them.",
		},
	}.Build()
}

func inheritedProject() tf.Schema {
	return tf.Schema{"project_id": tf.ComputedText("ID of the project that owns the snapshot.")}
}

func quiesceSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, ForceNew: true, DiffSuppressFunc: tf.AfterCreation,
		Description: "Whether the guest pauses its writes while the snapshot is taken. The hypervisor, the storage " +
			"and the guest's tools must support that. Changing this has no effect on an existing snapshot.",
	}
}

// snapshotAttributes are those that the resource and the data sources share.
func snapshotAttributes() tf.Schema {
	return tf.Schema{
		"name":        tf.ComputedText("Name of the snapshot."),
		"volume_id":   tf.ComputedText("ID of the volume that was copied."),
		"volume_name": tf.ComputedText("Name of the volume that was copied."),
		"volume_type": tf.ComputedText("Type of that volume: `ROOT` or `DATADISK`."),
		"zone_id":     tf.ComputedText("ID of the zone."),
		"project_id":  tf.ComputedText("ID of the project that owns the snapshot."),
		"state":       tf.ComputedText("State of the snapshot. Only one that is `BackedUp` can be restored."),
		"interval_type": tf.ComputedText(
			"`MANUAL`, or the interval of the policy that took the snapshot, such as `DAILY`."),
		"created": tf.ComputedText("When the snapshot was taken."),
	}
}

func planSnapshot(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" && !tf.ConfigOf(d).Given("volume_id") {
		return errors.New("volume_id is missing, and a new snapshot needs it. Set it to the id of a cloudstack_disk, " +
			"or to the root_volume_id of a cloudstack_instance")
	}
	moved := tf.Changing(d, "volume_id")
	if err := sourceVolume.Plan(ctx, d, m); err != nil || !moved || tf.Changing(d, "volume_id") {
		return err
	}
	// The snapshot is kept. A name that follows the new volume must not replace it after all.
	return d.Clear("name")
}

func createSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Snapshot.NewCreateSnapshotParams(tf.Get[string](d, "volume_id"))
	tf.SetGiven(p.SetName, tf.Get[string](d, "name"))
	tf.SetGiven(p.SetQuiescevm, tf.Get[bool](d, "quiesce"))
	s, err := tf.Create(ctx, d, m, api.Creation[cloudstack.Snapshot]{
		Kind: snapshots, Request: api.Build(api.SDK.Snapshot.CreateSnapshot, p), Async: true,
	})
	if err != nil {
		return explainUnusedVolume(err)
	}
	return api.Poll(ctx, "the backup of snapshot "+d.Id(), func() (bool, error) {
		if s.State != backedUp {
			if s, err = snapshots.GetIn(ctx, m.Client, d.Id(), s.Projectid); err != nil {
				return false, err
			}
		}
		if s.State == "Error" {
			return false, fmt.Errorf("CloudStack could not back up the snapshot %q. The management server's log "+
				"has the reason", s.Name)
		}
		return s.State == backedUp, nil
	})
}

func explainUnusedVolume(err error) error {
	if api.Refused(err, api.CodeInvalid, "state but Allocated") {
		return fmt.Errorf("%w. The volume has no storage until it is attached to an instance that has run. Attach "+
			"it first. If a cloudstack_attach_volume does that, use that resource's volume_id here", err)
	}
	return err
}

func readSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	s, err := tf.Fetch(ctx, d, m, snapshots)
	if err != nil {
		return err
	}
	if s.State == "Destroyed" {
		return tf.ErrGone
	}
	return tf.Set(d, tf.Merge(flattenSnapshot(s), tf.FlattenTags(d, m, s.Tags), tf.Values{
		"volume_id": cmp.Or(s.Volumeid, tf.Get[string](d, "volume_id")),
		"name":      lookup.AsWritten(tf.Get[string](d, "name"), s.Name),
	}))
}

func deleteSnapshot(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// The server cannot delete a snapshot that an interrupted apply left unfinished.
	err := api.Poll(ctx, "snapshot "+d.Id()+" to be finished", func() (bool, error) {
		s, err := tf.Fetch(ctx, d, m, snapshots)
		return err == nil && s.State != "Creating" && s.State != "BackingUp", err
	})
	if err != nil {
		return err
	}
	p := api.SDK.Snapshot.NewDeleteSnapshotParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.Snapshot.DeleteSnapshot, p))
}

func flattenSnapshot(s *cloudstack.Snapshot) tf.Values {
	return tf.Values{
		"name": s.Name, "volume_id": s.Volumeid, "volume_name": s.Volumename, "volume_type": s.Volumetype,
		"zone_id": s.Zoneid, "project_id": s.Projectid, "state": s.State, "interval_type": s.Intervaltype,
		"created": s.Created,
	}
}
