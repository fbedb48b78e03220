resource "cloudstack_object_store" "minio" {
  name             = "minio"
  storage_provider = "MinIO"
  url              = "https://s3.example.com:9000"
  access_key       = "cloudstack"
  secret_key       = "replace-this-secret"
}

resource "cloudstack_bucket" "sets" {
  name         = "training-sets"
  object_store = cloudstack_object_store.minio.id
  quota        = 100
  versioning   = true
}

output "s3_secret_key" {
  value     = cloudstack_bucket.sets.secret_key
  sensitive = true
}
