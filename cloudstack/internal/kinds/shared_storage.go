package kinds

import "terraform-provider-cloudstack/cloudstack/internal/api"

// Storage that many instances use at once.
var (
	ObjectStore = declare(api.Kind{
		Noun: "object store", Command: "listObjectStoragePools", Key: "objectstore",
		Resource: "cloudstack_object_store", Names: byName, Since: "4.19",
	})
	Bucket = declare(api.Kind{
		Noun: "bucket", Command: "listBuckets", Key: "bucket",
		Resource: "cloudstack_bucket", Owned: true, Names: byName, Since: "4.19",
	})
	SharedFilesystem = declare(api.Kind{
		Noun: "shared file system", Command: "listSharedFileSystems", Key: "sharedfs",
		Resource: "cloudstack_shared_filesystem", Owned: true, Names: byName, Since: "4.20",
	})
)
