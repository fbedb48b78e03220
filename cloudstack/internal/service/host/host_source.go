package host

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Source is the cloudstack_host data source.
func Source() *schema.Resource {
	return hostSource().Singular("Finds one hypervisor host. Only root admins may use it.")
}

// PluralSource is the cloudstack_hosts data source.
func PluralSource() *schema.Resource {
	return hostSource().Plural("hosts", "Lists hypervisor hosts. Only root admins may use it.")
}

func hostSource() datasource.Source[cloudstack.Host] {
	place := func(noun, remedy string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeString, ValidateDiagFunc: tf.UUID(remedy), Description: "ID of the host's " + noun + ".",
		}
	}
	return datasource.Source[cloudstack.Host]{
		Kind: hosts,
		Attributes: tf.Schema{
			"name":       tf.ComputedText("Name of the host."),
			"ip_address": tf.ComputedText("Management IP address of the host."),
			"state":      tf.ComputedText("State of the host's connection, such as `Up` or `Disconnected`."),
			"resource_state": tf.ComputedText("State that an admin has given the host, such as `Enabled`, `Disabled` " +
				"or `Maintenance`."),
			"hypervisor":   tf.ComputedText("Hypervisor of the host, such as `KVM`."),
			"arch":         tf.ComputedText("CPU architecture of the host, such as `x86_64`."),
			"host_tags":    tf.ComputedText("Tags of the host, joined by commas."),
			"zone_id":      place("zone", "To search by name, use zone_name"),
			"zone_name":    tf.ComputedText("Name of its zone."),
			"pod_id":       place("pod", "To search by name, use pod_name"),
			"pod_name":     tf.ComputedText("Name of its pod."),
			"cluster_id":   place("cluster", "To search by name, use cluster_name"),
			"cluster_name": tf.ComputedText("Name of its cluster."),
			"cpu_number":   tf.Computed(schema.TypeInt, "Number of CPU cores."),
			"cpu_speed":    tf.Computed(schema.TypeInt, "Speed of each core in MHz."),
			"memory":       tf.Computed(schema.TypeInt, "Memory in MiB."),
			"gpu_total": tf.Computed(schema.TypeInt, "Number of GPUs and vGPUs of all profiles. This is "+
				"CloudStack's own count, which can stay too high after a rename or a delete. For exact counts, use "+
				"`cloudstack_gpu_capacity`."),
			"gpu_used": tf.Computed(schema.TypeInt, "Number of those GPUs and vGPUs that instances hold."),
		},
		Keys: map[string]string{
			"name": "name", "zone_id": "zoneid", "pod_id": "podid", "cluster_id": "clusterid",
			"state": "state", "resource_state": "resourcestate", "hypervisor": "hypervisor",
			"ip_address": "", "zone_name": "", "pod_name": "", "cluster_name": "",
		},
		Flatten: flattenFoundHost,
	}
}

func flattenFoundHost(host *cloudstack.Host) tf.Values {
	return tf.Merge(flattenHost(host), tf.Values{
		"id": host.Id, "arch": host.Arch, "host_tags": host.Hosttags,
		"zone_name": host.Zonename, "pod_name": host.Podname, "cluster_name": host.Clustername,
		"cpu_number": host.Cpunumber, "cpu_speed": host.Cpuspeed, "memory": host.Memorytotal >> 20,
		"gpu_total": host.Gputotal, "gpu_used": host.Gpuused,
	})
}
