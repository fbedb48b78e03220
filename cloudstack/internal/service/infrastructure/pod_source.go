package infrastructure

import (
	"context"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// PodSource is the cloudstack_pod data source.
func PodSource() *schema.Resource {
	return datasource.Source[cloudstack.Pod]{
		Kind: pods,
		Attributes: tf.Schema{
			"name":             tf.ComputedText("Name of the pod."),
			"pod_id":           tf.ComputedText("ID of the pod, the same as `id`."),
			"zone_id":          optionalID("cloudstack_zone", "ID of the zone."),
			"zone_name":        tf.ComputedText("Name of the zone."),
			"allocation_state": tf.ComputedText("Whether the pod takes new instances: `Enabled` or `Disabled`."),
			"gateway":          tf.ComputedText("Gateway of the management subnet."),
			"netmask":          tf.ComputedText("Netmask of the management subnet."),
			"start_ip":         tf.ComputedText("First address of the first range."),
			"end_ip":           tf.ComputedText("Last address of the first range."),
			"vlan_id":          tf.ComputedText("VLAN of the first range, such as `vlan://untagged`."),
			"ip_ranges": blocks("The pod's ranges of management addresses.", tf.Schema{
				"start_ip":       tf.ComputedText("First address."),
				"end_ip":         tf.ComputedText("Last address."),
				"gateway":        tf.ComputedText("Gateway, where CloudStack reports one for the range."),
				"vlan_id":        tf.ComputedText("VLAN, such as `vlan://untagged`."),
				"for_system_vms": tf.ComputedText("`1` if only system VMs may use the range, and otherwise `0`."),
			}),
			"capacity": blocks("How much of each resource the pod has and uses.", capacitySchema()),
		},
		Keys:    map[string]string{"name": "name", "zone_id": "zoneid", "zone_name": ""},
		Flatten: flattenFoundPod, Complete: readPodCapacity,
	}.Singular("Finds one pod. Only root admins may use it.")
}

func blocks(description string, attributes tf.Schema) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: attributes}, Description: description,
	}
}

func capacitySchema() tf.Schema {
	return tf.Schema{
		"name":               tf.ComputedText("Name of the resource, such as `CPU` or `MEMORY`."),
		"type":               tf.ComputedText("CloudStack's number for the resource."),
		"capacity_total":     tf.Computed(schema.TypeInt, "Amount that exists. Sizes are in bytes, and CPU is in MHz."),
		"capacity_used":      tf.Computed(schema.TypeInt, "Amount that is in use."),
		"capacity_allocated": tf.Computed(schema.TypeInt, "Amount that is promised to instances."),
		"percent_used":       tf.Computed(schema.TypeFloat, "Part that is in use, in percent."),
		"zone_id":            tf.ComputedText("ID of the zone."),
		"zone_name":          tf.ComputedText("Name of the zone."),
		"pod_id":             tf.ComputedText("ID of the pod."),
		"pod_name":           tf.ComputedText("Name of the pod."),
		"cluster_id":         tf.ComputedText("ID of the cluster. It is empty for the sum of a pod."),
		"cluster_name":       tf.ComputedText("Name of the cluster. It is empty for the sum of a pod."),
	}
}

func flattenFoundPod(pod *cloudstack.Pod) tf.Values {
	var first cloudstack.PodIpranges
	ranges := make([]tf.Values, len(pod.Ipranges))
	for i, r := range pod.Ipranges {
		first = pod.Ipranges[0]
		ranges[i] = tf.Values{
			"start_ip": r.Startip, "end_ip": r.Endip, "gateway": r.Gateway, "vlan_id": r.Vlanid,
			"for_system_vms": r.Forsystemvms,
		}
	}
	return tf.Merge(flattenPod(pod, first), tf.Values{
		"id": pod.Id, "pod_id": pod.Id, "zone_name": pod.Zonename, "vlan_id": first.Vlanid, "ip_ranges": ranges,
	})
}

func readPodCapacity(ctx context.Context, _ *schema.ResourceData, m *tf.Meta, pod *cloudstack.Pod) (tf.Values, error) {
	request := api.Command("listCapacity", api.Params{"podid": pod.Id})
	rows, err := api.List[cloudstack.PodCapacity](ctx, m.Client, request, "capacity")
	capacity := make([]tf.Values, len(rows))
	for i, row := range rows {
		percent, _ := strconv.ParseFloat(row.Percentused, 64)
		capacity[i] = tf.Values{
			"name": row.Name, "type": strconv.Itoa(row.Type), "capacity_total": row.Capacitytotal,
			"capacity_used": row.Capacityused, "capacity_allocated": row.Capacityallocated, "percent_used": percent,
			"zone_id": row.Zoneid, "zone_name": row.Zonename, "pod_id": row.Podid, "pod_name": row.Podname,
			"cluster_id": row.Clusterid, "cluster_name": row.Clustername,
		}
	}
	return tf.Values{"capacity": capacity}, err
}
