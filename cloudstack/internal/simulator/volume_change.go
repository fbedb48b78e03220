package simulator

import (
	"cmp"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var volumeFamily = family{
	commands: []command{
		asyncCommand("createVolume", anyone, createVolume).javaClass("user.volume.CreateVolumeCmd"),
		jobCommand("attachVolume", anyone, attachVolume).javaClass("user.volume.AttachVolumeCmd"),
		jobCommand("detachVolume", anyone, detachVolume).javaClass("user.volume.DetachVolumeCmd"),
		asyncCommand("resizeVolume", anyone, resizeVolume).javaClass("user.volume.ResizeVolumeCmd"),
		jobCommand("changeOfferingForVolume", anyone, changeOfferingForVolume).
			javaClass("user.volume.ChangeOfferingForVolumeCmd"),
		jobCommand("migrateVolume", anyone, migrateVolume).javaClass("user.volume.MigrateVolumeCmd"),
		syncCommand("findStoragePoolsForMigration", rootAdmin, findStoragePoolsForMigration),
		jobCommand("updateVolume", rootAdmin, updateVolume).javaClass("user.volume.UpdateVolumeCmd"),
		jobCommand("destroyVolume", anyone, destroyVolume).javaClass("user.volume.DestroyVolumeCmd"),
		syncCommand("deleteVolume", anyone, deleteVolume),
		syncCommand("listVolumes", anyone, listVolumes),
	},
	settings: []setting{{name: matchPoolTags, value: "true"}},
	usage: func(s *Server, a *account, total *amounts) {
		for _, v := range ownedRows[*volume](s, a) {
			if v.state != volumeDestroyed && !v.hidden {
				total[resourceVolume]++
				total[resourcePrimaryStorage] += v.size / gibibyte
			}
		}
	},
	owned:    ownedAs[*volume]("volumes"),
	cleanUp:  removeOwned[*volume],
	taggable: []tagKind{taggable[*volume]("Volume")},
}

// maxDataVolumes is how many an instance of the simulator hypervisor takes. Device 0 is the root and 3 the CD drive.
const (
	maxDataVolumes = 6
	cdDevice       = 3
)

func (c *call) checkVolume(v *volume) error {
	return c.checkOwned(v, "Unable to find volume with ID: %d")
}

func checkDiskOffering(o *diskOffering, a *account, z *zone) error {
	switch {
	case o.Removed || o.computeOnly:
		return invalid("Please specify a valid disk offering.")
	case a.rank() != rootAdmin && (!o.offeredTo(a.domain) || !o.offeredIn(z)):
		return denied("Access denied to %s for disk offering %s in zone %s", a, o.name, z.name)
	}
	return nil
}

func createVolume(c *call, p struct {
	ownerParams
	Name                   string
	Zone                   *zone         `param:"zoneid"`
	Offering               *diskOffering `param:"diskofferingid"`
	Snapshot               *snapshot     `param:"snapshotid"`
	Size, MinIOPS, MaxIOPS *int64
}) (work, error) {
	holder, err := c.resolveOwner(p.ownerParams)
	switch {
	case err != nil:
		return work{}, err
	case p.Snapshot != nil:
		return c.restoreSnapshot(p.Snapshot, &volume{
			owner: holder, name: cmp.Or(p.Name, newUUID()), state: volumeAllocated, zone: p.Zone, offering: p.Offering,
		}, p.Size)
	case p.Offering == nil:
		return work{}, invalid("At least one of disk Offering ID or snapshot ID must be passed whilst creating volume")
	case p.Zone == nil || p.Zone.Removed:
		return work{}, invalid("Unable to find zone by id")
	}
	size, err := c.dataVolumeSize(p.Offering, p.Size)
	if err := cmp.Or(checkDiskOffering(p.Offering, holder.account, p.Zone), err,
		c.checkLimits(holder.account, volumeAmounts(size))); err != nil {
		return work{}, err
	}
	if !valueOr(p.Offering.CustomizedIOPS, false) {
		p.MinIOPS, p.MaxIOPS = p.Offering.MinIOPS, p.Offering.MaxIOPS
	}
	v := insert(c, &volume{
		owner: holder, name: cmp.Or(p.Name, newUUID()), state: volumeAllocated, zone: p.Zone, offering: p.Offering,
		size:    size,
		minIOPS: p.MinIOPS, maxIOPS: p.MaxIOPS,
	})
	return work{ID: v.ID, InstanceType: "Volume", Run: func() (reply, error) { return c.volumeResult(v), nil }}, nil
}

// freeDevice returns the device ID for one more volume of the instance: the wanted one, or else the lowest that is
// free.
func (s *Server) freeDevice(vm *instance, wanted *int64) (int64, error) {
	taken := map[int64]*volume{}
	for _, v := range s.volumesOf(vm) {
		taken[v.deviceID] = v
	}
	switch {
	case len(taken) > maxDataVolumes:
		return 0, invalid("The specified VM already has the maximum number of data disks (%d) attached. Please "+
			"specify another VM.", maxDataVolumes)
	case wanted == nil:
		id := int64(1)
		for taken[id] != nil || id == cdDevice {
			id++
		}
		return id, nil
	case *wanted == 0 && vm.state != instanceStopped:
		return 0, invalid("Root volume detach can happen only when vm is in states: Stopped or Destroyed")
	case *wanted == 0:
		return 0, invalid("Vm already has root volume attached to it")
	case *wanted < 0 || *wanted > maxDataVolumes+1 || *wanted == cdDevice:
		return 0, internal("deviceId should be 0,1,2,4-%d", maxDataVolumes+1)
	case taken[*wanted] != nil:
		return 0, internal("deviceId %d is used by vol %s on vm %s", *wanted, taken[*wanted], vm)
	}
	return *wanted, nil
}

func attachVolume(c *call, p struct {
	Volume   *volume   `param:"id,required"`
	Instance *instance `param:"virtualmachineid,required"`
	DeviceID *int64
}) (reply, error) {
	v, vm := p.Volume, p.Instance
	switch {
	case v.Removed || v.state == volumeDestroyed:
		return reply{}, invalid("Please specify a volume that is not destroyed.")
	case v.instance != nil:
		return reply{}, invalid("Please specify a volume that is not attached to any VM.")
	case vm.Removed:
		return reply{}, invalid("Please specify a valid User VM.")
	case vm.state != instanceRunning && vm.state != instanceStopped:
		return reply{}, invalid("Please specify a VM that is either running or stopped.")
	case vm.zone != v.zone:
		return reply{}, invalid("Please specify a VM that is in the same zone as the volume.")
	case vm.owner != v.owner:
		return reply{}, denied("Entity %s and entity %s belong to different accounts", vm, v)
	case len(c.snapshotsOf(vm)) > 0:
		return reply{}, invalid("Unable to attach volume to Instance %s/%s, please specify an Instance that does not "+
			"have Instance Snapshots", vm.instanceName(), vm.ID)
	}
	device, err := c.freeDevice(vm, p.DeviceID)
	if err := cmp.Or(c.checkAccess(v.account), err); err != nil {
		return reply{}, err
	}
	v.instance, v.deviceID, v.attached = vm, device, c.Now()
	if root := c.rootVolume(vm); root != nil && root.pool != nil {
		c.provision(v, root.pool)
	}
	return c.volumeResult(v), nil
}

func detachVolume(c *call, p struct {
	Volume   *volume   `param:"id"`
	Instance *instance `param:"virtualmachineid"`
	DeviceID *int64
}) (reply, error) {
	v := p.Volume
	if v == nil && p.Instance != nil && p.DeviceID != nil {
		return reply{}, internal(`Cannot invoke "java.lang.Long.longValue()" because "volumeId" is null`)
	}
	if v == nil || p.Instance != nil || p.DeviceID != nil {
		return reply{}, invalid("Please provide either a volume id, or a tuple(device id, instance id)")
	}
	switch err := c.checkVolume(v); {
	case err != nil:
		return reply{}, err
	case v.instance == nil:
		return reply{}, invalid("The specified volume is not attached to a VM.")
	case v.isRoot():
		return reply{}, invalid("Root volume detach is not supported for hypervisor type %s", v.instance.hypervisor())
	case len(c.snapshotsOf(v.instance)) > 0:
		return reply{}, invalid("Unable to detach volume, please specify an Instance that does not have Instance " +
			"Snapshots")
	}
	v.detach()
	return c.volumeResult(v), nil
}

type resizeParams struct {
	Volume                 *volume       `param:"id,required"`
	Offering               *diskOffering `param:"diskofferingid"`
	Size, MinIOPS, MaxIOPS *int64
	ShrinkOK               bool
}

func resizeVolume(c *call, p resizeParams) (work, error) {
	if p.Volume.Removed {
		return work{}, invalid("Unable to find volume by id=%d", p.Volume.Num)
	}
	return work{InstanceType: "Volume", InstanceID: p.Volume.ID, Run: func() (reply, error) {
		// The command gives rejected values and limits codes of its own.
		switch err := c.resize(p); {
		case err == nil:
			return c.volumeResult(p.Volume), nil
		case engine.AsError(err).Code == codeInvalid:
			return reply{}, failure(engine.CodeForbiddenCommand, "%v", err)
		case engine.AsError(err).Code == codeLimitExceeded:
			return reply{}, failure(codeLimitExceeded, "%v", err)
		default:
			return reply{}, err
		}
	}}, nil
}

func (c *call) resize(p resizeParams) error {
	v := p.Volume
	if err := c.checkVolume(v); err != nil {
		return err
	}
	if v.state == volumeDestroyed {
		return invalid("Volume should be in ready or allocated state before attempting a resize. Volume %s is in "+
			"state %s.", v.ID, v.state)
	}
	if v.instance != nil && len(c.snapshotsOf(v.instance)) > 0 {
		return invalid("The volume is attached to a VM with memory&disk VM snapshots; therefore, it cannot be resized.")
	}
	size, err := c.resizedBytes(p)
	if v.pool != nil {
		size = c.sizeOnPool(size)
	}
	offering := cmp.Or(p.Offering, v.offering)
	customIOPS := valueOr(offering.CustomizedIOPS, false)
	switch {
	case err != nil:
		return err
	case p.Offering == nil && !customIOPS && !v.isRoot() && cmp.Or(p.MinIOPS, p.MaxIOPS) != nil:
		return invalid("The current disk offering does not support customization of the 'Min IOPS' parameter.")
	case size > c.settingInt("storage.max.volume.size")*gibibyte:
		return invalid("Requested volume size is %d, but the maximum size allowed is %d GB.", size,
			c.settingInt("storage.max.volume.size"))
	case size < v.size && !p.ShrinkOK:
		return invalid("Going from existing size of %d to size of %d would shrink the volume."+
			"Need to sign off by supplying the shrinkok parameter with value of true.", v.size, size)
	case size < v.size && v.state == volumeReady:
		return internal("Failed to resize volume operation of volume UUID: [%s] due to - Failed to resize", v.ID)
	}
	if err := c.checkLimits(v.account, amounts{resourcePrimaryStorage: (size - v.size) / gibibyte}); err != nil {
		return err
	}
	v.size, v.offering = size, offering
	if p.Offering != nil && !customIOPS {
		v.minIOPS, v.maxIOPS = offering.MinIOPS, offering.MaxIOPS
	} else {
		v.minIOPS, v.maxIOPS = cmp.Or(p.MinIOPS, v.minIOPS), cmp.Or(p.MaxIOPS, v.maxIOPS)
	}
	return nil
}

// resizedBytes returns the size that a resize leads to.
func (c *call) resizedBytes(p resizeParams) (int64, error) {
	v, current, next := p.Volume, p.Volume.offering, p.Offering
	if next == nil {
		switch {
		case p.Size == nil:
			return v.size, nil
		case current.strictSize:
			return 0, invalid("Resize of volume %s is not allowed, since disk size is strictly fixed as per the "+
				"disk offering", v.ID)
		case v.isRoot() && current.computeOnly && current.size > 0:
			return 0, invalid("Failed to resize Root volume. The service offering of this Volume has been configured " +
				"with a root disk size; on such case a Root Volume can only be resized when changing to another " +
				"Service Offering with a Root disk size. For more details please check out the Official Resizing " +
				"Volumes documentation.")
		case current.customized:
			return c.dataVolumeSize(current, p.Size)
		}
		return *p.Size * gibibyte, nil
	}
	switch err := checkDiskOffering(next, v.account, v.zone); {
	case err != nil:
		return 0, err
	case current.strictSize != next.strictSize:
		return 0, invalid("Disk offering size strictness does not match with new disk offering")
	case current.strictSize && current.size != next.size:
		return 0, invalid("Resize volume for %s is not allowed since disk offering's size is fixed", v.name)
	case current.tags == nil && next.tags != nil:
		return 0, invalid("There are no tags on the current disk offering. " +
			"The new disk offering needs to have no tags, as well.")
	case !slices.Equal(slices.Sorted(slices.Values(splitTags(current.tags))),
		slices.Sorted(slices.Values(splitTags(next.tags)))):
		return 0, invalid("The tags on the new and old disk offerings must match.")
	case !next.customized: // A size that was sent is dropped.
		return next.size * gibibyte, nil
	case p.Size == nil:
		return 0, invalid("The new disk offering requires that a size be specified.")
	}
	return c.dataVolumeSize(next, p.Size)
}

func updateVolume(c *call, p struct {
	Volume           *volume `param:"id,required"`
	Name             *string
	DeleteProtection *bool `param:",added=4.20"`
	DisplayVolume    *bool
}) (reply, error) {
	if p.Volume.Removed {
		return reply{}, invalid("The volume id doesn't exist")
	}
	assign(&p.Volume.name, p.Name)
	p.Volume.hidden = !valueOr(p.DisplayVolume, !p.Volume.hidden)
	assign(&p.Volume.deleteProtection, p.DeleteProtection)
	return c.volumeResult(p.Volume), nil
}

func (c *call) checkMayDestroy(v *volume) error {
	switch err := c.checkVolume(v); {
	case err != nil:
		return err
	case v.instance != nil:
		return invalid("Please specify a volume that is not attached to any VM.")
	case v.deleteProtection:
		return invalid("Volume [id = %s, name = %s] has delete protection enabled and cannot be deleted.", v.ID, v.name)
	}
	return nil
}

func deleteVolume(c *call, p struct {
	Volume *volume `param:"id,required"`
}) (reply, error) {
	if err := c.checkMayDestroy(p.Volume); err != nil {
		return reply{}, err
	}
	p.Volume.expunge()
	return success, nil
}

func destroyVolume(c *call, p struct {
	Volume  *volume `param:"id,required"`
	Expunge bool
}) (reply, error) {
	v := p.Volume
	switch err := c.checkMayDestroy(v); {
	case err != nil:
		return reply{}, err
	case !p.Expunge && v.state == volumeAllocated:
		return reply{}, invalid("The volume in Allocated/Uploaded state can only be expunged not destroyed/recovered")
	}
	if v.state = volumeDestroyed; p.Expunge {
		v.expunge()
	}
	return c.volumeResult(v), nil
}
