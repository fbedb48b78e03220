package simulator

import (
	"cmp"
	"slices"
)

const matchPoolTags = "match.storage.pool.tags.with.disk.offering"

type changeOfferingParams struct {
	Volume                *volume       `param:"id,required"`
	Offering              *diskOffering `param:"diskofferingid,required"`
	Size                  *int64
	AutoMigrate, ShrinkOK bool
}

func changeOfferingForVolume(c *call, p changeOfferingParams) (reply, error) {
	v, next := p.Volume, p.Offering
	if v.Removed {
		return reply{}, invalid("No such volume")
	}
	size := next.size * gibibyte
	if next.customized {
		size = valueOr(p.Size, 0) * gibibyte
	}
	if v.pool != nil {
		size = c.sizeOnPool(size)
	}
	if err := cmp.Or(c.checkAccess(v.account), p.check(c, size)); err != nil {
		return reply{}, err
	}
	pool, err := p.destination(c)
	if err := cmp.Or(c.checkLimits(v.account, amounts{resourcePrimaryStorage: (size - v.size) / gibibyte}),
		err); err != nil {
		return reply{}, err
	}
	switch {
	case size >= v.size || v.pool == nil:
		v.size = size
	case pool == v.pool:
		return reply{}, internal("Volume change offering operation failed for volume ID: %s "+
			"due to resize volume operation failed", v.ID)
	}
	// After a migration, the server only logs a resize that fails.
	migrated := pool != v.pool
	v.offering, v.pool = next, pool
	if !valueOr(next.CustomizedIOPS, false) {
		v.minIOPS, v.maxIOPS = next.MinIOPS, next.MaxIOPS
	}
	if migrated && c.AtLeast("4.23") { // It migrates once more, and may choose the same pool.
		return reply{}, internal("Volume change offering operation failed for volume: %[1]s migration failed to "+
			"storage pool %[2]s due to Volume %[1]s is already on the destination storage pool", v, pool)
	}
	r := c.volumeReply(v)
	// The result has the fields that a plain user gets, whoever calls.
	r.Hypervisor, r.StorageType, r.volumePlace = "", "", volumePlace{}
	return one("volume", r), nil
}

func (p changeOfferingParams) check(c *call, size int64) error {
	v, current, next := p.Volume, p.Volume.offering, p.Offering
	switch err := checkDiskOffering(next, v.account, v.zone); {
	case current.encrypt != next.encrypt && c.AtLeast("4.20"):
		return invalid("Cannot change the encryption type of a volume, please check the selected offering")
	case err != nil:
		return err
	case next.customized && p.Size == nil:
		return invalid("The new disk offering requires that a size be specified.")
	case current.strictSize && size != v.size:
		return invalid("Resize volume for %s is not allowed since disk offering's size is fixed", v.name)
	case current == next && !next.customized:
		return invalid("Volume %s is already having disk offering %s", v, next.ID)
	case current.strictSize != next.strictSize:
		return invalid("Disk offering size strictness does not match with new disk offering.")
	case c.settingBool(matchPoolTags) && !hasAllTags(splitTags(next.tags), splitTags(current.tags)):
		return invalid("Selected disk offering %s does not have tags as in existing disk offering of volume %s",
			current.ID, v.ID)
	case size < v.size && !p.ShrinkOK:
		return invalid("Going from existing size of %d to size of %d would shrink the volume."+
			"Need to sign off by supplying the shrinkok parameter with value of true.", v.size, size)
	}
	return nil
}

// destination returns the pool that will hold the volume. It is nil for a volume that has no storage yet.
func (p changeOfferingParams) destination(c *call) (*storagePool, error) {
	v := p.Volume
	if v.pool == nil || p.accepts(v.pool) {
		return v.pool, nil
	}
	if !p.AutoMigrate {
		return nil, invalid("Failed to change offering for volume %s since automigrate is set to false "+
			"but volume needs to migrated", v.ID)
	}
	// An attached volume has to stay within reach of its instance.
	pool := first(c, func(pool *storagePool) bool {
		return p.accepts(pool) && pool.state == poolUp && pool.zone == v.zone &&
			(v.instance == nil || pool.cluster == nil || pool.cluster == v.pool.cluster)
	})
	if pool == nil {
		return nil, internal("Volume change offering operation failed for volume: %s "+
			"as no suitable pool(s) with enough space found for volume migration.", v)
	}
	if pool.checkTakes(v, p.Offering) != nil {
		return nil, internal("Change offering for the volume failed.")
	}
	return pool, nil
}

// accepts reports whether the server finds a pool suitable. For a detached volume, one of the tags is enough, and the
// storage type does not count.
func (p changeOfferingParams) accepts(pool *storagePool) bool {
	if p.Volume.instance != nil {
		return pool.checkTakes(p.Volume, p.Offering) == nil
	}
	wanted := splitTags(p.Offering.tags)
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(tag string) bool {
		return slices.Contains(pool.tags, tag)
	})
}
