resource "cloudstack_object_store" "minio" {
  name             = "minio"
  storage_provider = "MinIO"
  url              = "https://s3.example.com:9000"
  size             = 10240

  access_key            = "cloudstack"
  secret_key_wo         = "replace-this-secret"
  secret_key_wo_version = 1
}
