# By name or by ID.
terraform import cloudstack_object_store.minio minio
