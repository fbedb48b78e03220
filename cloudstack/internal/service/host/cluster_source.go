package host

import (
	"context"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ClusterSource is the cloudstack_cluster data source.
func ClusterSource() *schema.Resource {
	return datasource.Source[cloudstack.Cluster]{
		Kind: clusters,
		Attributes: tf.Merge(unreportedSchema(), tf.Schema{
			"name":         tf.ComputedText("Name of the cluster."),
			"cluster_name": tf.ComputedText("The same as `name`."),
			"hypervisor":   tf.ComputedText("Hypervisor of the cluster's hosts, such as `KVM`."),
			"cluster_type": tf.ComputedText("Type of the cluster: `CloudManaged` or `ExternalManaged`."),
			"allocation_state": tf.ComputedText(
				"Whether the cluster takes new instances: `Enabled` or `Disabled`."),
			"managed_state":           tf.ComputedText("Whether CloudStack manages the cluster, such as `Managed`."),
			"arch":                    tf.ComputedText("CPU architecture of the hosts, such as `x86_64`."),
			"pod_id":                  placeArgument("pod", "ID of the pod."),
			"pod_name":                tf.ComputedText("Name of the pod."),
			"zone_id":                 placeArgument("zone", "ID of the zone."),
			"zone_name":               tf.ComputedText("Name of the zone."),
			"cpu_overcommit_ratio":    tf.ComputedText("Factor by which CPU is overprovisioned."),
			"memory_overcommit_ratio": tf.ComputedText("Factor by which memory is overprovisioned."),
			"ovm3_vip":                tf.ComputedText("Virtual IP address of an Ovm3 pool."),
			"ovm3vip":                 tf.ComputedText("The same as `ovm3_vip`."),
			"capacity":                capacitySchema(),
		}),
		Keys: map[string]string{
			"name": "name", "zone_id": "zoneid", "pod_id": "podid", "hypervisor": "", "zone_name": "", "pod_name": "",
		},
		Flatten: func(cluster *cloudstack.Cluster) tf.Values {
			return tf.Merge(flattenCluster(cluster), tf.Values{
				"id": cluster.Id, "name": cluster.Name, "managed_state": cluster.Managedstate,
				"pod_name": cluster.Podname, "zone_name": cluster.Zonename,
				"cpu_overcommit_ratio":    cluster.Cpuovercommitratio,
				"memory_overcommit_ratio": cluster.Memoryovercommitratio,
				"ovm3_vip":                cluster.Ovm3vip, "ovm3vip": cluster.Ovm3vip,
			})
		},
		Complete: readCapacity,
	}.Singular("Finds one cluster of hosts. Only root admins may use it.")
}

// unreportedSchema holds the attributes of the official provider's data source that the server has no value for.
func unreportedSchema() tf.Schema {
	attributes := tf.Schema{}
	for name := range externalArguments {
		attributes[name] = tf.ComputedText("Always empty, because CloudStack does not report it.")
	}
	for name := range clusterSecrets {
		attributes[name] = tf.ComputedText("Always empty, because CloudStack does not report it.")
		attributes[name].Sensitive = true
	}
	return attributes
}

func capacitySchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeList, Computed: true, Description: "The cluster's capacity, with one entry for each resource.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"name":               tf.ComputedText("Name of the resource, such as `MEMORY` or `CPU`."),
			"type":               tf.ComputedText("CloudStack's number for the resource."),
			"capacity_total":     tf.Computed(schema.TypeInt, "Amount that exists, in CloudStack's unit."),
			"capacity_used":      tf.Computed(schema.TypeInt, "Amount that is in use."),
			"capacity_allocated": tf.Computed(schema.TypeInt, "Amount that is allocated."),
			"percent_used":       tf.Computed(schema.TypeFloat, "Percentage that is in use."),
			"cluster_id":         tf.ComputedText("ID of the cluster."),
			"cluster_name":       tf.ComputedText("Name of the cluster."),
			"pod_id":             tf.ComputedText("ID of the pod."),
			"pod_name":           tf.ComputedText("Name of the pod."),
			"zone_id":            tf.ComputedText("ID of the zone."),
			"zone_name":          tf.ComputedText("Name of the zone."),
		}},
	}
}

func readCapacity(
	ctx context.Context, _ *schema.ResourceData, m *tf.Meta, found *cloudstack.Cluster,
) (tf.Values, error) {
	measured := api.ListerOf[cloudstack.Cluster](clusters.With(api.Params{"showcapacities": "true"}))
	cluster, err := measured.Get(ctx, m.Client, found.Id)
	if err != nil {
		return nil, err
	}
	entries := make([]tf.Values, len(cluster.Capacity))
	for i, entry := range cluster.Capacity {
		percent, _ := strconv.ParseFloat(entry.Percentused, 64) // It is absent where nothing exists.
		entries[i] = tf.Values{
			"name": entry.Name, "type": strconv.Itoa(entry.Type), "percent_used": percent,
			"capacity_total": entry.Capacitytotal, "capacity_used": entry.Capacityused,
			"capacity_allocated": entry.Capacityallocated, "cluster_id": cluster.Id, "cluster_name": cluster.Name,
			"pod_id": cluster.Podid, "pod_name": cluster.Podname,
			"zone_id": cluster.Zoneid, "zone_name": cluster.Zonename,
		}
	}
	return tf.Values{"capacity": entries}, nil
}
