package storage

import (
	"cmp"
	"fmt"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const allocatedKey = "allocated_size"

// roundedUp returns the GiB that PowerFlex storage allocates for a size.
func roundedUp(size int) int {
	const step = 8
	return (size + step - 1) / step * step
}

func sizeOf(v *cloudstack.Volume) int { return int(v.Size / gibibyte) }

// allocatedSize is 0 for a volume that has no storage yet, which the server calls Allocated.
func allocatedSize(v *cloudstack.Volume) int {
	if v.State == "Allocated" {
		return 0
	}
	return sizeOf(v)
}

// askedSize returns the size in the state for as long as the volume is larger only because its storage rounded that
// size up. Otherwise it returns the volume's size, so that a resize outside Terraform shows.
func askedSize(state tf.Getter, v *cloudstack.Volume) int {
	size, allocated, actual := tf.Get[int](state, "size"), tf.Get[int](state, allocatedKey), sizeOf(v)
	if size > 0 && size < actual && (actual == allocated || allocated == 0 && allocatedSize(v) == roundedUp(size)) {
		return size
	}
	return actual
}

func flattenSize(d *schema.ResourceData, v *cloudstack.Volume) tf.Values {
	size := askedSize(tf.Old(d), v)
	if sent := tf.PlanOf(d).Int("size"); sent > 0 && d.HasChanges("size", "disk_offering", "disk_offering_id") {
		size = min(sent, sizeOf(v))
	}
	return tf.Values{"size": size, allocatedKey: allocatedSize(v)}
}

// sizing is a wanted change of size or offering. Sizes are in GiB.
type sizing struct {
	// from is the volume's offering. It is nil for a new volume, and if the caller no longer sees the offering.
	from *cloudstack.DiskOffering
	// to is nil if the offering stays the same.
	to *cloudstack.DiskOffering
	// size is 0 if it is left out. current is 0 for a new volume, and allocated is what the storage has made of it.
	size, current, allocated int
	shrinkOK                 bool
}

// A step is one request that changes a volume.
type step struct {
	// offering is nil if it stays the same.
	offering *cloudstack.DiskOffering
	// size is the size that the volume has afterwards.
	size int
	// migrate lets the server move the volume to storage that suits the offering.
	migrate bool
}

// steps returns the requests that lead to the wanted offering and size.
func (s sizing) steps() ([]step, error) {
	steps, err := s.sizeSteps()
	if s.to == nil || s.current == 0 {
		return steps, err
	}
	if err := cmp.Or(checkOfferingChange(s.from, s.to), err); err != nil {
		return nil, err
	}
	steps[0].migrate = needsOtherStorage(s.from, s.to)
	return steps, s.checkStrict(steps[0].size)
}

func (s sizing) sizeSteps() ([]step, error) {
	o, size, held := s.to, cmp.Or(s.size, s.current), max(s.current, s.allocated)
	if size >= s.current {
		size = max(size, held)
	}
	switch {
	case o == nil && size == held:
		return nil, nil
	case o == nil:
		return []step{{size: size}}, cmp.Or(s.checkStrict(size), s.checkShrink(size))
	case o.Iscustomized && size == 0:
		return nil, fmt.Errorf("size is missing, and the disk offering %q leaves it open. Set size, in GiB", o.Name)
	case o.Iscustomized:
		return []step{{offering: o, size: size}}, s.checkShrink(size)
	}
	fixed := step{offering: o, size: int(o.Disksize)}
	switch {
	case s.size == 0 || s.size == fixed.size:
		return []step{fixed}, s.checkShrink(fixed.size)
	case s.size < fixed.size || o.Disksizestrictness:
		return nil, fmt.Errorf("size is %d, but the disk offering %q gives %d GiB. Remove size, or choose a custom "+
			"offering",
			s.size, o.Name, fixed.size)
	case s.current > fixed.size:
		return nil, fmt.Errorf("the disk offering %q would cut the volume from %d to %d GiB before it could grow to "+
			"size %d. Choose a custom offering, or a larger one", o.Name, s.current, fixed.size, s.size)
	}
	// The server drops a size that comes with a fixed offering, so growing past it takes a second request.
	return []step{fixed, {size: s.size}}, nil
}

func (s sizing) checkStrict(size int) error {
	if s.from == nil || !s.from.Disksizestrictness || size == s.current || size == s.allocated {
		return nil
	}
	return fmt.Errorf("size would be %d, but the disk offering %q is strict, and keeps the volume at %d GiB. "+
		"Put the old value back, or create another disk and copy the data", size, s.from.Name, s.current)
}

func (s sizing) checkShrink(size int) error {
	if size >= s.current || s.shrinkOK {
		return nil
	}
	remedy := fmt.Sprintf("To keep the data, set size = %d", s.current)
	if s.to != nil && !s.to.Iscustomized {
		remedy = fmt.Sprintf("To keep the data, choose a disk offering that is custom or has at least %d GiB",
			s.current)
	}
	return fmt.Errorf("size would shrink from %d to %d GiB, which cuts off data. %s. To lose what lies beyond %d GiB, "+
		"set shrink_ok = true", s.current, size, remedy, size)
}
