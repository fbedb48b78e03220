package simulator

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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
	CapacityIOPS     int64             `json:"capacityiops"`
	Tags             string            `json:"tags,omitempty"`
	IsTagARule       bool              `json:"istagarule"`
	State            string            `json:"state"`
	Scope            string            `json:"scope"`
	Overprovisioning string            `json:"overprovisionfactor"`
	Hypervisor       string            `json:"hypervisor"`
	Provider         string            `json:"provider"`
	Capabilities     map[string]string `json:"storagecapabilities"`
	Managed          bool              `json:"managed"`
	Details          struct{}          `json:"details"`
	HasAnnotations   bool              `json:"hasannotations"`
}

func (c *call) poolReply(pool *storagePool) poolReply {
	return poolReply{
		ID: pool.ID, Name: pool.name, placeFields: pool.cluster.place(), Address: pool.cluster.pod.zone.dns,
		Path: fmt.Sprintf("/export/primary%d", pool.Num-1), Created: date(pool.Created), Type: "NetworkFilesystem",
		Capacity: pool.bytes, Total: pool.bytes, CapacityIOPS: 1_000_000,
		Allocated: c.storageShare(hostPlaceParams{Cluster: pool.cluster}).used,
		State:     "Up", Scope: "CLUSTER", Overprovisioning: strconv.FormatFloat(storageOverprovisioning, 'f', 1, 64),
		Tags:       strings.Join(pool.tags, ","),
		Hypervisor: pool.cluster.hypervisor.name, Provider: "DefaultPrimary",
		Capabilities: map[string]string{"VOLUME_SNAPSHOT_QUIESCEVM": "false"},
	}
}

func listStoragePools(c *call, p struct {
	ID *storagePool
	hostPlaceParams
	Name    *string
	Keyword string
}) (reply, error) {
	keyword := like(p.Keyword)
	rows := narrow(c, p.ID, func(pool *storagePool) bool {
		return p.holds(pool.cluster) && nameIs(p.Name, pool.name) && keyword(pool.name)
	})
	return page(c, "storagepool", rows, c.poolReply), nil
}

func updateStoragePool(c *call, p struct {
	Pool *storagePool `param:"id,required"`
	Tags *string
}) (reply, error) {
	if p.Tags != nil {
		p.Pool.tags = splitTags(p.Tags)
	}
	return one("storagepool", c.poolReply(p.Pool)), nil
}

func splitTags(tags *string) []string {
	return strings.FieldsFunc(cleanTags(valueOr(tags, "")), func(r rune) bool { return r == ',' })
}

// hasAllTags reports whether every wanted tag is among the tags.
func hasAllTags(tags, wanted []string) bool {
	return !slices.ContainsFunc(wanted, func(tag string) bool { return !slices.Contains(tags, tag) })
}
