package gpu

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/capacity"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// CapacitySource is the cloudstack_gpu_capacity data source.
func CapacitySource() *schema.Resource {
	counts := tf.Schema{
		"total": tf.Computed(schema.TypeInt, "Number of devices that instances can be given. Devices that are "+
			"unmanaged, in the `Error` state or of the type `VGPUOnly` do not count. On a host that is not "+
			"`available`, only the devices in use count."),
		"used": tf.Computed(schema.TypeInt, "Number of those devices that running or stopped instances hold."),
		"free": tf.Computed(schema.TypeInt, "Number of those devices that no instance holds: `total` minus `used`."),
		"instances_that_fit": tf.Computed(schema.TypeInt, "Number of further instances that can each get `gpu_count` "+
			"GPUs. All GPUs of an instance must be on one host."),
	}
	host := tf.Merge(counts, tf.Schema{
		"id":         tf.ComputedText("ID of the host."),
		"name":       tf.ComputedText("Name of the host."),
		"zone_id":    tf.ComputedText("ID of its zone."),
		"cluster_id": tf.ComputedText("ID of its cluster."),
		"available": tf.Computed(schema.TypeBool, "Whether the host takes new instances. It does if it is up and "+
			"enabled, and its cluster, pod and zone are enabled too."),
	})
	return tf.DataSource("Counts the free GPUs of one profile, and tells on which hosts they are. Only root admins "+
		"may use it. It counts the devices themselves, because CloudStack's own totals can stay too high after a "+
		"rename or a delete. It does not consider CPUs, memory or host tags.\n\n"+
		"A `precondition` on `instances_that_fit` can stop a plan whose instances would not fit. Terraform checks it "+
		"at every plan, so compare it with the number of instances that do not exist yet.",
		tf.Merge(counts, tf.Schema{
			"vgpu_profile_id": tf.Required(tf.IDArgument("ID of the profile.", profileRemedy)),
			"zone_id": tf.IDArgument("ID of a zone. Only its devices are counted.",
				"Use the id of the cloudstack_zone data source"),
			"cluster_id": tf.IDArgument("ID of a cluster. Only its devices are counted.",
				"Use the cluster_id of the cloudstack_host data source"),
			"host_id": tf.IDArgument("ID of a host. Only its devices are counted.", hostRemedy),
			"gpu_count": {
				Type: schema.TypeInt, Optional: true, Default: 1, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
				Description: "Number of GPUs that each instance needs. It is used for `instances_that_fit`.",
			},
			"hosts": {
				Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: host},
				Description: "The same counts for each host that has devices of the profile, ordered by name.",
			},
		}), readCapacity)
}

var places = map[string]string{"zone_id": "zoneid", "cluster_id": "clusterid", "host_id": "id"}

func readCapacity(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	where := api.Params{}
	for name, param := range places {
		if id := tf.Get[string](d, name); id != "" {
			where[param] = id
		}
	}
	profile, gpus := tf.Get[string](d, "vgpu_profile_id"), tf.Get[int](d, "gpu_count")
	found, err := capacity.Hosts(ctx, m.Client, profile, where)
	if err != nil {
		return explainCapacityError(d, err)
	}
	total, free, fit := 0, 0, 0
	flats := make([]tf.Values, len(found))
	for i, host := range found {
		total, free, fit = total+host.Total, free+host.Free, fit+host.Fit(gpus)
		flats[i] = tf.Merge(flattenCounts(host.Total, host.Free, host.Fit(gpus)), tf.Values{
			"id": host.ID, "name": host.Name, "zone_id": host.ZoneID,
			"cluster_id": host.ClusterID, "available": host.Available,
		})
	}
	d.SetId(profile)
	return tf.Set(d, tf.Merge(flattenCounts(total, free, fit), tf.Values{"hosts": flats}))
}

func flattenCounts(total, free, fit int) tf.Values {
	return tf.Values{"total": total, "used": total - free, "free": free, "instances_that_fit": fit}
}

func explainCapacityError(d *schema.ResourceData, err error) error {
	if api.Refused(err, api.CodeForbidden) {
		return fmt.Errorf("%w. Only root admins can count free GPUs. "+
			"Other roles have the totals of the cloudstack_zone data source", err)
	}
	for _, name := range []string{"vgpu_profile_id", "zone_id", "cluster_id", "host_id"} {
		if id := tf.Get[string](d, name); id != "" && api.IsNotFound(err, id) {
			return fmt.Errorf("%s: CloudStack has no such object with ID %s. Look the ID up again", name, id)
		}
	}
	return err
}
