package storage

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/origin"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var fromSnapshot = origin.Argument{Key: "snapshot_id", Kind: kinds.Snapshot}

func snapshotSchema() tf.Schema {
	return fromSnapshot.Schema("ID of a snapshot whose data the new volume gets. The volume has the size and the " +
		"offering that the snapshot's volume had, unless you set others.")
}

// restoreVolume makes the volume from its snapshot. offeringID is "" if it is left out.
func restoreVolume(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, creation volumeCreation, offeringID string,
) error {
	s, err := api.ListerOf[cloudstack.Snapshot](kinds.Snapshot).Get(ctx, m.Client, tf.Get[string](d, "snapshot_id"))
	if err != nil {
		return fmt.Errorf("snapshot_id: %w", err)
	}
	p, size := api.SDK.Volume.NewCreateVolumeParams(), tf.PlanOf(d).Int("size")
	p.SetSnapshotid(s.Id)
	// The server takes an offering only for the snapshot of a root disk. Any other volume is changed afterwards.
	if offeringID != "" && s.Volumetype == "ROOT" {
		o, err := usableOffering(ctx, m.Client, offeringID)
		if err != nil {
			return err
		}
		p.SetDiskofferingid(offeringID)
		least := int((s.Virtualsize + gibibyte - 1) / gibibyte)
		tf.SetGiven(p.SetSize, step{offering: o, size: cmp.Or(size, least)}.sentSize())
	}
	v, err := creation.run(ctx, d, m, p)
	if err != nil {
		return err
	}
	steps, err := resizeSteps(ctx, d, m.Client, v, cmp.Or(offeringID, v.Diskofferingid))
	if err != nil {
		return fmt.Errorf("the volume has been restored, but it cannot be changed as configured: %w", err)
	}
	return resize(ctx, m.Client, v.Id, steps, tf.Get[bool](d, "shrink_ok"))
}
