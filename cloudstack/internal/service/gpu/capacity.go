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
		"total": tf.Computed(schema.TypeInt, "Devices that can be assigned: managed, not in the `Error` state, and not `VGPUOnly`. "+
			"On a host that is not `available`, only those in use count."),
		"used": tf.Computed(schema.TypeInt, "Those that instances hold, running or stopped."),
		"free": tf.Computed(schema.TypeInt, "The rest."),
		"instances_that_fit": tf.Computed(schema.TypeInt,
			"How many more instances can get `gpu_count` GPUs each. An instance's GPUs must be on one host."),
	}
	host := tf.Merge(counts, tf.Schema{
		"id":         tf.Computed(schema.TypeString, "ID of the host."),
		"name":       tf.Computed(schema.TypeString, "Name of the host."),
		"zone_id":    tf.Computed(schema.TypeString, "ID of its zone."),
		"cluster_id": tf.Computed(schema.TypeString, "ID of its cluster."),
		"available":  tf.Computed(schema.TypeBool, "Whether it takes instances: it is up and enabled, and so are its cluster, pod and zone."),
	})
	return tf.DataSource("Says where GPUs of one profile are free, for root admins. It counts devices, because CloudStack's own totals can stay "+
		"too high after a rename or a delete. CPU, memory and tags are not considered. A `precondition` on `instances_that_fit` stops a plan "+
		"that cannot be placed; it is checked at every plan, so compare it with the instances that do not exist yet.",
		tf.Merge(counts, tf.Schema{
			"vgpu_profile_id": requiredID("ID of the profile.", profileRemedy),
			"zone_id":         optionalID("Count only in this zone.", "Use the id of the cloudstack_zone data source"),
			"cluster_id":      optionalID("Count only in this cluster.", "Use the cluster_id of the cloudstack_host data source"),
			"host_id":         optionalID("Count only on this host.", hostRemedy),
			"gpu_count": {
				Type: schema.TypeInt, Optional: true, Default: 1, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
				Description: "GPUs per instance, for `instances_that_fit`. Defaults to 1.",
			},
			"hosts": {
				Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: host},
				Description: "The same for each host that has such devices, ordered by name.",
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
			"id": host.ID, "name": host.Name, "zone_id": host.ZoneID, "cluster_id": host.ClusterID, "available": host.Available,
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
		return fmt.Errorf("%w. Only root admins can count free GPUs. Other roles have the totals of the cloudstack_zone data source", err)
	}
	for _, name := range []string{"vgpu_profile_id", "zone_id", "cluster_id", "host_id"} {
		if id := tf.Get[string](d, name); id != "" && api.IsNotFound(err, id) {
			return fmt.Errorf("%s: CloudStack has no such object with ID %s. Look the ID up again", name, id)
		}
	}
	return err
}
