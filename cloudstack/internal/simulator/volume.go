package simulator

import (
	"fmt"
	"time"
)

const gibibyte = 1 << 30

// States of a volume. An expunged one is a removed row.
const (
	volumeAllocated = "Allocated"
	volumeReady     = "Ready"
	volumeDestroyed = "Destroy"
)

type volume struct {
	record
	owner
	tagged
	name, state string
	zone        *zone
	offering    *diskOffering
	// size is in bytes.
	size int64
	// template is set for a root volume.
	template *template
	// restoredImage is the template of the root volume whose snapshot this volume was made from.
	restoredImage *template
	// instance, deviceID and attached are set while the volume is attached.
	instance *instance
	deviceID int64
	attached time.Time
	// pool and path are set once the volume has storage.
	pool             *storagePool
	path             string
	minIOPS, maxIOPS *int64
	deleteProtection bool
	// hidden is set by displayvolume=false. Only a root admin who asks for hidden volumes then sees it.
	hidden bool
}

func (v *volume) isRoot() bool { return v.template != nil }

func (v *volume) kind() string {
	if v.isRoot() {
		return "ROOT"
	}
	return "DATADISK"
}

func (v *volume) String() string {
	instance := ""
	if v.instance != nil {
		instance = fmt.Sprintf(`"instanceId":%d,`, v.instance.Num)
	}
	return fmt.Sprintf(`Volume {"id":%d,%s"name":%q,"uuid":%q,"volumeType":%q}`, v.Num, instance, v.name, v.ID,
		v.kind())
}

// volumeAmounts is what volumes of these sizes, in bytes, count toward the limits.
func volumeAmounts(sizes ...int64) amounts {
	var total amounts
	for _, size := range sizes {
		total[resourceVolume]++
		total[resourcePrimaryStorage] += size / gibibyte
	}
	return total
}

// addRootVolume gives a new instance its root volume, of a size in bytes.
func (s *Server) addRootVolume(vm *instance, from *template, offering *diskOffering, size int64) *volume {
	return insert(s, &volume{
		owner: vm.owner, name: fmt.Sprintf("ROOT-%d", vm.Num), state: volumeAllocated, zone: vm.zone,
		offering: offering, size: size, template: from, instance: vm,
	})
}

// addDataVolume gives a new instance a data volume, of a size in bytes that dataVolumeSize has checked.
func (s *Server) addDataVolume(vm *instance, offering *diskOffering, size, deviceID int64) *volume {
	return insert(s, &volume{
		owner: vm.owner, name: fmt.Sprintf("DATA-%d", vm.Num), state: volumeAllocated, zone: vm.zone,
		offering: offering, size: size, instance: vm, deviceID: deviceID,
	})
}

// dataVolumeSize returns the bytes of a new volume of the offering, given the size parameter in GiB.
func (s *Server) dataVolumeSize(offering *diskOffering, size *int64) (int64, error) {
	least, most := s.settingInt("custom.diskoffering.size.min"), s.settingInt("custom.diskoffering.size.max")
	switch {
	case !offering.customized && size != nil:
		return 0, invalid("This disk offering does not allow custom size")
	case !offering.customized:
		return offering.size * gibibyte, nil
	case size == nil:
		return 0, invalid("This disk offering requires a custom size specified")
	case *size <= 0:
		return 0, invalid("Disk size must be larger than 0")
	case *size < least || *size > most:
		return 0, invalid("Volume size: %d GB is out of allowed range. Min: %d. Max: %d", *size, least, most)
	}
	return *size * gibibyte, nil
}

// volumesOf returns what is attached to the instance, the root volume included.
func (s *Server) volumesOf(vm *instance) []*volume {
	return where(s, func(v *volume) bool { return v.instance == vm })
}

// rootVolume returns the instance's root volume, or nil.
func (s *Server) rootVolume(vm *instance) *volume {
	return first(s, func(v *volume) bool { return v.instance == vm && v.isRoot() })
}

// provisionVolumes gives storage to the volumes of an instance that starts on the host.
func (s *Server) provisionVolumes(vm *instance, h *host) {
	pool := s.poolFor(h)
	for _, v := range s.volumesOf(vm) {
		s.provision(v, pool)
	}
}

func (s *Server) provision(v *volume, pool *storagePool) {
	if v.state == volumeAllocated {
		v.state, v.pool, v.path, v.size = volumeReady, pool, newUUID(), s.sizeOnPool(v.size)
	}
}

// sizeOnPool returns the bytes that primary storage allocates for a volume of this size.
func (s *Server) sizeOnPool(size int64) int64 {
	if step := s.options.VolumeStep * gibibyte; step > 0 {
		return (size + step - 1) / step * step
	}
	return size
}

func (v *volume) detach() { v.instance, v.deviceID, v.attached = nil, 0, time.Time{} }

// expunge removes the volume and its tags.
func (v *volume) expunge() {
	v.detach()
	v.Removed, v.tags = true, nil
}

// detachDataVolumes is what destroying an instance does to its volumes.
func (s *Server) detachDataVolumes(vm *instance) {
	for _, v := range s.volumesOf(vm) {
		if !v.isRoot() {
			v.detach()
		}
	}
}

// expungeVolumes removes all that is still attached to an instance that is expunged or has failed to deploy.
func (s *Server) expungeVolumes(vm *instance) {
	for _, v := range s.volumesOf(vm) {
		v.expunge()
	}
}
