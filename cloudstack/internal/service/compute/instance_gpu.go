package compute

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var gpuDevices = api.ListerOf[cloudstack.GpuDevice](kinds.GPUDevice)

func gpuSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeList, Computed: true,
		Description: "The GPUs that the service offering gives the instance. The list has one element, or is " +
			"empty if the offering has no GPU.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"gpu_card_id":     tf.ComputedText("ID of the card."),
			"gpu_card_name":   tf.ComputedText("Name of the card."),
			"vgpu_profile_id": tf.ComputedText("ID of the vGPU profile."),
			"vgpu_profile_name": tf.ComputedText(
				"Name of the vGPU profile. It is `passthrough` for whole GPUs."),
			"count": tf.Computed(schema.TypeInt, "Number of GPUs."),
			"video_ram": tf.Computed(schema.TypeInt,
				"Video memory of each GPU, in MiB. It is 0 if the profile gives none."),
		}},
	}
}

// flattenGPU takes the IDs from the offering, if there is one: an instance shows them to root admins only.
func flattenGPU(vm *instance, o *offering) []tf.Values {
	if vm.Vgpuprofilename == "" {
		return nil
	}
	o = cmp.Or(o, &offering{})
	return []tf.Values{{
		"gpu_card_id": cmp.Or(vm.Gpucardid, o.Gpucardid), "gpu_card_name": vm.Gpucardname,
		"vgpu_profile_id": cmp.Or(vm.Vgpuprofileid, o.Vgpuprofileid), "vgpu_profile_name": vm.Vgpuprofilename,
		"count": max(vm.Gpucount, 1), "video_ram": int(vm.Videoram),
	}}
}

// gpuSpec is all that an offering says about GPUs, in the form of releases before 4.21 too.
type gpuSpec struct {
	profileID, pciDevice, vgpuType string
	count                          int
	display                        bool
}

func gpuOf(o *offering) gpuSpec {
	spec := gpuSpec{
		profileID: o.Vgpuprofileid, pciDevice: o.Serviceofferingdetails["pciDevice"],
		vgpuType: o.Serviceofferingdetails["vgpuType"],
	}
	if spec.profileID != "" {
		spec.count, spec.display = max(o.Gpucount, 1), o.Gpudisplay
	}
	return spec
}

func (r *resize) changesGPU(vm *instance) bool {
	if r.from == nil {
		return vm.Vgpu != "" || gpuOf(r.to) != gpuSpec{}
	}
	return gpuOf(r.from) != gpuOf(r.to)
}

// checkGPUsAhead refuses a move that is sure to fail and could not be undone, because the instance's present offering
// is deleted. It lets the move go ahead where the caller may not count devices.
func (u *update) checkGPUsAhead(ctx context.Context) error {
	r := u.resize
	if r == nil || !isInactive(r.from) || !u.wantsRunning || r.to.Vgpuprofileid == "" {
		return nil
	}
	hosts, hidden := capacity.Hosts(ctx, u.c, r.to.Vgpuprofileid, api.Params{"zoneid": u.vm.Zoneid})
	held, unlisted := gpuDevices.List(ctx, u.c,
		api.Params{"virtualmachineid": u.vm.Id, "vgpuprofileid": r.to.Vgpuprofileid})
	fits := slices.ContainsFunc(hosts, func(h capacity.Host) bool {
		if len(held) > 0 && held[0].Hostid == h.ID {
			h.Free += len(held)
		}
		return h.Fit(r.to.Gpucount) > 0
	})
	if hidden == nil && unlisted == nil && !fits {
		need := capacity.Need{OfferingID: r.to.Id, ZoneID: u.vm.Zoneid}
		if shortage := capacity.Shortage(ctx, u.c, need); shortage != "" {
			return fmt.Errorf("%s. Instance %q was left as it is", shortage, u.vm.Name)
		}
	}
	return nil
}

// warnOfHeldGPUs reports the devices that a move to an offering without a GPU has not freed.
func (u *update) warnOfHeldGPUs(ctx context.Context) {
	if u.resize == nil || u.vm.Vgpuprofilename == "" || u.resize.to.Vgpuprofileid != "" {
		return
	}
	if held, err := gpuDevices.List(ctx, u.c, api.Params{"virtualmachineid": u.vm.Id}); err == nil && len(held) > 0 {
		tf.Warn(ctx, "GPUs are still allocated to the instance",
			"Instance %q moved to offering %q, which has no GPU, but still holds %d of profile %q (%s). CloudStack "+
				"frees them about a minute after the instance runs on the new offering, or when it is destroyed. "+
				"Until then no other instance can have them.",
			u.vm.Name, u.resize.to.Name, len(held), held[0].Vgpuprofilename, held[0].Gpucardname)
	}
}
