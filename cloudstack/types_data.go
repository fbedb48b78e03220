package cloudstack

import (
	"terraform-provider-cloudstack/cloudstack/internal/service/backup"
	"terraform-provider-cloudstack/cloudstack/internal/service/image"
	"terraform-provider-cloudstack/cloudstack/internal/service/schedule"
	"terraform-provider-cloudstack/cloudstack/internal/service/snapshot"
)

func init() {
	more = append(more,
		Group{
			Subcategory: "Snapshots and backups",
			Resources: types{
				"cloudstack_snapshot":          snapshot.Snapshot(),
				"cloudstack_snapshot_policy":   snapshot.Policy(),
				"cloudstack_instance_snapshot": snapshot.InstanceSnapshot(),
				"cloudstack_backup_offering":   backup.Offering(),
				"cloudstack_instance_backup":   backup.InstanceBackup(),
			},
			Sources: types{
				"cloudstack_snapshot":          snapshot.SnapshotSource(),
				"cloudstack_instance_snapshot": snapshot.InstanceSnapshotSource(),
				"cloudstack_backup_offering":   backup.OfferingSource(),
			},
		},
		Group{
			Subcategory: "Images",
			Resources: types{
				"cloudstack_template_permission": image.TemplatePermission(),
				"cloudstack_iso":                 image.ISO(),
				"cloudstack_attach_iso":          image.AttachISO(),
			},
			Sources: types{"cloudstack_iso": image.ISOSource()},
		},
		Group{Subcategory: "Instances", Resources: types{"cloudstack_instance_schedule": schedule.InstanceSchedule()}},
	)
}
