package host

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxStoreURL = 2048

var storeProviders = []string{"NFS", "S3", "Swift"}

// SecondaryStorage is the cloudstack_secondary_storage resource.
func SecondaryStorage() *schema.Resource {
	return tf.Resource{
		Description: "A store for templates, ISOs and snapshots. Only root admins may manage it. The provider adds " +
			"NFS and SMB stores. It can import S3 and Swift stores, but not add them.\n\n" +
			"A store is not deleted while it holds templates, ISOs, snapshots or uploaded volumes of tenants. " +
			"From CloudStack 4.21 on, the only store of a zone may hold copies of images that are registered for " +
			"all zones, and that another zone also has. Those copies are deleted with it.",
		Kind: kinds.ImageStore, Needs: []tf.Need{zoneNeed}, ChangeSince: map[string]api.Release{"name": "4.20"},
		Schema: tf.Merge(tf.Secret("url", &schema.Schema{
			ValidateDiagFunc: tf.Check(storeURLProblem),
			Description: "Address of the storage, such as `nfs://192.0.2.6/export/secondary` or " +
				"`cifs://192.0.2.6/share?user=NAME&password=SECRET&domain=DOMAIN`. A new store needs it. The " +
				"address of other storage replaces the store. Other credentials are refused, because CloudStack " +
				"cannot change them.",
		}), tf.Schema{
			"name": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Name of the store. It must be unique in the cloud. If you leave it out, the URL is " +
					"used without its credentials.",
			},
			"storage_provider": tf.ForceNew(tf.OrComputed(tf.Choice("CloudStack's plugin for the storage: `NFS`, `S3` "+
				"or `Swift`. If you leave it out, `NFS` is used, which also serves SMB.", storeProviders...))),
			"zone_id":  placeArgument("zone", "ID of the zone. A new store needs it."),
			"location": tf.ComputedText("Address of the storage without credentials."),
			"force_destroy": forceDestroyArgument("Whether to delete the zone's only store even if it holds data. " +
				"This deletes the templates, ISOs and snapshots on it. If the zone has another store, migrate the " +
				"data there instead."),
		}),
		Create: createStore, Read: readStore, Update: updateStore, Delete: deleteStore,
		Import: tf.Import(kinds.ImageStore), Plan: planStore, PlanDelete: planStoreDelete, Timeout: timeout,
	}.Build()
}

func storeURLProblem(address string) string {
	if problem := storageURLProblem(address, maxStoreURL); problem != "" || withoutCredentials(address) != "" {
		return problem
	}
	return "must be a URL such as nfs://192.0.2.6/export/secondary"
}

func planStore(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	switch provider := tf.Canonical(config.String("storage_provider"), storeProviders...); {
	case d.Id() != "":
		location := tf.StateOf(d).String("location")
		isHere := func(address string) bool { return sameLocation(address, location) }
		return errors.Join(planStorageURL(d, isHere), planLocation(ctx, d, location))
	case provider == "S3" || provider == "Swift":
		return errors.New("storage_provider: an S3 or Swift store needs keys that this resource does not take. " +
			"Add the store in CloudStack, and import it")
	case !config.Given("zone_id"):
		return errors.New("zone_id is needed to add secondary storage")
	}
	return requireURL(config)
}

func createStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	address := tf.SecretOf(d, "url")
	// The server's own default name is the whole URL, with its password.
	name := cmp.Or(tf.Get[string](d, "name"), withoutCredentials(address))
	p := api.SDK.ImageStore.NewAddImageStoreParams(storeProviders[0])
	p.SetName(name)
	p.SetUrl(address)
	p.SetZoneid(tf.Get[string](d, "zone_id"))
	_, err := tf.Create(hidingCredentials(ctx, address), d, m, api.Creation[cloudstack.ImageStore]{
		Kind: stores, Request: api.Build(api.SDK.ImageStore.AddImageStore, p), Name: name,
		Filters: api.Params{"name": name}, Matches: func(store *cloudstack.ImageStore) bool {
			return strings.EqualFold(store.Name, name)
		},
	})
	return err
}

func readStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	store, err := stores.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	// A store that was added elsewhere without a name is named after its whole URL.
	name := store.Name
	if credentialsOf(name) != "" && tf.Get[string](d, "name") != name {
		name = withoutCredentials(name)
	}
	return tf.Set(d, tf.Merge(tf.FlattenSecret(ctx, d, "url", ""), tf.Values{
		"name": name, "storage_provider": tf.AsWritten(d, "storage_provider", store.Providername),
		"zone_id": store.Zoneid, "location": withoutCredentials(store.Url),
	}))
}

func updateStore(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChange("name") {
		return nil
	}
	p := api.SDK.ImageStore.NewUpdateImageStoreParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	return m.Client.Exec(ctx, api.Build(api.SDK.ImageStore.UpdateImageStore, p).Repeatable())
}
