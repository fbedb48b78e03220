package offering

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// DiskSource is the cloudstack_disk_offering data source.
func DiskSource() *schema.Resource {
	active := diskOfferings
	active.Params = nil
	attributes := datasource.Redescribe(diskSchema(), map[string]string{
		"min_iops": "IOPS that the storage system guarantees each disk.",
		"max_iops": "Highest IOPS that the storage system allows each disk.",
		"tags":     "Tags that a primary storage pool must have to hold the disks, joined by commas.",
	})
	return datasource.Source[cloudstack.DiskOffering]{
		Kind: active, Flatten: flattenDisk, Options: zoneOption(), Scope: zoneScope,
		Attributes: tf.Merge(attributes, tf.Schema{
			"display_text": tf.ComputedText("Description of the offering."),
			"disk_size": tf.Computed(schema.TypeInt,
				"Size of each disk in GiB. It is 0 if each disk chooses its own."),
			"storage_type": tf.ComputedText(storageTypeDescription),
			policyKey:      tf.ComputedText(policySourceDescription),
			"state":        tf.ComputedText("State of the offering, which is always `Active` here."),
		}),
		Keys: map[string]string{"name": "name", "storage_type": "storagetype", "disk_size": "", "customized": ""},
	}.Singular("Finds an active disk offering.")
}
