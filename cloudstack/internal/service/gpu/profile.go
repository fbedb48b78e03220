package gpu

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Profile is the cloudstack_vgpu_profile resource.
func Profile() *schema.Resource {
	return tf.Resource{
		Description: "A way to use a GPU card, such as a vGPU of a certain size. " + profilesBelongToCards +
			"Discovery matches profiles by name, so use the name that the vendor's driver reports.\n\n" +
			deleteDescription,
		Schema: profileSchema(),
		Kind:   kinds.VGPUProfile, Needs: []tf.Need{{Path: "gpu_card_id", Kind: kinds.GPUCard}}, Since: withGPUs,
		Create: createProfile, Read: readProfile, Update: updateProfile, Delete: deleteProfile,
		Import: tf.Import(kinds.VGPUProfile),
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("name", passthrough)},
			Note: "The `passthrough` profile is left out, because it comes with its card.",
		},
	}.Build()
}

func profileSchema() tf.Schema {
	number := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: description + " The value 0 means that it is not stated.",
		}
	}
	return tf.Schema{
		"name": tf.RequiredText("Name of the profile. It must be unique on its card."),
		"description": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: tf.SameJSON,
			Description:      "Description of the profile.",
		},
		"gpu_card_id":               tf.ForceNew(tf.Required(tf.IDArgument("ID of the card.", cardRemedy))),
		"max_vgpu_per_physical_gpu": number("Number of these vGPUs that fit on one GPU."),
		"video_ram":                 number("Video memory in MiB."),
		"max_heads":                 number("Highest number of displays."),
		"max_resolution_x":          number("Greatest width of a display, in pixels."),
		"max_resolution_y":          number("Greatest height of a display, in pixels."),

		"gpu_card_name": tf.ComputedText("Name of the card."),
		"vendor_id":     tf.ComputedText("The card's PCI vendor ID."),
		"vendor_name":   tf.ComputedText("Name of the card's vendor."),
		"device_id":     tf.ComputedText("The card's PCI device ID."),
		"device_name":   tf.ComputedText("The vendor's name for the card."),
	}
}

func createProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	card := tf.Get[string](d, "gpu_card_id")
	p := api.SDK.GPU.NewCreateVgpuProfileParams(card, tf.Get[string](d, "name"))
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.VgpuProfile]{
		Kind: profiles, Request: api.Build(api.SDK.GPU.CreateVgpuProfile, p).With(expandProfile(d)),
		// The list has compared the name as the database does, without letter case or accents.
		Matches: func(profile *cloudstack.VgpuProfile) bool { return profile.Gpucardid == card },
	})
	return err
}

func readProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	profile, err := profiles.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return tf.Set(d, flattenProfile(profile))
}

func updateProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	update := func(ctx context.Context, name string) error {
		p := api.SDK.GPU.NewUpdateVgpuProfileParams(d.Id())
		p.SetName(name)
		return m.Client.Exec(ctx, api.Build(api.SDK.GPU.UpdateVgpuProfile, p).With(expandProfile(d)).Repeatable())
	}
	name := tf.Get[string](d, "name")
	err := update(ctx, name)
	// The server takes a name that differs only in letter case or accents for a duplicate of the profile itself.
	if api.Refused(err, 0, "already exists") && isOwnName(ctx, d, m.Client, name) {
		err = api.FinishOrUndo(ctx, func(ctx context.Context) error {
			if err := update(ctx, d.Id()); err != nil {
				return err
			}
			return update(ctx, name)
		}, func(ctx context.Context) error { return update(ctx, tf.Get[string](tf.Old(d), "name")) })
	}
	if err != nil {
		return err
	}
	warnOfRename(ctx, d, m.Client, api.Params{"vgpuprofileid": d.Id()})
	return nil
}

// isOwnName reports whether the server's database takes name for that of this very profile.
func isOwnName(ctx context.Context, d *schema.ResourceData, c *api.Client, name string) bool {
	found, err := profiles.List(ctx, c, api.Params{"gpucardid": tf.Get[string](d, "gpu_card_id"), "name": name})
	return err == nil && len(found) == 1 && found[0].Id == d.Id()
}

// warnOfRename warns if a card or profile that has these devices got a new name.
func warnOfRename(ctx context.Context, d *schema.ResourceData, c *api.Client, itsDevices api.Params) {
	old := tf.Get[string](tf.Old(d), "name")
	if strings.EqualFold(old, tf.Get[string](d, "name")) {
		return
	}
	if found, err := devices.List(ctx, c, itsDevices); err == nil && len(found) > 0 {
		tf.Warn(ctx, "CloudStack's GPU totals will be too high", "Hosts keep their totals by name, so the devices of "+
			"%q will count under both the old name and the new. Placement is not affected, and "+
			"cloudstack_gpu_capacity counts each device once.", old)
	}
}

func deleteProfile(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return removal{
		what:       fmt.Sprintf("%s %q", profiles.Noun, tf.Get[string](d, "name")),
		profileIDs: []string{d.Id()}, devices: api.Params{"vgpuprofileid": d.Id()},
		request: api.Build(api.SDK.GPU.DeleteVgpuProfile, api.SDK.GPU.NewDeleteVgpuProfileParams(d.Id())),
	}.run(ctx, m.Client)
}

// expandProfile returns the optional arguments that are new or changed. A number cannot be unset, so a removed one is
// 0.
func expandProfile(d *schema.ResourceData) api.Params {
	params := api.Params{}
	if d.HasChange("description") {
		params["description"] = tf.Get[string](d, "description")
	}
	for _, name := range []string{
		"max_vgpu_per_physical_gpu", "video_ram", "max_heads", "max_resolution_x", "max_resolution_y",
	} {
		if d.HasChange(name) {
			params[strings.ReplaceAll(name, "_", "")] = strconv.Itoa(tf.Get[int](d, name))
		}
	}
	return params
}

func flattenProfile(profile *cloudstack.VgpuProfile) tf.Values {
	return tf.Values{
		"id": profile.Id, "name": profile.Name, "description": profile.Description,
		"max_vgpu_per_physical_gpu": profile.Maxvgpuperphysicalgpu, "video_ram": profile.Videoram,
		"max_heads":        profile.Maxheads,
		"max_resolution_x": profile.Maxresolutionx, "max_resolution_y": profile.Maxresolutiony,
		"gpu_card_id": profile.Gpucardid, "gpu_card_name": profile.Gpucardname,
		"vendor_id": profile.Vendorid, "vendor_name": profile.Vendorname,
		"device_id": profile.Deviceid, "device_name": profile.Devicename,
	}
}
