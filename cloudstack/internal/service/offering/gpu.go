package offering

import (
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const profileRemedy = "Look the profile up with the cloudstack_vgpu_profile data source, and use its id"

// gpuSchema is not Computed, or removing the block would plan nothing, and each argument needs its own ForceNew.
func gpuSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, ForceNew: true, MaxItems: 1,
		Description: "The GPUs that each instance gets.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"vgpu_profile_id": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.UUID(profileRemedy)),
				Description:      "ID of the vGPU profile. For a whole GPU, use the card's `passthrough` profile.",
			},
			"count": {
				Type: schema.TypeInt, Optional: true, ForceNew: true, Default: 1,
				ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
				Description:      "Number of GPUs for each instance. All GPUs of an instance must be on one host.",
			},
			"display":           fixedFlag("Whether the GPU is used as the instance's display."),
			"vgpu_profile_name": tf.ComputedText("Name of the profile."),
			"gpu_card_id":       tf.ComputedText("ID of the profile's card."),
			"gpu_card_name":     tf.ComputedText("Name of the profile's card."),
		}},
	}
}

func expandGPU(d tf.Getter, p *cloudstack.CreateServiceOfferingParams) {
	if profile := tf.Get[string](d, "gpu.0.vgpu_profile_id"); profile != "" {
		p.SetVgpuprofileid(profile)
		p.SetGpucount(tf.Get[int](d, "gpu.0.count"))
		p.SetGpudisplay(tf.Get[bool](d, "gpu.0.display"))
	}
}

func flattenGPU(o *serviceOffering) []tf.Values {
	if o.Vgpuprofileid == "" {
		return nil
	}
	return []tf.Values{{
		"vgpu_profile_id":   o.Vgpuprofileid,
		"count":             gpuCount(o),
		"display":           o.Gpudisplay,
		"vgpu_profile_name": o.Vgpuprofilename,
		"gpu_card_id":       o.Gpucardid,
		"gpu_card_name":     o.Gpucardname,
	}}
}

// gpuCount is how many GPUs an instance gets. The server stores a count without a profile too, and reads none as 1.
func gpuCount(o *serviceOffering) int {
	if o.Vgpuprofileid == "" {
		return 0
	}
	return max(o.Gpucount, 1)
}

// gpuMatches reports whether an offering has the GPUs that were asked for.
func gpuMatches(d tf.Getter, o *serviceOffering) bool {
	return o.Vgpuprofileid == tf.Get[string](d, "gpu.0.vgpu_profile_id") &&
		gpuCount(o) == tf.Get[int](d, "gpu.0.count") && o.Gpudisplay == tf.Get[bool](d, "gpu.0.display")
}

func explainUnknownProfile(d tf.Getter, err error) error {
	if profile := tf.Get[string](d, "gpu.0.vgpu_profile_id"); profile != "" && api.IsNotFound(err, profile) {
		return fmt.Errorf("gpu.vgpu_profile_id: there is no vGPU profile with ID %s. %s", profile, profileRemedy)
	}
	return err
}
