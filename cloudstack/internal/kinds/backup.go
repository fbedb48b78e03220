package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Backups and schedules of instances.
var (
	// Asked for a deleted ID, this list fails with an error that says nothing certain, so it is read whole.
	BackupOffering = declare(api.Kind{
		Noun: "backup offering", Command: "listBackupOfferings", Key: "backupoffering",
		Resource: "cloudstack_backup_offering", NoIDFilter: true, Names: byKeyword,
		Parent: &Zone, ParentParam: "zoneid",
	})
	// BackupPolicy is what the backup product itself offers in a zone.
	BackupPolicy = declare(api.Kind{
		Noun: "policy of the backup provider", Command: "listBackupProviderOfferings", Key: "backupoffering",
		NoIDFilter: true,
	})
	Backup         = declare(api.Kind{Noun: "backup", Command: "listBackups", Key: "backup", Owned: true})
	BackupSchedule = declare(api.Kind{
		Noun: "backup schedule", Command: "listBackupSchedule", Key: "backupschedule", NoIDFilter: true,
	})
	// This list needs the ID of an instance.
	InstanceSchedule = declare(api.Kind{
		Noun: "instance schedule", Command: "listVMSchedule", Key: "vmschedule", Since: "4.19",
	})
)
