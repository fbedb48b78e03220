package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	clusterScope = "CLUSTER"
	zoneScope    = "ZONE"
)

var (
	poolScopes = []string{clusterScope, zoneScope, "HOST"}
	poolStates = []string{up, disabled, maintenance}
)

// Pool is the cloudstack_storage_pool resource.
func Pool() *schema.Resource {
	return tf.Resource{
		Description: "A pool of primary storage, which holds the volumes of instances. Only root admins may manage " +
			"it. A new pool waits until a host of its cluster or zone is up.\n\n" +
			"A pool is not deleted while it holds volumes of tenants or of their virtual routers. A delete destroys " +
			"the system VMs on the pool, which CloudStack creates again on another pool.",
		Kind: kinds.StoragePool, Needs: []tf.Need{zoneNeed, podNeed, clusterNeed},
		ChangeSince: map[string]api.Release{"scope": "4.19.1"},
		Schema: tf.Merge(poolSchema(), tf.Secret("url", &schema.Schema{
			ValidateDiagFunc: tf.Check(func(address string) string { return storageURLProblem(address, tf.MaxText) }),
			Description: "Address of the storage, such as `nfs://192.0.2.6/export/primary` or " +
				"`rbd://user:key@192.0.2.7/pool`. A new pool needs it. The address of other storage " +
				"replaces the pool. Other credentials are refused, because CloudStack cannot change them.",
		}), tf.Schema{"force_destroy": forceDestroyArgument("Whether to delete the pool even if it holds data. " +
			"This erases every volume on it, and expunges the instances and routers whose root disk is there.")}),
		Create: createPool, Read: readPool, Update: updatePool, Delete: deletePool,
		Import: tf.Import(kinds.StoragePool), Plan: planPool, PlanDelete: planPoolDelete, Timeout: timeout,
		List: tf.Listing{
			Keep: []tf.RowTest{tf.Unless("scope", "HOST")}, Note: "The local storage of hosts is left out.",
		},
	}.Build()
}

func poolSchema() tf.Schema {
	hypervisor := tf.ForceNew(tf.OrComputed(tf.Choice("Hypervisor that uses the pool. It is needed only for a "+
		"zone-wide pool in a zone with several hypervisors.", slices.Concat(hypervisors, []string{"Any"})...)))
	// The server has no hypervisor on record for many pools of a cluster. Naming it later is no change.
	hypervisor.DiffSuppressFunc = func(_, old, planned string, d *schema.ResourceData) bool {
		return d.Id() != "" && old == "" || strings.EqualFold(old, planned)
	}
	return tf.Schema{
		"name": tf.RequiredText("Name of the pool."),
		"scope": tf.OrComputed(tf.Choice("Who can use the pool: `CLUSTER`, `ZONE` or `HOST`. If you leave it out, a "+
			"pool with `cluster_id` serves that cluster, and any other new pool serves its zone. In an enabled zone, "+
			"it changes in place between `CLUSTER` and `ZONE`, and the pool takes no new volumes meanwhile. Any other "+
			"change replaces the pool.", poolScopes...)),
		"cluster_id": inPlace(placeArgument("cluster", "ID of the cluster that the pool serves. A change from one "+
			"cluster to another replaces the pool. To keep it, apply `scope = \"ZONE\"` in between.")),
		"pod_id":     inPlace(placeArgument("pod", "ID of the pod. The cluster decides it.")),
		"zone_id":    placeArgument("zone", "ID of the zone. It is needed only without `cluster_id`."),
		"hypervisor": hypervisor,
		"storage_provider": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Name of CloudStack's plugin for the storage, such as `Linstor`. If you leave it out, " +
				"`DefaultPrimary` is used.",
		},
		"tags": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: func(_, old, planned string, d *schema.ResourceData) bool {
				config := tf.ConfigOf(d)
				return d.Id() != "" && config.Known("tags") && (!config.Has("tags") || tf.SameList(old, planned))
			},
			Description: "Tags by which offerings choose the pool, joined by commas. Write `\"\"` to remove all of " +
				"them. If you leave this out, the pool keeps the tags that it has.",
		},
		"state": tf.OrComputed(tf.Choice("State of the pool: `Up`, `Disabled` to take no new volumes, or "+
			"`Maintenance`. The instances that use the pool must be stopped before a maintenance. If you leave this "+
			"out, a new pool is `Up` and an existing one keeps its state.", poolStates...)),
		"type":       tf.ComputedText("Type of the storage, such as `NetworkFilesystem` or `RBD`."),
		"ip_address": tf.ComputedText("Address of the storage server."),
		"path":       tf.ComputedText("Path of the storage on that server."),
	}
}

// PoolSource is the cloudstack_storage_pool data source.
func PoolSource() *schema.Resource {
	return datasource.Source[cloudstack.StoragePool]{
		Kind: pools,
		Attributes: tf.Merge(poolSchema(), tf.Schema{
			"scope":        tf.ComputedText("Who can use the pool: `CLUSTER`, `ZONE` or `HOST`."),
			"pod_id":       placeArgument("pod", "ID of the pod. It is empty for a zone-wide pool."),
			"cluster_id":   placeArgument("cluster", "ID of the cluster. It is empty for a zone-wide pool."),
			"zone_id":      placeArgument("zone", "ID of the zone."),
			"zone_name":    tf.ComputedText("Name of the zone."),
			"cluster_name": tf.ComputedText("Name of the cluster. It is empty for a zone-wide pool."),
			"hypervisor":   tf.ComputedText("Hypervisor that uses the pool."),
			"storage_provider": tf.ComputedText(
				"Name of CloudStack's plugin for the storage, such as `DefaultPrimary`."),
			"tags":      tf.ComputedText("Tags by which offerings choose the pool, joined by commas."),
			"state":     tf.ComputedText("State of the pool, such as `Up`, `Disabled` or `Maintenance`."),
			"size":      tf.Computed(schema.TypeInt, "Size of the pool in GiB."),
			"allocated": tf.Computed(schema.TypeInt, "Sum of the sizes of its volumes in GiB."),
			"used":      tf.Computed(schema.TypeInt, "Space that is in use in GiB."),
		}),
		Keys: map[string]string{
			"name": "name", "zone_id": "zoneid", "cluster_id": "clusterid", "scope": "", "zone_name": "",
			"cluster_name": "",
		},
		Flatten: func(pool *cloudstack.StoragePool) tf.Values {
			return tf.Merge(flattenPool(pool), tf.Values{
				"id": pool.Id, "zone_name": pool.Zonename, "cluster_name": pool.Clustername,
				"size": pool.Disksizetotal >> 30, "allocated": pool.Disksizeallocated >> 30,
				"used": pool.Disksizeused >> 30,
			})
		},
	}.Singular("Finds one pool of primary storage. Only root admins may use it.")
}

func planPool(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config, state := tf.ConfigOf(d), tf.StateOf(d)
	if d.Id() == "" {
		return errors.Join(requireURL(config), checkNewPool(config), planPlacement(ctx, d, m))
	}
	if tf.Changing(d, "state") && tf.Chosen(d, "state", poolStates...) == maintenance && m.Client.Configured() {
		if err := refuseRunning(ctx, m.Client, d.Id()); err != nil && !api.Refused(err, 0) {
			tf.Warn(ctx, "The pool cannot enter maintenance yet",
				"Unless this changes first, the apply fails: %s.", err)
		}
	}
	// The server rewrites the address and the path of other types of storage.
	location := ""
	if state.String("type") == "NetworkFilesystem" {
		location = "nfs://" + state.String("ip_address") + state.String("path")
	}
	isHere := func(address string) bool {
		_, server, path := splitLocation(address)
		server, _, _ = strings.Cut(server, ":")
		return server != "" && strings.EqualFold(server, state.String("ip_address")) &&
			path == strings.Trim(state.String("path"), "/")
	}
	return errors.Join(planStorageURL(d, isHere), planLocation(ctx, d, location), planPoolScope(d))
}

func checkNewPool(config tf.Config) error {
	switch scope := tf.Canonical(config.String("scope"), poolScopes...); {
	case scope == zoneScope && (config.Given("cluster_id") || config.Given("pod_id")):
		return errors.New("a pool with the scope ZONE belongs to no cluster and no pod. Remove cluster_id and pod_id")
	case config.Given("cluster_id"):
		return nil
	case scope != "" && scope != zoneScope, config.Given("pod_id"):
		return errors.New("cluster_id is needed for a pool that does not serve a whole zone")
	case !config.Given("zone_id"):
		return errors.New("a pool needs cluster_id to serve one cluster, or zone_id to serve a whole zone")
	}
	return nil
}

func createPool(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	place, err := expandPlacement(tf.ConfigOf(d)).complete(ctx, m.Client)
	if err != nil {
		return err
	}
	if place.hypervisor, err = awaitHost(ctx, m, place); err != nil {
		return err
	}
	address, provider := tf.SecretOf(d, "url"), tf.Get[string](d, "storage_provider")
	p := api.SDK.Pool.NewCreateStoragePoolParams(tf.Get[string](d, "name"), address, place.zoneID)
	p.SetHypervisor(place.hypervisor)
	if place.clusterID == "" {
		p.SetScope(zoneScope)
	} else {
		p.SetClusterid(place.clusterID)
		p.SetPodid(place.podID)
		tf.SetGiven(p.SetScope, tf.Chosen(d, "scope", poolScopes...))
	}
	tf.SetGiven(p.SetProvider, provider)
	tf.SetGiven(p.SetTags, expandPoolTags(d))
	pool, err := tf.Create(hidingCredentials(ctx, address), d, m, api.Creation[cloudstack.StoragePool]{
		Kind: pools, Request: api.Build(api.SDK.Pool.CreateStoragePool, p),
	})
	switch {
	case api.Refused(err, 0, "already in use by another pod"):
		return fmt.Errorf("%w. If that pool is the one to manage here, import it by its name or ID", err)
	case err != nil:
		return err
	case provider != "" && !strings.EqualFold(provider, pool.Provider):
		return fmt.Errorf("storage_provider: CloudStack has no plugin named %q and used %s instead. Correct the "+
			"name, with its exact letter case, and apply again to replace the pool", provider, pool.Provider)
	}
	return changePoolState(ctx, m.Client, d.Id(), cmp.Or(tf.Chosen(d, "state", poolStates...), up))
}

func expandPoolTags(d tf.Getter) string { return tf.SortList(tf.Get[string](d, "tags")) }

func readPool(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	pool, err := pools.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	values := tf.Merge(flattenPool(pool), tf.FlattenSecret(ctx, d, "url", ""))
	for _, name := range []string{"scope", "hypervisor", "storage_provider", "state"} {
		values[name] = tf.AsWritten(d, name, fmt.Sprint(values[name]))
	}
	if tf.SameList(pool.Tags, tf.Get[string](d, "tags")) {
		delete(values, "tags")
	}
	// Older servers report a hypervisor for zone-wide pools only.
	if pool.Hypervisor == "" {
		delete(values, "hypervisor")
	}
	return tf.Set(d, values)
}

func flattenPool(pool *cloudstack.StoragePool) tf.Values {
	return tf.Values{
		"name": pool.Name, "scope": pool.Scope, "cluster_id": pool.Clusterid, "pod_id": pool.Podid,
		"zone_id": pool.Zoneid, "hypervisor": pool.Hypervisor, "storage_provider": pool.Provider, "tags": pool.Tags,
		"state": pool.State, "type": pool.Type, "ip_address": pool.Ipaddress, "path": pool.Path,
	}
}

func updatePool(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := api.Params{}
	if d.HasChange("name") {
		params["name"] = tf.Get[string](d, "name")
	}
	if d.HasChange("tags") {
		params["tags"] = expandPoolTags(d)
	}
	if len(params) > 0 {
		if err := m.Client.Exec(ctx, byID("updateStoragePool", d.Id()).With(params).Repeatable()); err != nil {
			return err
		}
	}
	if d.HasChange("scope") {
		if err := changePoolScope(ctx, d, m.Client); err != nil {
			return err
		}
	}
	if !d.HasChange("state") {
		return nil
	}
	return changePoolState(ctx, m.Client, d.Id(), tf.Chosen(d, "state", poolStates...))
}
