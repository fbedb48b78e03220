package offering

import (
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ServiceSource is the cloudstack_service_offering data source.
func ServiceSource() *schema.Resource {
	return serviceSource().Singular("Finds an active service offering. Every role may read offerings, so " +
		"tenants can find a GPU this way, although they may not list GPU cards or profiles.")
}

// ServicesSource is the cloudstack_service_offerings data source.
func ServicesSource() *schema.Resource {
	return serviceSource().Plural("service_offerings", "Lists active service offerings. The `kind` of each "+
		"offering tells which resource type can import it.")
}

func serviceSource() datasource.Source[serviceOffering] {
	attributes := tf.Merge(commonSchema(), sizeSchema(kindFixed), sizeSchema(kindConstrained), tf.Schema{
		"name":         tf.ComputedText("Name of the offering."),
		"display_text": tf.ComputedText("Description of the offering."),
		"kind": tf.ComputedText(
			"Kind of offering: `fixed`, `constrained` or `unconstrained`."),
		"vgpu_profile_id":   tf.ComputedText("ID of the GPU's profile."),
		"vgpu_profile_name": tf.ComputedText("Name of the GPU's profile."),
		"gpu_card_name":     tf.ComputedText("Name of the GPU's card."),
		policyKey:           tf.ComputedText(policySourceDescription),
		"gpu_count": tf.Computed(schema.TypeInt,
			"Number of GPUs for each instance. It is 0 if there are none."),
	})
	datasource.Redescribe(attributes, map[string]string{
		"gpu":                          "The GPUs that each instance gets. It is empty if there are none.",
		"disk_offering":                "Settings of the root disk.",
		"disk_offering.root_disk_size": "Size of root disks in GiB. It is 0 if the template or the instance decides.",
		"disk_storage.min_iops":        "IOPS that the storage system guarantees each disk.",
		"disk_storage.max_iops":        "Highest IOPS that the storage system allows each disk.",
		"lease_duration":               "Number of days after which an instance's lease ends.",
		"network_rate":                 "Limit on the network traffic of each instance, in Mbit/s.",
	})
	for _, name := range []string{
		"state", "is_system", "system_vm_type", linkKey, linkedKey, policyKey + "_id", policyKey + "_name",
	} {
		delete(attributes, name)
	}
	active := serviceOfferings
	active.Params = nil
	return datasource.Source[serviceOffering]{
		Kind: active, Attributes: attributes, Options: zoneOption(), Scope: zoneScope,
		Keys: map[string]string{
			"name": "name", "vgpu_profile_id": "vgpuprofileid",
			"kind": "", "vgpu_profile_name": "", "gpu_card_name": "", "gpu_count": "", "cpu_number": "", "memory": "",
		},
		Flatten: func(o *serviceOffering) tf.Values {
			values := tf.Merge(flattenService(o), tf.Values{
				"kind": string(kindOf(o)), "gpu_count": gpuCount(o),
				"vgpu_profile_id": o.Vgpuprofileid, "vgpu_profile_name": o.Vgpuprofilename,
				"gpu_card_name": o.Gpucardname,
			})
			maps.DeleteFunc(values, func(name string, _ any) bool { return attributes[name] == nil })
			values["id"] = o.Id
			return values
		},
	}
}
