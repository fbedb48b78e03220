package simulator

// These build on volumes and instances.
func init() {
	families = append(families, &snapshotFamily, &snapshotPolicyFamily, &instanceSnapshotFamily,
		&templateCopyFamily, &instanceScheduleFamily, &backupFamily)
}
