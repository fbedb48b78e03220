package objectstorage_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	storeConfig = `
resource "cloudstack_object_store" "s" {
  name             = %[1]q
  url              = "http://192.0.2.6/%[1]s"
  storage_provider = %q
  %s
}`
	bucketConfig = `
resource "cloudstack_bucket" "b" {
  name         = %q
  object_store = %s
  %s
}`
	sources = `
data "cloudstack_object_store" "s" { name = cloudstack_bucket.b.object_store_name }
data "cloudstack_bucket" "b" {
  name    = cloudstack_bucket.b.name
  project = cloudstack_bucket.b.project_id
}`
	store, bucket = "cloudstack_object_store.s", "cloudstack_bucket.b"
)

func TestAccStoreAndBucket(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	if admin.Template().Text("hypervisor") != "Simulator" {
		t.Skip("the test needs the Simulator object store")
	}
	user, project := admin.Tenant()
	operator := admin.Workdir(storeConfig, name, "Simulator", "size = 20\naccess_key = \"root\"")
	operator.Apply()
	storeID, inProject := operator.ID(store), fmt.Sprintf("project = %q\n", project.Text("name"))

	w := user.Workdir(bucketConfig+sources, name, `"`+name+`"`, inProject+"quota = 5\nversioning = true\n"+
		"object_locking = true")
	w.Apply()
	id := w.ID(bucket)
	onServer := func() acctest.Row {
		return user.One("listBuckets", "bucket", api.Params{"id": id, "projectid": project.ID()})
	}
	user.Check(onServer(), attributes{"quota": "5", "versioning": "true", "policy": "private"})
	w.Check("data."+bucket, attributes{
		"id": id, "url": "http://192.0.2.6/" + name + "/" + name, "secret_key": onServer().Text("usersecretkey"),
	})
	w.Check("data."+store, attributes{"id": storeID, "size": "20", "allocated_size": "5"})

	w.Write(bucketConfig, name, `"`+storeID+`"`, inProject+"quota = 7\nencryption = true\npolicy = \"Public\"").Apply()
	user.Check(onServer(), attributes{"quota": "7", "versioning": "false", "encryption": "true", "policy": "public"})
	w.Check(bucket, attributes{"id": id, "object_locking": "true"}) // Leaving that argument out replaces nothing.
	w.CheckImport(map[string]string{bucket: project.Text("name") + "/" + name})

	output := operator.Write(storeConfig, name, "Simulator", `access_key = "other"`).Fails("plan")
	assert.Contains(t, output, fmt.Sprintf("cannot be replaced while it has the buckets %q", name))
	operator.Write(storeConfig, name+"-b", "Simulator", `access_key = "root"`).Apply()
	admin.Check(admin.One("listObjectStoragePools", "objectstore", api.Params{"id": storeID}),
		attributes{"name": name + "-b", "url": "http://192.0.2.6/" + name + "-b", "storagetotal": ""})
	operator.CheckImport(map[string]string{store: name + "-b"})

	user.Do("deleteBucket", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{bucket: "create"}, w.Plan())
}

func TestAccBucketsWithObjectsAreKept(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const config = `
variable "force" { default = false }
variable "encryption" { default = false }
variable "write_only" { default = false }
resource "cloudstack_object_store" "s" {
  for_each         = toset(["minio", "ceph"])
  name             = each.key
  url              = "http://192.0.2.6/${each.key}"
  storage_provider = each.key
  access_key       = "root"
  secret_key       = var.write_only ? null : "top-secret"
  secret_key_wo    = var.write_only ? "top-secret" : null
}
resource "cloudstack_bucket" "b" {
  for_each      = { measured = "minio", unmeasured = "minio", purged = "ceph" }
  name          = each.key
  object_store  = cloudstack_object_store.s[each.value].id
  quota         = 1
  encryption    = var.encryption
  force_destroy = var.force
}`
	w := cloud.Workdir(config)
	w.Must("apply", "-auto-approve")
	for _, name := range []string{"measured", "unmeasured", "purged"} {
		cloud.Sim.FillBucket(w.ID(fmt.Sprintf("%s[%q]", bucket, name)), 100, name == "measured")
	}
	assert.Contains(t, w.Fails("plan", "-var=encryption=true"), `cannot turn it on in the Ceph store "ceph"`)
	output := w.Fails("destroy", "-auto-approve")
	for _, reason := range []string{"it held objects", "MinIO deletes only empty buckets", "Ceph would delete"} {
		assert.Contains(t, output, reason)
	}
	assert.Len(t, cloud.List("listBuckets", "bucket", nil), 3)

	// Moving the secret key out of the state replaces nothing.
	w.Must("apply", "-auto-approve", "-var=force=true", "-var=write_only=true")
	assert.NotContains(t, w.StateText(), "top-secret")
	cloud.Sim.FillBucket(w.ID(bucket+`["measured"]`), 0, false)
	cloud.Sim.FillBucket(w.ID(bucket+`["unmeasured"]`), 0, false)
	w.Destroy("-var=write_only=true")
	assert.Empty(t, cloud.List("listObjectStoragePools", "objectstore", nil))
}
