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
}

data "cloudstack_bucket" "sets" {
  name = cloudstack_bucket.sets.name
}

output "bucket_url" {
  value = data.cloudstack_bucket.sets.url
}
