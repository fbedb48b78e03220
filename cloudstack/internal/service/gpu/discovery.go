package gpu

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Discovery is the cloudstack_gpu_discovery resource. Its ID is the host's.
func Discovery() *schema.Resource {
	device := tf.ReadOnly(deviceAttributes())
	device["id"] = tf.ComputedText("ID of the device.")
	return tf.Resource{
		Description: "Asks a host for its GPUs, so that CloudStack registers their cards, profiles and devices. " +
			"The host must be `Up`. Destroying this resource changes nothing in CloudStack.",
		Schema: tf.Schema{
			"host_id": tf.ForceNew(tf.Required(tf.IDArgument("ID of the host.", hostRemedy))),
			"triggers": {
				Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, ForceNew: true,
				Description: "Any values, such as the version of the driver. Discovery runs again when they change. " +
					"An imported resource has none.",
			},
			"devices": {
				Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: device},
				Description: "The host's devices, ordered by bus address. A device that the host no longer reports " +
					"is in the `Error` state.",
			},
		},
		Needs: []tf.Need{{Path: "host_id", Kind: kinds.Host}}, Since: withGPUs,
		Create: discover, Read: readDiscovery, Import: tf.Import(kinds.Host),
		Delete: func(context.Context, *schema.ResourceData, *tf.Meta) error { return nil },
		List:   tf.Listing{Unlisted: "A discovery is an action, and CloudStack keeps no record of it."},
	}.Build()
}

func discover(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	// Hosts that report the same new card at the same moment would each try to register it.
	unlock, err := m.Client.Lock(ctx, "GPU discovery")
	if err != nil {
		return err
	}
	defer unlock()
	host := tf.Get[string](d, "host_id")
	request := api.Build(api.SDK.GPU.DiscoverGpuDevices, api.SDK.GPU.NewDiscoverGpuDevicesParams(host)).
		Changes(kinds.GPUCard, kinds.VGPUProfile, kinds.GPUDevice)
	if err := m.Client.Exec(ctx, request.Repeatable()); err != nil {
		return err
	}
	d.SetId(host)
	return nil
}

func readDiscovery(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if _, err := hosts.Get(ctx, m.Client, d.Id()); err != nil {
		return err
	}
	found, err := devices.ListBy(ctx, m.Client, nil, "hostid", d.Id())
	if err != nil {
		return err
	}
	slices.SortFunc(found, func(a, b *cloudstack.GpuDevice) int { return cmp.Compare(a.Busaddress, b.Busaddress) })
	flats := make([]tf.Values, len(found))
	for i, device := range found {
		flats[i] = flattenDevice(device)
	}
	return tf.Set(d, tf.Values{"host_id": d.Id(), "devices": flats})
}
