package simulator

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

var poolFamily = family{commands: []command{
	syncCommand("listStoragePools", rootAdmin, listStoragePools),
	syncCommand("createStoragePool", rootAdmin, createStoragePool),
	syncCommand("updateStoragePool", rootAdmin, updateStoragePool),
	syncCommand("deleteStoragePool", rootAdmin, deleteStoragePool),
	jobCommand("changeStoragePoolScope", rootAdmin, changeStoragePoolScope).addedIn("4.19.1"),
	jobCommand("enableStorageMaintenance", rootAdmin, enableStorageMaintenance).
		answersAs("prepareprimarystorageformaintenanceresponse"),
	jobCommand("cancelStorageMaintenance", rootAdmin, cancelStorageMaintenance).
		answersAs("cancelprimarystoragemaintenanceresponse"),
}}

var poolTypes = map[string]string{"nfs": "NetworkFilesystem", "rbd": "RBD", "sharedmountpoint": "SharedMountPoint"}

type poolParam struct {
	Pool *storagePool `param:"id,required"`
}

func createStoragePool(c *call, p struct {
	Name, URL         string   `param:",required"`
	Zone              *zone    `param:"zoneid,required"`
	Pod               *pod     `param:"podid"`
	Cluster           *cluster `param:"clusterid"`
	Scope, Hypervisor string
	Tags              *string
}) (reply, error) {
	zoneWide, kind := sameName(p.Scope, "ZONE"), c.findHypervisor(p.Hypervisor)
	address, err := url.Parse(p.URL)
	switch {
	case !zoneWide && p.Cluster == nil:
		return reply{}, invalid("cluster id can't be null, if scope is cluster")
	case zoneWide && kind == nil:
		return reply{}, invalid("Missing parameter hypervisor. Hypervisor type is required to create zone wide " +
			"primary storage.")
	case !zoneWide && p.Pod == nil:
		return reply{}, cannotAddStore("Cluster id requires pod id")
	case err != nil || poolTypes[address.Scheme] == "":
		return reply{}, cannotAddStore("%s is not a valid uri", p.URL)
	}
	pool := newPool(p.Name, p.Zone, p.Cluster, address.Hostname(), address.Path)
	pool.kind, pool.tags = poolTypes[address.Scheme], splitTags(p.Tags)
	if zoneWide {
		pool.cluster, pool.hypervisor = nil, kind
	}
	taken := first(c, func(other *storagePool) bool { return other.address == pool.address && other.path == pool.path })
	switch connected := first(c, pool.serves) != nil; {
	case taken != nil:
		return reply{}, cannotAddStore("Storage pool %s already in use by another pod (id=%d)",
			pool.path, taken.zone.Num)
	case !connected && !zoneWide:
		return reply{}, cannotAddStore("No host up to associate a storage pool with in cluster: %s",
			p.Cluster.name)
	}
	return one("storagepool", c.poolReply(insert(c, pool))), nil
}

func cannotAddStore(format string, args ...any) error {
	return failure(codeInternal, "Failed to add data store: "+format, args...)
}

func updateStoragePool(c *call, p struct {
	poolParam
	Name    string
	Tags    *string
	Enabled *bool
}) (reply, error) {
	pool := p.Pool
	if pool.name = cmp.Or(strings.TrimSpace(p.Name), pool.name); p.Tags != nil {
		pool.tags = splitTags(p.Tags)
	}
	switch {
	case p.Enabled == nil:
	case *p.Enabled && pool.state == allocationDisabled:
		pool.state = poolUp
	case *p.Enabled:
		return reply{}, invalid("Primary storage %s cannot be enabled. Storage pool state : %s", pool.name, pool.state)
	case pool.state == poolUp:
		pool.state = allocationDisabled
	default:
		return reply{}, invalid("Primary storage %s cannot be disabled. Storage pool state : %s", pool.name, pool.state)
	}
	return one("storagepool", c.poolReply(pool)), nil
}

func changeStoragePoolScope(c *call, p struct {
	poolParam
	Scope   string   `param:",required"`
	Cluster *cluster `param:"clusterid"`
}) (reply, error) {
	pool, toZone := p.Pool, sameName(p.Scope, "ZONE")
	elsewhere := func(v *volume) bool {
		return v.instance != nil && v.instance.host != nil && v.instance.host.cluster != p.Cluster
	}
	switch {
	case !toZone && !sameName(p.Scope, "CLUSTER"):
		return reply{}, invalid("Invalid scope %sfor Primary storage", p.Scope)
	case toZone == (pool.cluster == nil):
		return reply{}, invalid("New scope must be different than the current scope")
	case pool.state != allocationDisabled:
		return reply{}, invalid("Scope of the Primary storage with id %s cannot be changed, as it is not in the "+
			"Disabled state", pool.ID)
	case pool.zone.allocationState == allocationDisabled:
		return reply{}, internal("Cannot perform this operation, Zone is currently disabled: %d", pool.zone.Num)
	case toZone:
		pool.cluster, pool.hypervisor = nil, pool.cluster.hypervisor
	case p.Cluster == nil:
		return reply{}, invalid("Cluster ID not provided")
	case slices.ContainsFunc(c.volumesOn(pool), elsewhere):
		return reply{}, internal("Cannot change scope of the storage pool [%s] to cluster [%s] as there are VMs with "+
			"volumes in this pool that are running on other clusters.", pool.name, p.Cluster.name)
	default:
		pool.cluster = p.Cluster
	}
	return success, nil
}

// enableStorageMaintenance stops every instance that has a volume on the pool.
func enableStorageMaintenance(c *call, p poolParam) (reply, error) {
	if p.Pool.state != poolUp {
		return reply{}, invalid("Primary storage %s is not ready for migration, as the status is:%s", p.Pool.name,
			p.Pool.state)
	}
	p.Pool.state = maintenanceState
	for _, v := range c.volumesOn(p.Pool) {
		if v.instance != nil {
			c.stopInstance(v.instance)
		}
	}
	return c.poolResult(p.Pool), nil
}

func cancelStorageMaintenance(c *call, p poolParam) (reply, error) {
	if p.Pool.state == poolUp {
		return reply{}, internal("Resource [StoragePool:%d] is unreachable: Primary storage %s is not ready to "+
			"complete migration, as the status is:Up", p.Pool.Num, p.Pool.name)
	}
	p.Pool.state = poolUp
	return c.poolResult(p.Pool), nil
}

func deleteStoragePool(c *call, p poolParam) (reply, error) {
	switch pool := p.Pool; {
	case pool.Removed:
		return reply{}, invalid("Unable to find pool by id %d", pool.Num)
	case pool.state != maintenanceState:
		return reply{}, invalid("Unable to delete storage due to it is not in Maintenance state, pool: %s", pool.name)
	case c.volumesOn(pool) != nil, first(c, func(vm *systemVM) bool { return vm.pool == pool }) != nil:
		return reply{}, internal("Cannot delete pool %s as there are non-destroyed volumes associated to this pool.",
			pool.name)
	}
	erase(c, p.Pool) // The server forgets the pool's ID.
	return success, nil
}
