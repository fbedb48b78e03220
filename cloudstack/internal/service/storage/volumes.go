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
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	gibibyte = 1 << 30
	// timeout leaves time to restore a large snapshot.
	timeout = time.Hour
)

var volumes = api.ListerOf[cloudstack.Volume](kinds.Volume)

// Sentences that the pages of cloudstack_disk and cloudstack_volume share.
const (
	diskOrVolume = "`cloudstack_disk` and `cloudstack_volume` make the same kind of object. Choose `cloudstack_disk` " +
		"for a disk that belongs to one instance: it takes names as well as IDs, and attaches the disk itself. " +
		"Choose `cloudstack_volume` with `cloudstack_attach_volume` if another module or configuration decides where " +
		"the volume is attached. "
	deletesData    = "Destroying or replacing this resource deletes its data at once."
	offeringChange = "A change keeps the data, and an offering with a fixed size resizes the volume. If the new " +
		"offering has other storage tags or another storage type, the volume moves to suitable storage. " +
		"It must be attached during a change of the storage type. Unless you are a root admin, it must also be " +
		"attached if the new offering adds a tag and has more than one. " +
		"The volume keeps its provisioning type. An offering that differs in `encrypt` or `disk_size_strictness` is " +
		"refused."
)

var volumeSince = map[string]api.Release{"delete_protection": "4.20"}

// volumeSchema holds the arguments that cloudstack_disk and cloudstack_volume share.
func volumeSchema() tf.Schema {
	return tf.Merge(tf.ProjectSchema(), snapshotSchema(), tf.Schema{
		"name": tf.RequiredText("Name of the volume. With the default roles, only a root admin may change it."),
		"size": {
			Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
			Description: "Size in GiB. A custom disk offering needs it. With a fixed offering, it defaults to the " +
				"offering's size, and it may be larger unless the offering is strict. The volume can grow while it " +
				"is attached, but you must grow its file system yourself. If the volume grew outside Terraform, " +
				"raise this value to match.",
		},
		allocatedKey: tf.Computed(schema.TypeInt, "Size in GiB that the storage has given the volume. It is larger "+
			"than `size` on storage that rounds sizes up, such as PowerFlex. It is 0 until the volume is first used."),
		"shrink_ok": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether the volume may become smaller, which cuts off the data beyond the new size. " +
				"Most storage can shrink only a volume that was never used.",
		},
		"delete_protection": {
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: "Whether CloudStack refuses to delete the volume. With the default roles, only a root admin " +
				"may set this.",
		},
	})
}

// isDeleted is true for a volume that only waits for the server's clean-up.
func isDeleted(v *cloudstack.Volume) bool {
	return slices.Contains([]string{"Destroy", "Expunging", "Expunged"}, v.State)
}

// getVolume returns the resource's volume.
func getVolume(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (*cloudstack.Volume, error) {
	v, err := tf.Fetch(ctx, d, m, volumes)
	if err == nil && isDeleted(v) {
		return nil, &api.NotFoundError{Noun: volumes.Noun, ID: d.Id()}
	}
	return v, err
}

// A volumeCreation is what every new volume needs.
type volumeCreation struct {
	resourceType, zoneID string
	owner                tf.Owner
}

func (n volumeCreation) run(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, p *cloudstack.CreateVolumeParams,
) (*cloudstack.Volume, error) {
	p.SetName(tf.Get[string](d, "name"))
	p.SetZoneid(n.zoneID)
	request := api.Build(api.SDK.Volume.CreateVolume, p).With(n.owner.Params())
	creation := api.Creation[cloudstack.Volume]{Kind: volumes, Request: request, Async: true}
	creation.Kind.Resource = n.resourceType
	return tf.Create(ctx, d, m, creation)
}

func createEmptyVolume(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, creation volumeCreation, offeringID string,
) error {
	o, err := usableOffering(ctx, m.Client, offeringID)
	if err != nil {
		return err
	}
	steps, err := sizing{to: o, size: tf.PlanOf(d).Int("size")}.steps()
	if err != nil {
		return err
	}
	p := api.SDK.Volume.NewCreateVolumeParams()
	p.SetDiskofferingid(offeringID)
	tf.SetGiven(p.SetSize, steps[0].sentSize())
	if _, err := creation.run(ctx, d, m, p); err != nil {
		return err
	}
	return resize(ctx, m.Client, d.Id(), steps[1:], false)
}

// createVolume makes a volume of the configured name, data, size and protection, and attaches it.
func createVolume(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, resourceType, zoneID, offeringID string, at placement,
) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	create := createEmptyVolume
	if tf.Get[string](d, "snapshot_id") != "" {
		create = restoreVolume
	}
	if err := create(ctx, d, m, volumeCreation{resourceType, zoneID, owner}, offeringID); err != nil {
		return err
	}
	// Protection comes last, so that a volume that failed on the way can still be replaced.
	if err := at.attach(ctx, m.Client, d.Id()); err != nil || !tf.Get[bool](d, "delete_protection") {
		return err
	}
	return updateSettings(ctx, d, m)
}

// prepareUpdate checks the size before it sends the settings, and returns the steps of the resize that is left to do.
func prepareUpdate(
	ctx context.Context, d *schema.ResourceData, m *tf.Meta, v *cloudstack.Volume, offeringID string,
) ([]step, error) {
	steps, err := resizeSteps(ctx, d, m.Client, v, offeringID)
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
	v, err := api.Call[cloudstack.Volume](ctx, m.Client, api.Build(api.SDK.Volume.UpdateVolume, p), volumes.Key)
	if api.Refused(err, api.CodeForbidden) {
		return fmt.Errorf("setting name or delete_protection: %w. Or leave both as they are", err)
	}
	if err == nil && protect && !v.Deleteprotection {
		return errors.New("the server did not keep delete_protection. Every management server needs CloudStack 4.20")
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
		return fmt.Errorf("the volume %q has delete protection. Apply delete_protection = false first. "+
			"If the resource is tainted, run untaint before that", v.Name)
	case v.Virtualmachineid == "":
	case v.Virtualmachineid != detachFrom:
		return fmt.Errorf("the volume %q is attached to the instance %q (%s). Detach it first",
			v.Name, v.Vmname, v.Virtualmachineid)
	default:
		if err := detach(ctx, m.Client, v.Id); err != nil {
			return err
		}
	}
	p := api.SDK.Volume.NewDeleteVolumeParams(v.Id)
	return m.Client.Exec(ctx, api.Build(api.SDK.Volume.DeleteVolume, p).Repeatable())
}

func flattenVolume(v *cloudstack.Volume) tf.Values {
	return tf.Values{"name": v.Name, "size": sizeOf(v), "delete_protection": v.Deleteprotection}
}

// flattenOwned returns what both volume resources store.
func flattenOwned(d *schema.ResourceData, m *tf.Meta, v *cloudstack.Volume) tf.Values {
	return tf.Merge(flattenVolume(v), flattenSize(d, v), tf.FlattenTags(d, m, v.Tags),
		tf.FlattenProject(d, v.Projectid, v.Project))
}
