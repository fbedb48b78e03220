package compute

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const gibibyte = 1 << 30

var (
	volumes       = api.ListerOf[cloudstack.Volume](kinds.Volume)
	diskOfferings = api.ListerOf[cloudstack.DiskOffering](kinds.DiskOffering.With(api.Params{"state": ""}))
)

func diskSchema() tf.Schema {
	data := tf.Reference("disk_offering", schema.Schema{
		Optional: true, Computed: true, ForceNew: true,
		Description: "Name or ID of a disk offering with a fixed size. The instance is created with a data disk of " +
			"that offering. The disk is kept when the instance is destroyed. To manage a disk, use `cloudstack_disk`.",
	})
	sameOffering := data["disk_offering"].DiffSuppressFunc
	data["disk_offering"].DiffSuppressFunc = func(key, old, planned string, d *schema.ResourceData) bool {
		// The official provider stored the offering of any attached disk here. The first refresh puts that right.
		return sameOffering(key, old, planned, d) ||
			d.Id() != "" && old != "" && tf.Get[string](tf.Old(d), "zone_id") == ""
	}
	return tf.Merge(data,
		tf.Reference("override_disk_offering", schema.Schema{
			Optional: true, Computed: true, ForceNew: true,
			Description: "Name or ID of a disk offering for the root disk. It overrides the one that the service " +
				"offering has.",
		}),
		tf.Schema{
			"root_disk_size": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(1),
				Description: "Size of the root disk, in GiB. If it is left out, the template or the offering " +
					"decides. The disk can grow in place, unless the instance was created on an offering that fixes " +
					"the size. It cannot shrink. If the storage rounds the size up, that is not a change.",
			},
			"root_disk_actual_size": tf.Computed(schema.TypeInt, "Size of the root disk on its storage, in GiB. Some "+
				"storage makes a disk larger than `root_disk_size`. It is 0 until the instance has started once."),
			"root_volume_id": tf.ComputedText("ID of the root disk."),
			"data_volume_id": tf.ComputedText(
				"ID of the data disk that was created for `disk_offering`."),
		})
}

// disks reads the root disk by its ID, so that the read is shared, and searches for it only the first time.
func (r reading) disks(ctx context.Context, o *offering) (tf.Values, error) {
	knownID := tf.Get[string](r.d, "root_volume_id")
	if knownID != "" {
		root, err := volumes.Get(ctx, r.m.Client, knownID)
		if err == nil && root.Virtualmachineid == r.vm.Id {
			return flattenRoot(r.d, root), nil
		}
		if err != nil && !api.IsNotFound(err, knownID) {
			return nil, err
		}
	}
	root, data, err := deployedVolumes(ctx, r.m.Client, r.vm)
	if root == nil {
		return nil, err
	}
	if knownID != "" {
		return flattenRoot(r.d, root), nil
	}
	// These say how the instance was deployed. Later changes to its disks are no reason to replace it.
	values := flattenRoot(r.d, root)
	if data != nil {
		values = tf.Merge(values, r.diskOffering("disk_offering", data), tf.Values{"data_volume_id": data.Id})
	}
	if root.Diskofferingid != "" &&
		(o == nil || root.Diskofferingid != o.Diskofferingid || tf.Get[string](r.d, "override_disk_offering") != "") {
		values = tf.Merge(values, r.diskOffering("override_disk_offering", root))
	}
	return values, nil
}

func (r reading) diskOffering(key string, v *cloudstack.Volume) tf.Values {
	return tf.FlattenReference(r.d, key, lookup.Ref{ID: v.Diskofferingid, Name: v.Diskofferingname})
}

// flattenRoot keeps the size that was asked for while the disk has the size that the storage made of it.
func flattenRoot(d *schema.ResourceData, root *cloudstack.Volume) tf.Values {
	asked, known := tf.Get[int](d, "root_disk_size"), tf.Get[int](d, "root_disk_actual_size")
	actual := wholeGibibytes(root.Size)
	values := tf.Values{"root_volume_id": root.Id, "root_disk_size": actual, "root_disk_actual_size": actual}
	if root.State == "Allocated" {
		values["root_disk_actual_size"] = 0
	} else if asked > 0 && asked < actual && (known == 0 || known == actual || d.HasChange("root_disk_size")) {
		values["root_disk_size"] = asked
	}
	return values
}

func planRootDisk(d *schema.ResourceDiff) error {
	firstStart := tf.Changing(d, "power_state") && tf.Get[int](d, "root_disk_actual_size") == 0
	if firstStart || tf.Changing(d, "root_disk_size") {
		return d.SetNewComputed("root_disk_actual_size")
	}
	return nil
}

// growsRootDisk reports whether the change asks for more than the disk had at the last refresh.
func (ch change) growsRootDisk() bool {
	return ch.has("root_disk_size") && (!ch.wanted.Known("root_disk_size") ||
		ch.wanted.Int("root_disk_size") > tf.Get[int](tf.Old(ch.d), "root_disk_actual_size"))
}

// wholeGibibytes rounds up, so that the size of a template's disk is one that a deploy accepts.
func wholeGibibytes(bytes int64) int { return int((bytes + gibibyte - 1) / gibibyte) }

// deployedVolumes returns the root disk and the data disk made with it, which the server names ROOT-n and DATA-n.
// Either can be nil.
func deployedVolumes(ctx context.Context, c *api.Client, vm *instance) (root, data *cloudstack.Volume, err error) {
	filters := tf.InProject(vm.Projectid).With(api.Params{"virtualmachineid": vm.Id, "listall": "true"})
	attached, err := volumes.List(ctx, c, filters)
	if err == nil && len(attached) == 0 {
		// Hiding an instance hides its disks too.
		attached, err = volumes.ListWithHidden(ctx, c, filters)
	}
	for _, v := range attached {
		if v.Type == "ROOT" && (root == nil || v.Deviceid == 0) {
			root = v
		}
	}
	for _, v := range attached {
		if root != nil && v.Name == "DATA-"+strings.TrimPrefix(root.Name, "ROOT-") {
			data = v
		}
	}
	return root, data, err
}

func expandDisks(ctx context.Context, c *api.Client, config tf.Config, o *offering) (api.Params, error) {
	params := api.Params{}
	for key, param := range map[string]string{
		"disk_offering": "diskofferingid", "override_disk_offering": "overridediskofferingid",
	} {
		if config.Given(key) {
			id, err := lookup.ID(ctx, c, kinds.DiskOffering, config.String(key), nil)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", key, err)
			}
			params[param] = id
		}
	}
	if !config.Given("root_disk_size") {
		return params, nil
	}
	params["rootdisksize"] = strconv.Itoa(config.Int("root_disk_size"))
	if id := params["overridediskofferingid"]; id != "" {
		override, err := diskOfferings.Get(ctx, c, id)
		if err != nil {
			return nil, err
		}
		return params, checkRootSize(config, override.Name, override.Disksize)
	}
	return params, checkRootSize(config, o.Name, o.Rootdisksize)
}

// checkRootSize refuses a size that the server would silently replace with the offering's.
func checkRootSize(config tf.Config, offeringName string, fixed int64) error {
	if written := config.Int("root_disk_size"); written != 0 && fixed != 0 && int64(written) != fixed {
		return fmt.Errorf("root_disk_size is %d, but offering %q fixes the root disk at %d GiB. Leave it out, or "+
			"choose another offering",
			written, offeringName, fixed)
	}
	return nil
}

// checkRootDisk refuses a size that the disk cannot get, before the instance is stopped for the rest of the change.
func (ch change) checkRootDisk(ctx context.Context, c *api.Client) error {
	wanted, now := ch.wanted.Int("root_disk_size"), tf.Get[int](tf.Old(ch.d), "root_disk_size")
	switch {
	case wanted == 0 || wanted == now || !ch.has("root_disk_size"):
		return nil
	case wanted < now:
		return fmt.Errorf("root_disk_size is %d, but the disk has %d GiB and cannot shrink. Raise root_disk_size to "+
			"%[2]d, which keeps the data. Only a new instance can have a smaller disk: terraform taint replaces it, "+
			"and the data is lost", wanted, max(now, tf.Get[int](tf.Old(ch.d), "root_disk_actual_size")))
	}
	root, _, err := deployedVolumes(ctx, c, ch.vm)
	if root == nil || wholeGibibytes(root.Size) >= wanted {
		return err
	}
	if name := offeringThatFixes(ctx, c, root); name != "" {
		return fmt.Errorf("root_disk_size is %d, but offering %q, on which the disk was made, fixes it at %d GiB. Add "+
			"a cloudstack_disk, or have the instance replaced with terraform taint, on another offering", wanted, name,
			wholeGibibytes(root.Size))
	}
	return nil
}

// offeringThatFixes returns the name of the offering that keeps a root disk from growing, or "" if the caller sees
// none.
func offeringThatFixes(ctx context.Context, c *api.Client, root *cloudstack.Volume) string {
	if root.Diskofferingid != "" {
		if o, err := diskOfferings.Get(ctx, c, root.Diskofferingid); err == nil && o.Disksizestrictness {
			return o.Name
		}
		return ""
	}
	// The disk stays with the service offering that made it, wherever the instance moves, and tells only its name.
	found, _ := offerings.ListOnce(ctx, c, api.Params{"name": root.Serviceofferingname})
	if len(found) == 0 ||
		slices.ContainsFunc(found, func(o *offering) bool { return o.Rootdisksize*gibibyte != root.Size }) {
		return ""
	}
	return root.Serviceofferingname
}

func (u *update) growRootDisk(ctx context.Context) error {
	wanted := tf.Get[int](u.d, "root_disk_size")
	if !u.has("root_disk_size") || wanted == 0 {
		return nil
	}
	root, _, err := deployedVolumes(ctx, u.c, u.vm)
	switch {
	case err != nil:
		return err
	case root == nil:
		return fmt.Errorf("instance %q has no root disk to resize", u.vm.Name)
	case wholeGibibytes(root.Size) >= wanted:
		return nil
	}
	p := api.SDK.Volume.NewResizeVolumeParams(root.Id)
	p.SetSize(int64(wanted))
	if _, err = u.job(ctx, api.Build(api.SDK.Volume.ResizeVolume, p)); err != nil {
		return err
	}
	return checkRootKept(ctx, u.c, u.vm, wanted)
}

// checkRootKept fails if the root disk is smaller than was asked for, as it is when an OVA template dictates the size.
func checkRootKept(ctx context.Context, c *api.Client, vm *instance, wanted int) error {
	if wanted == 0 {
		return nil
	}
	root, _, err := deployedVolumes(ctx, c, vm)
	if root == nil || wholeGibibytes(root.Size) >= wanted {
		return err
	}
	return notKept(vm, []string{"root_disk_size"})
}
