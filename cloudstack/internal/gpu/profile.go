package gpu

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func profileSchema() tf.Schema {
	number := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0), Description: description + " 0 means not stated."}
	}
	return tf.Schema{
		"name":        requiredText("Name of the profile, unique on its card."),
		"description": {Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText), Description: "Description of the profile."},
		"gpu_card_id": {
			Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the card.",
			ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_gpu_card")),
		},
		"max_vgpu_per_physical_gpu": number("How many of these vGPUs one GPU holds."),
		"video_ram":                 number("Video memory in MiB."),
		"max_heads":                 number("Most displays."),
		"max_resolution_x":          number("Greatest width of a display, in pixels."),
		"max_resolution_y":          number("Greatest height of a display, in pixels."),

		"gpu_card_name": tf.Computed(schema.TypeString, "Name of the card."),
		"vendor_id":     tf.Computed(schema.TypeString, "The card's PCI vendor ID."),
		"vendor_name":   tf.Computed(schema.TypeString, "Name of the card's vendor."),
		"device_id":     tf.Computed(schema.TypeString, "The card's PCI device ID."),
		"device_name":   tf.Computed(schema.TypeString, "The vendor's name for the card."),
	}
}

func flattenProfile(profile *cloudstack.VgpuProfile) tf.Values {
	return tf.Values{
		"id": profile.Id, "name": profile.Name, "description": profile.Description,
		"max_vgpu_per_physical_gpu": profile.Maxvgpuperphysicalgpu, "video_ram": profile.Videoram,
		"max_heads": profile.Maxheads, "max_resolution_x": profile.Maxresolutionx, "max_resolution_y": profile.Maxresolutiony,
		"gpu_card_id": profile.Gpucardid, "gpu_card_name": profile.Gpucardname,
		"vendor_id": profile.Vendorid, "vendor_name": profile.Vendorname, "device_id": profile.Deviceid, "device_name": profile.Devicename,
	}
}
