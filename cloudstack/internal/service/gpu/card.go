package gpu

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Card is the cloudstack_gpu_card resource.
func Card() *schema.Resource {
	return tf.Resource{
		Description: "A model of GPU. CloudStack makes a `passthrough` profile for each card. It also registers the " +
			"cards that hosts report, and you can import those. Create a card yourself to prepare offerings before " +
			"the hardware arrives.\n\n" + deleteDescription,
		Schema: tf.Merge(cardSchema(), tf.Schema{
			"video_ram": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.AtLeast(0),
				Description: "Video memory in MiB. CloudStack keeps it on the passthrough profile. If you leave this " +
					"out, the card keeps its current value.",
			},
			"passthrough_profile_id": tf.ComputedText("ID of the profile that gives an instance the " +
				"whole GPU. If the profile is deleted outside Terraform, the next apply makes a new one."),
		}),
		Kind: kinds.GPUCard, Since: withGPUs,
		Create: createCard, Read: readCard, Update: updateCard, Delete: deleteCard,
		Import: tf.Import(kinds.GPUCard), Plan: planCard,
	}.Build()
}

func cardSchema() tf.Schema {
	return tf.Schema{
		"name":        tf.RequiredText("Name of the card."),
		"vendor_id":   pciCode("PCI vendor ID, such as `10de`."),
		"vendor_name": tf.RequiredText("Name of the vendor."),
		"device_id":   pciCode("PCI device ID, such as `20f1`."),
		"device_name": tf.RequiredText("The vendor's name for the model."),
	}
}

var pciCodePattern = regexp.MustCompile(`^[0-9A-Za-z]{1,4}$`)

func pciCode(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: tf.IgnoreCase,
		Description: description,
		ValidateDiagFunc: tf.NonZero(tf.Check(func(code string) string {
			if pciCodePattern.MatchString(code) {
				return ""
			}
			return fmt.Sprintf("must be up to four letters and digits, not %q. Write it as lspci -nn prints it, "+
				"without 0x",
				code)
		})),
	}
}

func planCard(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	// The ID is empty for a profile that has gone, and null for a card that was imported without one.
	if state := tf.StateOf(d); d.Id() != "" && state.String("passthrough_profile_id") == "" &&
		(state.Has("passthrough_profile_id") || tf.Changing(d, "video_ram")) {
		return d.SetNewComputed("passthrough_profile_id")
	}
	return nil
}

func createCard(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	vendor, device := tf.Get[string](d, "vendor_id"), tf.Get[string](d, "device_id")
	p := api.SDK.GPU.NewCreateGpuCardParams(device, tf.Get[string](d, "device_name"), tf.Get[string](d, "name"),
		vendor, tf.Get[string](d, "vendor_name"))
	if videoRAM := tf.Get[int](d, "video_ram"); videoRAM > 0 {
		p.SetVideoram(int64(videoRAM))
	}
	_, err := tf.Create(ctx, d, m, api.Creation[cloudstack.GpuCard]{
		Kind: cards, Request: api.Build(api.SDK.GPU.CreateGpuCard, p).Changes(kinds.VGPUProfile), Name: vendor + ":" +
			device,
		Filters: api.Params{"vendorid": vendor, "deviceid": device},
		Matches: func(c *cloudstack.GpuCard) bool {
			return strings.EqualFold(c.Vendorid, vendor) && strings.EqualFold(c.Deviceid, device)
		},
	})
	return err
}

func readCard(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	card, err := cards.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	profile, err := passthroughOf(ctx, d, m.Client)
	if err != nil {
		return err
	}
	values := tf.Merge(flattenCard(card), tf.Values{"video_ram": profile.Videoram})
	if profile.Id != "" || tf.Get[string](d, "passthrough_profile_id") != "" {
		values["passthrough_profile_id"] = profile.Id
	}
	return tf.Set(d, values)
}

const passthrough = "passthrough"

// passthroughOf returns the card's passthrough profile, even if it has been renamed since. It is zero if there is none.
func passthroughOf(ctx context.Context, d *schema.ResourceData, c *api.Client) (*cloudstack.VgpuProfile, error) {
	if id := tf.Get[string](d, "passthrough_profile_id"); id != "" {
		if profile, err := profiles.Get(ctx, c, id); !api.IsNotFound(err, id) {
			return profile, err
		}
	}
	found, err := profiles.List(ctx, c, api.Params{"gpucardid": d.Id(), "name": passthrough})
	if len(found) == 0 {
		return &cloudstack.VgpuProfile{}, err
	}
	return found[0], nil
}

func updateCard(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChanges("name", "vendor_name", "device_name") {
		p := api.SDK.GPU.NewUpdateGpuCardParams(d.Id())
		p.SetName(tf.Get[string](d, "name"))
		p.SetVendorname(tf.Get[string](d, "vendor_name"))
		p.SetDevicename(tf.Get[string](d, "device_name"))
		if err := m.Client.Exec(ctx, api.Build(api.SDK.GPU.UpdateGpuCard, p).Repeatable()); err != nil {
			return err
		}
		warnOfRename(ctx, d, m.Client, api.Params{"gpucardid": d.Id()})
	}
	if !d.HasChange("video_ram") && tf.PlanOf(d).Known("passthrough_profile_id") {
		return nil
	}
	profile, err := passthroughOf(ctx, d, m.Client)
	if err != nil {
		return err
	}
	videoRAM := int64(tf.Get[int](d, "video_ram"))
	if profile.Id != "" {
		p := api.SDK.GPU.NewUpdateVgpuProfileParams(profile.Id)
		p.SetVideoram(videoRAM)
		return m.Client.Exec(ctx, api.Build(api.SDK.GPU.UpdateVgpuProfile, p).Repeatable())
	}
	p := api.SDK.GPU.NewCreateVgpuProfileParams(d.Id(), passthrough)
	p.SetDescription(passthrough)
	p.SetMaxvgpuperphysicalgpu(1)
	p.SetVideoram(videoRAM)
	return m.Client.Exec(ctx, api.Build(api.SDK.GPU.CreateVgpuProfile, p).Changes(kinds.VGPUProfile))
}

func deleteCard(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	doomed, err := profiles.List(ctx, m.Client, api.Params{"gpucardid": d.Id()})
	if err != nil {
		return err
	}
	r := removal{
		what: fmt.Sprintf("%s %q", cards.Noun, tf.Get[string](d, "name")), devices: api.Params{"gpucardid": d.Id()},
		request: api.Build(api.SDK.GPU.DeleteGpuCard, api.SDK.GPU.NewDeleteGpuCardParams(d.Id())),
	}
	for _, profile := range doomed {
		r.profileIDs = append(r.profileIDs, profile.Id)
	}
	return r.run(ctx, m.Client)
}

func flattenCard(card *cloudstack.GpuCard) tf.Values {
	return tf.Values{
		"id": card.Id, "name": card.Name,
		"vendor_id": card.Vendorid, "vendor_name": card.Vendorname,
		"device_id": card.Deviceid, "device_name": card.Devicename,
	}
}
