package simulator

import "slices"

// gpuRelease brought the GPU commands and parameters.
const gpuRelease = "4.21"

var gpuFamily = family{
	seed: seedGPUs,
	commands: each([]command{
		syncCommand("createGpuCard", rootAdmin, rewrap("Failed to create GPU card: ", createGpuCard)),
		syncCommand("updateGpuCard", rootAdmin, rewrap("Failed to update GPU card: ", updateGpuCard)),
		syncCommand("deleteGpuCard", rootAdmin, rewrap("Failed to delete GPU card: ", deleteGpuCard)),
		syncCommand("listGpuCards", rootAdmin, listGpuCards),
		syncCommand("createVgpuProfile", rootAdmin, rewrap("Failed to create vGPU profile: ", createVgpuProfile)),
		syncCommand("updateVgpuProfile", rootAdmin, rewrap("Failed to update vGPU profile: ", updateVgpuProfile)),
		syncCommand("deleteVgpuProfile", rootAdmin, rewrap("Failed to delete vGPU profile: ", deleteVgpuProfile)),
		syncCommand("listVgpuProfiles", rootAdmin, listVgpuProfiles),
		syncCommand("createGpuDevice", rootAdmin, rewrap("", createGpuDevice)),
		syncCommand("updateGpuDevice", rootAdmin, rewrap("", updateGpuDevice)),
		// The real server names the wrong object here.
		syncCommand("deleteGpuDevice", rootAdmin, rewrap("Failed to delete vGPU profile: ", deleteGpuDevice)),
		syncCommand("manageGpuDevice", rootAdmin, rewrap("Failed to enable GPU device: ", manageGpuDevice)),
		syncCommand("unmanageGpuDevice", rootAdmin, rewrap("Failed to disable GPU device: ", unmanageGpuDevice)),
		syncCommand("listGpuDevices", anyone, listGpuDevices),
		syncCommand("discoverGpuDevices", rootAdmin, discoverGpuDevices),
	}, func(cmd command) command { return cmd.addedIn(gpuRelease) }),
}

// rewrap turns every error of a handler into a 530, as the GPU write commands do.
func rewrap[P any](prefix string, handle func(*call, P) (reply, error)) func(*call, P) (reply, error) {
	return func(c *call, p P) (reply, error) {
		result, err := handle(c, p)
		if err != nil {
			return reply{}, failure(codeInternal, "%s%s", prefix, err)
		}
		return result, nil
	}
}

const passthrough = "passthrough"

type gpuCard struct {
	record
	name                 string
	vendorID, vendorName string
	deviceID, deviceName string
}

type vgpuProfile struct {
	record
	card        *gpuCard
	name        string
	description *string
	perGPU      *int64
	gpuDisplay
}

// gpuDisplay is the part of a profile that offerings and instances repeat. Their replies embed it.
type gpuDisplay struct {
	VideoRAM       *int64 `json:"videoram,omitempty"`
	MaxHeads       *int64 `json:"maxheads,omitempty"`
	MaxResolutionX *int64 `json:"maxresolutionx,omitempty"`
	MaxResolutionY *int64 `json:"maxresolutiony,omitempty"`
}

// Device types and states.
const (
	devicePCI      = "PCI"
	deviceMDEV     = "MDEV"
	deviceVGPUOnly = "VGPUOnly"

	deviceFree               = "Free"
	deviceAllocated          = "Allocated"
	devicePartiallyAllocated = "PartiallyAllocated"
	deviceError              = "Error"
)

type gpuDevice struct {
	record
	host                 *host
	card                 *gpuCard
	profile              *vgpuProfile
	parent               *gpuDevice
	busAddress, numaNode string
	deviceType, state    string
	unmanaged            bool
	holder               gpuHolder
}

// A gpuHolder is an instance, as its devices see it.
type gpuHolder interface {
	entity
	// gpuHolderStatus returns the internal instance name, such as "i-2-7-QA", and the state.
	gpuHolderStatus() (name, state string)
}

// counts reports whether the device is part of its host's capacity.
func (d *gpuDevice) counts() bool {
	return d.deviceType != deviceVGPUOnly && !d.unmanaged && d.state != deviceError
}

// availableGPUs returns the host's devices of the profile that are free, after those that the holder already has.
func (s *Server) availableGPUs(h *host, profile *vgpuProfile, holder gpuHolder) []*gpuDevice {
	fits := func(d *gpuDevice) bool { return d.host == h && d.profile == profile && d.counts() }
	return append(
		where(s, func(d *gpuDevice) bool { return fits(d) && holder != nil && d.holder == holder }),
		where(s, func(d *gpuDevice) bool { return fits(d) && d.state == deviceFree && d.holder == nil })...)
}

// allocateGPUs gives the holder that many devices on the host in place of those that it has.
// If the host has too few, it changes nothing and returns nil.
func (s *Server) allocateGPUs(h *host, profile *vgpuProfile, count int, holder gpuHolder) []*gpuDevice {
	devices := s.availableGPUs(h, profile, holder)
	if len(devices) < count {
		return nil
	}
	s.freeGPUs(holder)
	for _, d := range devices[:count] {
		d.holder, d.state = holder, deviceAllocated
	}
	s.refreshGPUs(h)
	return devices[:count]
}

// freeGPUs takes all of the holder's devices back.
func (s *Server) freeGPUs(holder gpuHolder) {
	for _, d := range where(s, func(d *gpuDevice) bool { return d.holder == holder }) {
		d.holder, d.state = nil, deviceFree
		s.refreshGPUs(d.host)
	}
}

// reported tells whether the host really has the device. An instance cannot start on one that it lacks.
func (d *gpuDevice) reported() bool {
	return slices.ContainsFunc(d.host.gpus.hardware,
		func(r gpuReport) bool { return sameName(r.busAddress, d.busAddress) })
}
