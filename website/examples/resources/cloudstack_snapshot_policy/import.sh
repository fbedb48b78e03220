# By ID, or as VOLUME/INTERVAL with PROJECT/ in front for a volume in a project.
terraform import cloudstack_snapshot_policy.nightly research/checkpoints/DAILY
