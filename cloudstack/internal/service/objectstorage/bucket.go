package objectstorage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Values of policy.
const (
	private = "private"
	public  = "public"
)

type bucket struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	Created       string `json:"created"`
	Account       string `json:"account"`
	ProjectID     string `json:"projectid"`
	Project       string `json:"project"`
	StoreID       string `json:"objectstorageid"`
	Store         string `json:"objectstore"`
	Provider      string `json:"provider"`
	Bytes         int64  `json:"size"`
	Quota         int    `json:"quota"`
	Encryption    bool   `json:"encryption"`
	Versioning    bool   `json:"versioning"`
	ObjectLocking bool   `json:"objectlocking"`
	Policy        string `json:"policy"`
	URL           string `json:"url"`
	AccessKey     string `json:"accesskey"`
	SecretKey     string `json:"usersecretkey"`
	// SecretKey419 is where CloudStack 4.19 gives the secret key.
	SecretKey419 string `json:"secretkey"`
}

var buckets = api.ListerOf[bucket](kinds.Bucket)

// Bucket is the cloudstack_bucket resource.
func Bucket() *schema.Resource {
	return tf.Resource{
		Description: "A bucket in an object store, with the keys for an S3 client. All buckets of one owner in a " +
			"store share those keys.\n\n" +
			"A bucket that holds objects is not deleted without `force_destroy`. CloudStack measures buckets only " +
			"once an hour. MinIO and Cloudian HyperStore therefore make the last check, and refuse a bucket that is " +
			"not empty even with `force_destroy`. Ceph deletes the objects unasked, so a bucket on Ceph always needs " +
			"`force_destroy`.",
		Kind: kinds.Bucket, Schema: bucketSchema(), Since: map[string]api.Release{"": "4.19"},
		Needs:  []tf.Need{tf.ProjectNeed, {Path: "object_store", Kind: kinds.ObjectStore}},
		Create: createBucket, Read: readBucket, Update: updateBucket, Delete: deleteBucket,
		Import: tf.Import(kinds.Bucket), Plan: planBucket, Timeout: 10 * time.Minute,
	}.Build()
}

func bucketSchema() tf.Schema {
	storeArgument := tf.Reference("object_store", schema.Schema{
		Required: true, ForceNew: true, Description: "Name or ID of the object store.",
	})
	return tf.Merge(tf.ProjectSchema(), storeArgument, tf.Schema{
		"name": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.Check(bucketNameProblem)),
			Description:      "Name of the bucket. It must be unique in the object store.",
		},
		"quota": {
			Type: schema.TypeInt, Required: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "How much the bucket may hold, in GiB. Cloudian HyperStore has no quotas, and needs 0.",
		},
		"versioning": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether the bucket keeps the earlier versions of an object.",
		},
		"encryption": {
			Type: schema.TypeBool, Optional: true,
			Description: "Whether the store encrypts new objects. CloudStack cannot turn this on for Ceph.",
		},
		"object_locking": {
			Type: schema.TypeBool, Optional: true, Computed: true, ForceNew: true,
			Description: "Whether objects can be locked against deletion. If you leave this out, a new bucket has no " +
				"locking. CloudStack cannot turn this on for Ceph.",
		},
		"policy": {
			Type: schema.TypeString, Optional: true, Default: private,
			ValidateDiagFunc: tf.NonZero(tf.OneOf(private, public)), DiffSuppressFunc: tf.IgnoreCase,
			Description: "`private`, or `public` to let everyone read the objects without keys.",
		},
		"force_destroy": {
			Type: schema.TypeBool, Optional: true,
			Description: "If true, the provider asks CloudStack to delete the bucket even if it may hold objects. " +
				"Apply this argument before you destroy.",
		},
		"url":        tf.ComputedText("URL of the bucket."),
		"access_key": {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "S3 access key."},
		"secret_key": {Type: schema.TypeString, Computed: true, Sensitive: true, Description: "S3 secret key."},
	})
}

var bucketName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`)

func bucketNameProblem(name string) string {
	if _, err := netip.ParseAddr(name); err == nil || len(name) < 3 || len(name) > 63 || !bucketName.MatchString(name) {
		return fmt.Sprintf("must be a host name of 3 to 63 lower-case letters, digits, hyphens and dots, such as "+
			`"training-sets", not %q`, name)
	}
	return ""
}

func planBucket(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	written := tf.ConfigOf(d).String("object_store")
	if written == "" || !m.Client.Configured() || d.Id() != "" && !tf.Changing(d, "quota", "encryption") {
		return nil
	}
	// A store that cannot be found is left to the check of the references.
	if s, err := findStore(ctx, m.Client, written); err == nil {
		return checkSupport(d, s)
	}
	return nil
}

func findStore(ctx context.Context, c *api.Client, nameOrID string) (*store, error) {
	id, err := lookup.ID(ctx, c, kinds.ObjectStore, nameOrID, nil)
	if err != nil {
		return nil, err
	}
	return stores.Get(ctx, c, id)
}

// checkSupport refuses what the store's plugin cannot do. For Ceph, the server would report it as done.
func checkSupport(d tf.Getter, s *store) error {
	var refusals []error
	for _, key := range []string{"encryption", "object_locking"} {
		if s.Provider == ceph && tf.Get[bool](d, key) {
			refusals = append(refusals, fmt.Errorf("%s would have no effect, because CloudStack cannot turn it on in "+
				"the Ceph store %q. Remove the argument", key, s.Name))
		}
	}
	if s.Provider == cloudian && tf.Get[int](d, "quota") != 0 {
		refusals = append(refusals, fmt.Errorf("quota: the %s store %q has no quotas. Set it to 0", cloudian, s.Name))
	}
	return errors.Join(refusals...)
}

func createBucket(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	s, err := findStore(ctx, m.Client, tf.Get[string](d, "object_store"))
	if err != nil {
		return err
	}
	if err := cmp.Or(checkSupport(d, s), d.Set("project_id", owner.ProjectID)); err != nil {
		return err
	}
	p := api.SDK.ObjectStore.NewCreateBucketParams(tf.Get[string](d, "name"), s.ID, tf.Get[int](d, "quota"))
	p.SetVersioning(tf.Get[bool](d, "versioning"))
	p.SetEncryption(tf.Get[bool](d, "encryption"))
	p.SetObjectlocking(tf.Get[bool](d, "object_locking"))
	p.SetPolicy(strings.ToLower(tf.Get[string](d, "policy")))
	_, err = tf.Create(ctx, d, m, api.Creation[bucket]{
		Kind: buckets, Request: api.Build(api.SDK.ObjectStore.CreateBucket, p).With(owner.Params()), Async: true,
	})
	return err
}

func readBucket(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := tf.Fetch(ctx, d, m, buckets)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(flattenBucket(b),
		tf.FlattenReference(d, "object_store", lookup.Ref{ID: b.StoreID, Name: b.Store}),
		tf.FlattenProject(d, b.ProjectID, b.Project)))
}

// updateBucket sends each change alone. If a later part of one request fails, the server has changed the store but
// records none of it, so that a public bucket would be listed as private.
func updateBucket(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	for _, change := range [][2]string{
		{"quota", strconv.Itoa(tf.Get[int](d, "quota"))},
		{"encryption", strconv.FormatBool(tf.Get[bool](d, "encryption"))},
		{"versioning", strconv.FormatBool(tf.Get[bool](d, "versioning"))},
		{"policy", strings.ToLower(tf.Get[string](d, "policy"))},
	} {
		if !d.HasChange(change[0]) {
			continue
		}
		request := api.Command("updateBucket", api.Params{"id": d.Id(), change[0]: change[1]})
		if err := m.Client.Exec(ctx, request.Repeatable()); err != nil {
			return fmt.Errorf("changing %s: %w", change[0], err)
		}
	}
	return nil
}

func deleteBucket(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	b, err := tf.Fetch(ctx, d, m, buckets)
	switch {
	case err != nil:
		return err
	case tf.Get[bool](d, "force_destroy"):
	case b.Bytes > 0:
		return fmt.Errorf("the bucket %q was not deleted, because it held objects when CloudStack last measured it, "+
			"which it does once an hour. Empty it and wait, or apply force_destroy = true", b.Name)
	case b.Provider == ceph:
		return fmt.Errorf("the bucket %q was not deleted, because Ceph would delete its objects too, and CloudStack "+
			"does not see those of the last hour. To delete it with all that it holds, apply force_destroy = true",
			b.Name)
	}
	p := api.SDK.ObjectStore.NewDeleteBucketParams(b.ID)
	err = m.Client.Exec(ctx, api.Build(api.SDK.ObjectStore.DeleteBucket, p))
	if api.Refused(err, api.CodeInternal) && b.Provider != ceph { // Only a root admin is told the reason.
		return fmt.Errorf("%w. %s deletes only empty buckets. If this one has objects or old versions of them, "+
			"remove them with an S3 client", err, b.Provider)
	}
	return err
}

func flattenBucket(b *bucket) tf.Values {
	return tf.Values{
		"id": b.ID, "name": b.Name, "object_store_id": b.StoreID, "object_store_name": b.Store, "quota": b.Quota,
		"versioning": b.Versioning, "encryption": b.Encryption, "object_locking": b.ObjectLocking,
		"policy": strings.ToLower(cmp.Or(b.Policy, private)), "url": b.URL,
		"access_key": b.AccessKey, "secret_key": cmp.Or(b.SecretKey, b.SecretKey419),
		"project": b.Project, "project_id": b.ProjectID, "project_name": b.Project,
	}
}

// BucketSource is the cloudstack_bucket data source.
func BucketSource() *schema.Resource {
	attributes := datasource.Redescribe(bucketSchema(), map[string]string{
		"name": "Name of the bucket.", "encryption": "Whether the store encrypts new objects.",
		"object_locking": "Whether objects can be locked against deletion.",
	})
	delete(attributes, "object_store")
	delete(attributes, "force_destroy")
	attributes["used_bytes"] = tf.Computed(schema.TypeInt, "Size of the objects. CloudStack measures it once an hour.")
	return datasource.Source[bucket]{
		Kind: buckets, Attributes: attributes,
		Flatten: func(b *bucket) tf.Values { return tf.Merge(flattenBucket(b), tf.Values{"used_bytes": int(b.Bytes)}) },
		Keys:    map[string]string{"name": "name", "object_store_id": ""},
	}.Singular("Finds a bucket, with its URL and keys. It needs CloudStack 4.19 or later.")
}
