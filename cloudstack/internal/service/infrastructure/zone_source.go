package infrastructure

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ZoneSource is the cloudstack_zone data source.
func ZoneSource() *schema.Resource {
	return datasource.Source[cloudstack.Zone]{
		Kind: api.ListerOf[cloudstack.Zone](kinds.Zone),
		Attributes: tf.Merge(gpuTotals(), tf.Schema{
			"name":         tf.ComputedText("Name of the zone."),
			"description":  tf.ComputedText("Description of the zone."),
			"network_type": tf.ComputedText("Type of networking in the zone: `Basic` or `Advanced`."),
			"type":         tf.ComputedText("Type of the zone: `Core` or `Edge`."),
			"allocation_state": tf.ComputedText(
				"Whether the zone takes new resources: `Enabled` or `Disabled`."),
			"dns1":                    tf.ComputedText("First DNS server of instances. Only root admins see it."),
			"dns2":                    tf.ComputedText("Second DNS server of instances. Only root admins see it."),
			"internal_dns1":           tf.ComputedText("First DNS server of system VMs. Only root admins see it."),
			"internal_dns2":           tf.ComputedText("Second DNS server of system VMs. Only root admins see it."),
			"guest_cidr":              tf.ComputedText("Default CIDR of guest networks. Only root admins see it."),
			"security_groups_enabled": tf.Computed(schema.TypeBool, "Whether the zone has security groups."),
			"local_storage_enabled": tf.Computed(schema.TypeBool,
				"Whether instances may use the local storage of hosts."),
		}),
		Keys:    map[string]string{"name": "name", "network_type": "networktype"},
		Flatten: flattenFoundZone,
	}.Singular("Finds one zone. Without arguments it finds the cloud's only zone.")
}

func flattenFoundZone(zone *cloudstack.Zone) tf.Values {
	return tf.Values{
		"id": zone.Id, "name": zone.Name, "description": zone.Description,
		"network_type": zone.Networktype, "type": zone.Type, "allocation_state": zone.Allocationstate,
		"dns1": zone.Dns1, "dns2": zone.Dns2, "internal_dns1": zone.Internaldns1, "internal_dns2": zone.Internaldns2,
		"guest_cidr": zone.Guestcidraddress, "security_groups_enabled": zone.Securitygroupsenabled,
		"local_storage_enabled": zone.Localstorageenabled,
		"gpu_total":             zone.Gputotal, "gpu_used": zone.Gpuused,
	}
}

func gpuTotals() tf.Schema {
	return tf.Schema{
		"gpu_total": tf.Computed(schema.TypeInt, "Number of GPUs and vGPUs of all profiles. This is CloudStack's own "+
			"count, which can stay too high after a rename or a delete. For exact counts, use "+
			"`cloudstack_gpu_capacity`."),
		"gpu_used": tf.Computed(schema.TypeInt, "Number of those GPUs and vGPUs that instances hold."),
	}
}
