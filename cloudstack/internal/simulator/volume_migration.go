package simulator

import (
	"fmt"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

func (pool *storagePool) String() string {
	return fmt.Sprintf(`StoragePool {"id":%d,"name":%q,"poolType":%q,"uuid":%q}`, pool.Num, pool.name, pool.kind,
		pool.ID)
}

// checkTakes refuses to move a volume with that offering to the pool. No pool here is local.
func (pool *storagePool) checkTakes(v *volume, o *diskOffering) error {
	switch {
	case o.storageType == "local":
		return invalid("You cannot move the volume to shared storage, with the disk offering configured for local " +
			"storage.")
	case !hasAllTags(pool.tags, splitTags(o.tags)):
		return invalid("Migration failed: target pool [%s, tags:[%s]] has no matching tags for volume [%s, uuid:%s, "+
			"tags:%s]", pool.name, strings.Join(pool.tags, ", "), v.name, v.ID, *o.tags)
	}
	return nil
}

func migrateVolume(c *call, p struct {
	Volume *volume      `param:"volumeid,required"`
	Pool   *storagePool `param:"storageid,required"`
}) (reply, error) {
	v := p.Volume
	switch err := c.checkAccess(v.account); {
	case err != nil:
		return reply{}, err
	case v.Removed || v.pool == nil:
		return reply{}, invalid("Volume must be in ready state")
	case v.pool == p.Pool:
		return reply{}, invalid("Volume %s is already on the destination storage pool", v)
	case v.instance != nil && v.instance.state == instanceRunning:
		return reply{}, invalid("Volume needs to be detached from VM")
	}
	if err := p.Pool.checkTakes(v, v.offering); err != nil && c.settingBool(matchPoolTags) {
		return reply{}, err
	}
	v.pool = p.Pool
	return one("volume", c.volumeReply(v)), nil
}

type migrationPoolReply struct {
	poolReply
	Suitable bool `json:"suitableformigration"`
	// HasAnnotations hides the field of the same name, which this reply lacks.
	HasAnnotations *bool `json:"hasannotations,omitempty"`
}

func findStoragePoolsForMigration(c *call, p struct {
	Volume *volume `param:"id,required"`
}) (reply, error) {
	v := p.Volume
	pools := where(c, func(pool *storagePool) bool {
		return v.pool != nil && pool != v.pool && pool.zone == v.zone && pool.hypervisor == v.pool.hypervisor &&
			(v.instance == nil || pool.cluster == nil || pool.cluster == v.pool.cluster)
	})
	return page(c, "storagepool", pools, func(pool *storagePool) migrationPoolReply {
		r := migrationPoolReply{poolReply: c.poolReply(pool)}
		r.Suitable = pool.state == poolUp && changeOfferingParams{Volume: v, Offering: v.offering}.accepts(pool)
		r.JobStatus = new(engine.JobPending)
		return r
	}), nil
}
