// Package storage holds data volumes and their attachment to instances.
package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	gibibyte = 1 << 30
	timeout  = 20 * time.Minute
)

var (
	volumes = api.ListerOf[cloudstack.Volume](kinds.Volume)
)

// volumeSchema holds the arguments that cloudstack_disk and cloudstack_volume share.
func volumeSchema() tf.Schema {
	return tf.Merge(tf.ProjectSchema(), tf.Schema{
		"name": tf.RequiredText("Name. It changes in place, which by default only a root admin may do."),
		"size": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			Description: "Size in GiB. A custom disk offering needs it; with a fixed one it defaults to the offering's size, and may exceed " +
				"that unless the offering is strict. It grows in place, also while attached. The guest has to grow its own file system.",
		},
		"shrink_ok": {
			Type: schema.TypeBool, Optional: true,
			Description: "Allow a smaller size, which cuts off the data beyond it. Most storage can shrink only a volume that was never used. " +
				"Without it, a volume that grew outside Terraform plans with a warning and fails to apply until `size` matches.",
		},
		"delete_protection": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Make CloudStack refuse to delete it. Needs CloudStack 4.20, and by default a root admin.",
		},
	})
}

// isDeleted is true for a volume that only waits for the server's clean-up.
func isDeleted(v *cloudstack.Volume) bool {
	return slices.Contains([]string{"Destroy", "Expunging", "Expunged"}, v.State)
}

// getVolume returns the resource's volume.
func getVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*cloudstack.Volume, error) {
	v, err := volumes.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err == nil && isDeleted(v) {
		return nil, &api.NotFoundError{Noun: volumes.Noun, ID: d.Id()}
	}
	return v, err
}

// createVolume makes a volume of the configured name, size and protection, and attaches it.
func createVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta, zoneID, offeringID, projectID string, at placement) error {
	o, err := getOffering(ctx, m.Client, offeringID)
	if err != nil {
		return err
	}
	steps, err := sizing{offering: o, size: tf.PlanOf(d).Int("size")}.steps()
	if err != nil {
		return err
	}
	p := api.SDK.Volume.NewCreateVolumeParams()
	p.SetName(tf.Get[string](d, "name"))
	p.SetZoneid(zoneID)
	p.SetDiskofferingid(offeringID)
	tf.SetGiven(p.SetSize, int64(steps[0].size))
	id, err := m.Client.RunCreateJob(ctx, api.Build(api.SDK.Volume.CreateVolume, p).With(tf.InProject(projectID)), volumes.Key)
	if d.SetId(id); err != nil {
		return err
	}
	if err := resize(ctx, m.Client, d.Id(), steps[1:], false); err != nil {
		return err
	}
	// Protection comes last, so that a volume that failed on the way can still be replaced.
	if err := at.attach(ctx, m.Client, d.Id()); err != nil || !tf.Get[bool](d, "delete_protection") {
		return err
	}
	return updateSettings(ctx, d, m)
}

// prepareUpdate checks the size before it sends the settings, and returns the steps of the resize that is left to do.
func prepareUpdate(ctx context.Context, d *schema.ResourceData, m *tf.Meta, v *cloudstack.Volume, offeringID string) ([]step, error) {
	steps, err := resizeSteps(ctx, d, m, v, offeringID)
	if err == nil && d.HasChanges("name", "delete_protection") {
		err = updateSettings(ctx, d, m)
	}
	return steps, err
}

// updateSettings sends the name and the delete protection.
func updateSettings(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Volume.NewUpdateVolumeParams()
	p.SetId(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	protect := tf.Get[bool](d, "delete_protection")
	if d.HasChange("delete_protection") {
		p.SetDeleteprotection(protect)
	}
	reply, err := m.Client.RunJob(ctx, api.Build(api.SDK.Volume.UpdateVolume, p))
	if api.Refused(err, api.CodeForbidden) {
		return fmt.Errorf("setting name or delete_protection: %w. Or leave both as they are", err)
	}
	if err != nil {
		return err
	}
	v, err := api.Decode[cloudstack.Volume](reply, volumes.Key)
	if err == nil && protect && !v.Deleteprotection {
		return errors.New("the server ignored delete_protection, which needs CloudStack 4.20 or later. Remove it")
	}
	return err
}

// deleteVolume deletes the resource's volume, after detaching it if it is on the instance with this ID.
func deleteVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta, detachFrom string) error {
	v, err := getVolume(ctx, d, m)
	switch {
	case err != nil:
		return err
	case v.Deleteprotection:
		return fmt.Errorf("the volume %q has delete protection. Apply delete_protection = false first, after untaint if it is tainted", v.Name)
	case v.Virtualmachineid == "":
	case v.Virtualmachineid != detachFrom:
		return fmt.Errorf("the volume %q is attached to the instance %q (%s). Detach it first", v.Name, v.Vmname, v.Virtualmachineid)
	default:
		if err := detach(ctx, m.Client, v.Id); err != nil {
			return err
		}
	}
	err = m.Client.Exec(ctx, api.Build(api.SDK.Volume.DeleteVolume, api.SDK.Volume.NewDeleteVolumeParams(v.Id)))
	if api.Refused(err, api.CodeInvalid, "unable to find volume") {
		return nil
	}
	return err
}

func flattenVolume(v *cloudstack.Volume) tf.Values {
	return tf.Values{"name": v.Name, "size": int(v.Size / gibibyte), "delete_protection": v.Deleteprotection}
}

// flattenOwned returns what both volume resources store.
func flattenOwned(d *schema.ResourceData, m *tf.Meta, v *cloudstack.Volume) tf.Values {
	return tf.Merge(flattenVolume(v), tf.FlattenTags(d, m, v.Tags),
		tf.FlattenReference(d, "project", lookup.Ref{ID: v.Projectid, Name: v.Project}))
}
