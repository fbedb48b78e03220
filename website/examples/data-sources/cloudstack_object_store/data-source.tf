resource "cloudstack_object_store" "minio" {
  name             = "minio"
  storage_provider = "MinIO"
  url              = "https://s3.example.com:9000"
  access_key       = "cloudstack"
  secret_key       = "replace-this-secret"
}

data "cloudstack_object_store" "minio" {
  name = cloudstack_object_store.minio.name
}
