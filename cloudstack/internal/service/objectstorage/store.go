// Package objectstorage manages S3-compatible object stores and their buckets.
package objectstorage

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The storage providers that come with CloudStack.
const (
	minIO    = "MinIO"
	ceph     = "Ceph"
	cloudian = "Cloudian HyperStore"
)

const gibibyte = 1 << 30

type store struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	URL       string `json:"url"`
	Provider  string `json:"providername"`
	Total     int64  `json:"storagetotal"`
	Allocated int64  `json:"storageallocated"`
}

var stores = api.ListerOf[store](kinds.ObjectStore)

// Store is the cloudstack_object_store resource.
func Store() *schema.Resource {
	return tf.Resource{
		Description: "An S3-compatible service in which users can create buckets. Only a root admin can add one.\n\n" +
			"CloudStack cannot change the storage provider, the keys or the details of a store. The plan replaces an " +
			"empty store for such a change, and refuses it for a store that has buckets. CloudStack never reports " +
			"the keys or the details, so after an import the provider accepts your values without a change.",
		Kind: kinds.ObjectStore, Schema: storeSchema(), Since: map[string]api.Release{"": "4.19", "size": "4.21"},
		Create: createStore, Read: readStore, Update: updateStore, Delete: deleteStore,
		Import: tf.Import(kinds.ObjectStore), Plan: planStore,
	}.Build()
}

func storeSchema() tf.Schema {
	return tf.Merge(tf.Secret("secret_key", &schema.Schema{
		ValidateDiagFunc: tf.Text(tf.MaxText),
		Description:      "Secret key, or password, of the service's administrator.",
	}), tf.Schema{
		"name": tf.RequiredText("Name of the object store."),
		"storage_provider": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Name of the CloudStack plugin for the service: `MinIO`, `Ceph` or `Cloudian HyperStore`.",
		},
		"url": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.URL(tf.MaxText)),
			Description: "URL at which the management server reaches the service. Every user can see it.",
		},
		"access_key": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Access key, or user name, of the service's administrator.",
		},
		"details": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
			ValidateDiagFunc: tf.EachEntry(detailProblem),
			Description: "Further settings of the plugin. Cloudian HyperStore needs `s3Url`, `iamUrl` and " +
				"`validateSSL`.",
		},
		"size": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Capacity in GiB. CloudStack refuses a new bucket whose quota does not fit. If you leave " +
				"it out, there is no limit.",
		},
	})
}

func detailProblem(key, value string) string {
	if argument := map[string]string{"accesskey": "access_key", "secretkey": "secret_key"}[key]; argument != "" {
		return "is a credential. Set " + argument + " instead"
	}
	return tf.TextProblem(value, tf.MaxText)
}

func planStore(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() == "" {
		return checkCredentials(d)
	}
	fixed := changedFixedArguments(d)
	if len(fixed) == 0 {
		return nil
	}
	// The buckets would be destroyed first, because they refer to the store.
	if m.Client.Configured() {
		names, err := bucketsIn(ctx, m.Client, d.Id())
		if err != nil {
			return err
		}
		if len(names) > 0 {
			return fmt.Errorf("%s: CloudStack cannot change this, and the object store cannot be replaced while it "+
				"has the buckets %s. Put the old value back", strings.Join(fixed, ", "), tf.Enumerate(names))
		}
	}
	for _, key := range fixed {
		if err := d.ForceNew(key); err != nil {
			return err
		}
	}
	return nil
}

func checkCredentials(d *schema.ResourceDiff) error {
	config := tf.ConfigOf(d)
	provider := tf.Canonical(config.String("storage_provider"), minIO, ceph, cloudian)
	switch {
	case !slices.Contains([]string{minIO, ceph, cloudian}, provider):
		return nil
	case !config.Given("access_key"):
		return fmt.Errorf("access_key is missing, and %s needs it. Set it to the key of an administrator", provider)
	}
	return tf.RequireSecret(d, "secret_key")
}

// changedFixedArguments returns the changed arguments that the server cannot update. Moving the secret key between its
// two forms is no change.
func changedFixedArguments(d *schema.ResourceDiff) []string {
	config, old := tf.ConfigOf(d), tf.Old(d)
	keys, stored := []string{"storage_provider", "access_key", "details"}, tf.Get[string](old, "secret_key")
	switch writeOnly := config.Given("secret_key_wo"); {
	case stored != "" && (!writeOnly || config.String("secret_key_wo") != stored):
		keys = append(keys, "secret_key")
	case stored == "" && writeOnly:
		keys = append(keys, "secret_key_wo_version")
	case stored == "":
		keys = append(keys, "secret_key") // The old value is not known, so it may differ.
	}
	return slices.DeleteFunc(keys, func(key string) bool { return !tf.Changing(d, key) })
}

func createStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	_, err := tf.Create(ctx, d, m, api.Creation[store]{Kind: stores, Request: expandStore(d)})
	if api.Refused(err, 0, "can't find object store provider") {
		return fmt.Errorf("%w. Set storage_provider to %s, %s, %s or the exact name of another plugin of the server",
			err, minIO, ceph, cloudian)
	}
	return err
}

func readStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	s, err := stores.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"access_key": "", "details": ""})
	return tf.Set(d, tf.Merge(flattenStore(s), tf.FlattenSecret(ctx, d, "secret_key", "")))
}

func updateStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges("name", "url", "size") {
		return nil
	}
	p := api.SDK.StoragePool.NewUpdateObjectStoragePoolParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	if d.HasChange("url") { // The server connects to any URL that it is sent.
		p.SetUrl(tf.Get[string](d, "url"))
	}
	request := api.Build(api.SDK.StoragePool.UpdateObjectStoragePool, p)
	if d.HasChange("size") {
		request = request.With(api.Params{"size": strconv.Itoa(tf.Get[int](d, "size"))})
	}
	return m.Client.Exec(ctx, request.Repeatable())
}

func deleteStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.StoragePool.NewDeleteObjectStoragePoolParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.StoragePool.DeleteObjectStoragePool, p))
	if api.Refused(err, 0, "with buckets") {
		if names, _ := bucketsIn(ctx, m.Client, d.Id()); len(names) > 0 {
			return fmt.Errorf("%w. Delete these first: %s", err, tf.Enumerate(names))
		}
	}
	return err
}

// bucketsIn names the buckets of a store, whoever owns them. The server ignores the list's own parameter for that.
func bucketsIn(ctx context.Context, c *api.Client, storeID string) (names []string, err error) {
	rows, err := buckets.List(ctx, c, api.EveryOwner())
	for _, b := range rows {
		if b.StoreID == storeID {
			names = append(names, fmt.Sprintf("%q (%s)", b.Name, b.ID))
		}
	}
	return names, err
}

func expandStore(d *schema.ResourceData) api.Request {
	params := api.Params{
		"name": tf.Get[string](d, "name"), "url": tf.Get[string](d, "url"),
		"provider": tf.Chosen(d, "storage_provider", minIO, ceph, cloudian),
	}
	if size := tf.Get[int](d, "size"); size > 0 {
		params["size"] = strconv.Itoa(size)
	}
	details := api.WithoutEmpty(api.Params{
		"accesskey": tf.Get[string](d, "access_key"), "secretkey": tf.SecretOf(d, "secret_key"),
	}).With(tf.StringMap(d, "details"))
	for i, key := range slices.Sorted(maps.Keys(details)) {
		params[fmt.Sprintf("details[%d].key", i)], params[fmt.Sprintf("details[%d].value", i)] = key, details[key]
	}
	return api.Command("addObjectStoragePool", params)
}

func flattenStore(s *store) tf.Values {
	return tf.Values{
		"id": s.ID, "name": s.Name, "url": s.URL, "storage_provider": s.Provider, "size": int(s.Total / gibibyte),
	}
}

// StoreSource is the cloudstack_object_store data source.
func StoreSource() *schema.Resource {
	return datasource.Source[store]{
		Kind: stores,
		Attributes: tf.Schema{
			"name":             tf.ComputedText("Name of the object store."),
			"storage_provider": tf.ComputedText("Name of the plugin for the service, such as `MinIO`."),
			"url":              tf.ComputedText("URL of the service."),
			"size":             tf.Computed(schema.TypeInt, "Capacity in GiB, or 0 if there is no limit."),
			"allocated_size":   tf.Computed(schema.TypeInt, "Sum of the quotas of the store's buckets, in GiB."),
		},
		Flatten: func(s *store) tf.Values {
			return tf.Merge(flattenStore(s), tf.Values{"allocated_size": int(s.Allocated / gibibyte)})
		},
		Keys: map[string]string{"name": "name", "storage_provider": "provider"},
	}.Singular("Finds an object store, in which you can create buckets. It needs CloudStack 4.19 or later.")
}
