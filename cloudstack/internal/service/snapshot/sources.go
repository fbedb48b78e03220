package snapshot

import (
	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Source is the cloudstack_snapshot data source.
func Source() *schema.Resource {
	return datasource.Source[cloudstack.Snapshot]{
		Kind: snapshots, Attributes: tf.Merge(snapshotAttributes(), tagsOption()), Options: tagsOption(),
		Flatten: func(s *cloudstack.Snapshot) tf.Values {
			return tf.Merge(flattenSnapshot(s), tf.Values{"id": s.Id, "tags": tf.TagMap(s.Tags)})
		},
		Keys: map[string]string{
			"name": "name", "volume_id": "volumeid", "volume_name": "", "interval_type": "", "state": "",
			"zone_id": "zoneid",
		},
		Keep: func(d *schema.ResourceData, s *cloudstack.Snapshot) bool {
			config := tf.ConfigOf(d)
			usable := s.State == backedUp || config.Given("state") || config.Given("id")
			return usable && datasource.HasWantedTags(d, tf.TagMap(s.Tags))
		},
	}.Singular("Finds one snapshot of a volume. For the newest, set `volume_id` or `volume_name`, and `most_recent`. " +
		"Unless you set `state` or `id`, only snapshots that are backed up are searched.")
}

// InstanceSnapshotSource is the cloudstack_instance_snapshot data source.
func InstanceSnapshotSource() *schema.Resource {
	attributes := datasource.Redescribe(instanceSnapshotSchema(), map[string]string{
		"description": "Description of the snapshot.", "with_memory": "Whether the snapshot holds the memory too.",
	})
	return datasource.Source[cloudstack.VMSnapshot]{
		Kind: instanceSnapshots, Attributes: tf.Merge(attributes, tagsOption()), Options: tagsOption(),
		Flatten: func(s *cloudstack.VMSnapshot) tf.Values {
			return tf.Merge(flattenInstanceSnapshot(s), tf.Values{"id": s.Id, "tags": tf.TagMap(s.Tags)})
		},
		Keys: map[string]string{"name": "name", "virtual_machine_id": "virtualmachineid", "current": ""},
		Keep: func(d *schema.ResourceData, s *cloudstack.VMSnapshot) bool {
			return datasource.HasWantedTags(d, tf.TagMap(s.Tags))
		},
	}.Singular("Finds one snapshot of a whole instance.")
}

func tagsOption() tf.Schema {
	return tf.Schema{"tags": datasource.TagsOption(
		"Tags of the snapshot. If you set this, the snapshot must have all of these tags.")}
}
