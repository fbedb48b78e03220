package simulator

import (
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// A storagePool is the primary storage of a cluster or, if it has none, of its zone.
type storagePool struct {
	record
	name, state         string
	kind, address, path string
	tags                []string
	zone                *zone
	cluster             *cluster
	hypervisor          *hypervisor
	// iops is 0 until a host has reported on the pool.
	bytes, iops int64
}

const poolUp = "Up"

func newPool(name string, z *zone, k *cluster, address, path string) *storagePool {
	pool := &storagePool{
		name: name, state: poolUp, kind: "NetworkFilesystem", address: address, path: path, zone: z, cluster: k,
		bytes: 1 << 40,
	}
	if k != nil {
		pool.hypervisor = k.hypervisor
	}
	return pool
}

func (pool *storagePool) place() placeFields {
	if pool.cluster == nil {
		return pool.zone.place()
	}
	return pool.cluster.place()
}

func (pool *storagePool) scope() string {
	if pool.cluster == nil {
		return "ZONE"
	}
	return "CLUSTER"
}

// serves reports whether the host reaches the pool.
func (pool *storagePool) serves(h *host) bool {
	return pool.cluster == h.cluster || pool.cluster == nil && pool.zone == h.zone() &&
		(pool.hypervisor == h.cluster.hypervisor || pool.hypervisor.name == "Any")
}

func (pool *storagePool) liesIn(p hostPlaceParams) bool {
	if pool.cluster == nil {
		return is(p.Zone, pool.zone) && p.Pod == nil && p.Cluster == nil
	}
	return p.holds(pool.cluster)
}

// poolFor returns a pool that the host reaches and that takes new volumes, or nil.
func (s *Server) poolFor(h *host) *storagePool {
	return first(s, func(pool *storagePool) bool { return pool.state == poolUp && pool.serves(h) })
}

// hasStorage reports whether the instance's volumes are within reach of the host, or can be made there.
func (s *Server) hasStorage(h *host, vm *instance) bool {
	return !slices.ContainsFunc(s.volumesOf(vm), func(v *volume) bool {
		if v.pool == nil {
			return s.poolFor(h) == nil
		}
		return v.pool.state == maintenanceState || v.pool.zone != h.zone()
	})
}

func (s *Server) volumesOn(pool *storagePool) []*volume {
	return where(s, func(v *volume) bool { return v.pool == pool })
}

type poolReply struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	placeFields
	Address          string            `json:"ipaddress"`
	Path             string            `json:"path"`
	Created          string            `json:"created"`
	Type             string            `json:"type"`
	Capacity         int64             `json:"capacitybytes"`
	Total            int64             `json:"disksizetotal"`
	Allocated        int64             `json:"disksizeallocated"`
	Used             int64             `json:"disksizeused"`
	CapacityIOPS     int64             `json:"capacityiops,omitempty"`
	Tags             string            `json:"tags,omitempty"`
	IsTagARule       bool              `json:"istagarule"`
	State            string            `json:"state"`
	Scope            string            `json:"scope"`
	Overprovisioning string            `json:"overprovisionfactor"`
	Hypervisor       string            `json:"hypervisor"`
	Provider         string            `json:"provider"`
	Capabilities     map[string]string `json:"storagecapabilities,omitempty"`
	Managed          bool              `json:"managed"`
	Details          *struct{}         `json:"details,omitempty"`
	HasAnnotations   bool              `json:"hasannotations"`
	pendingJob
}

func (c *call) poolReply(pool *storagePool) poolReply {
	var allocated int64
	for _, v := range c.volumesOn(pool) {
		allocated += v.size
	}
	return poolReply{
		ID: pool.ID, Name: pool.name, placeFields: pool.place(), Address: pool.address, Path: pool.path,
		Created: date(pool.Created), Type: pool.kind, Capacity: pool.bytes, Total: pool.bytes, CapacityIOPS: pool.iops,
		Allocated: allocated, State: pool.state, Scope: pool.scope(), Tags: strings.Join(pool.tags, ","),
		Overprovisioning: factor(c.setting(storageFactor, pool)).decimal(),
		Hypervisor:       pool.hypervisor.name, Provider: "DefaultPrimary",
	}
}

// A pendingJob is the job that an object in its own result names.
type pendingJob struct {
	JobID     string `json:"jobid,omitempty"`
	JobStatus *int   `json:"jobstatus,omitempty"`
}

func (c *call) poolResult(pool *storagePool) reply {
	r := c.poolReply(pool)
	r.pendingJob = pendingJob{c.JobID, new(engine.JobPending)}
	return one("storagepool", r)
}

func listStoragePools(c *call, p struct {
	ID *storagePool
	hostPlaceParams
	Name, Scope *string
	Keyword     string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(pool *storagePool) bool {
		// The pools of a cluster include those of its zone.
		here := pool.liesIn(p.hostPlaceParams) ||
			pool.cluster == nil && p.Cluster != nil && p.Cluster.pod.zone == pool.zone
		return here && nameIs(p.Name, pool.name) && nameIs(p.Scope, pool.scope()) &&
			keyword(pool.name)
	})
	return page(c, "storagepool", rows, func(pool *storagePool) poolReply {
		r := c.poolReply(pool)
		r.Capabilities, r.Details = map[string]string{"VOLUME_SNAPSHOT_QUIESCEVM": "false"}, &struct{}{}
		return r
	}), nil
}

func splitTags(tags *string) []string {
	return strings.FieldsFunc(cleanTags(valueOr(tags, "")), func(r rune) bool { return r == ',' })
}

// hasAllTags reports whether every wanted tag is among the tags.
func hasAllTags(tags, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(tag string) bool { return !slices.Contains(tags, tag) })
}
