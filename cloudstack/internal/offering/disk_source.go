package offering

import (
	"context"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// DiskSource is the cloudstack_disk_offering data source.
func DiskSource() *schema.Resource {
	active := diskOfferings
	active.Params = nil
	return tf.Source[cloudstack.DiskOffering]{
		Kind: active, Flatten: flattenDisk,
		Attributes: tf.Merge(diskSchema(), tf.Schema{
			"display_text": tf.Computed(schema.TypeString, "Description."),
			"disk_size":    tf.Computed(schema.TypeInt, "Size in GiB; 0 if each disk chooses its own."),
			"storage_type": tf.Computed(schema.TypeString, "`shared` or `local`."),
			"state":        tf.Computed(schema.TypeString, "Always `Active`."),
		}),
		Keys: map[string]string{"name": "name", "storage_type": "storagetype", "disk_size": "", "customized": ""},
		Options: tf.Schema{"zone_id": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID("Use the id of the cloudstack_zone data source"),
			Description: "Only offerings that can be used in this zone.",
		}},
		Scope: func(_ context.Context, d *schema.ResourceData, _ *tf.Meta) (api.Params, error) {
			scope := api.Params{}
			tf.SetGiven(func(id string) { scope["zoneid"] = id }, tf.Get[string](d, "zone_id"))
			return scope, nil
		},
	}.Singular("Finds an active disk offering.")
}
