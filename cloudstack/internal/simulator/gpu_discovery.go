package simulator

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf16"
)

// statsInterval is how often a host reports its devices by itself.
const statsInterval = time.Minute

// hostGPUs is what is plugged into a host, and the server's summary of it.
type hostGPUs struct {
	hardware []gpuReport
	summary  []gpuSummary
}

// A gpuReport is one device as its host reports it.
type gpuReport struct {
	card                                     gpuCard
	profile                                  vgpuProfile
	busAddress, parent, deviceType, numaNode string
}

// A gpuSummary is one capacity row. It is keyed by names and never removed, which is why the totals can overcount.
type gpuSummary struct {
	card, profile string
	gpuDisplay
	perGPU      *int64
	total, free int64
}

func simulatedProfile(name string, perGPU, videoRAM, heads, x, y int64) vgpuProfile {
	return vgpuProfile{
		name: name, description: &name, perGPU: &perGPU, gpuDisplay: gpuDisplay{&videoRAM, &heads, &x, &y},
	}
}

// simulatedHardware returns four whole GPUs, and four that are each split into four mediated devices.
func simulatedHardware() []gpuReport {
	basic := gpuCard{vendorID: "1234", vendorName: "Simulator", deviceID: "5678", deviceName: "Graphics Card Basic"}
	pro := gpuCard{vendorID: "1234", vendorName: "Simulator", deviceID: "89ab", deviceName: "Graphics Card Pro"}
	small := simulatedProfile("sim-2q", 8, 2048, 1, 1920, 1080)
	slots := []vgpuProfile{
		simulatedProfile("sim-8q", 2, 8192, 4, 4096, 2160), simulatedProfile("sim-4q", 4, 4096, 2, 1920, 1080), small,
		small,
	}
	var reports []gpuReport
	for i := range 8 {
		address, numa := fmt.Sprintf("00:%02d.0", i+1), strconv.Itoa(i%4/2)
		if i < 4 {
			reports = append(reports,
				gpuReport{basic, simulatedProfile(passthrough, 1, 8192, 1, 4096, 2160), address, "", devicePCI, numa})
			continue
		}
		reports = append(reports,
			gpuReport{pro, simulatedProfile(passthrough, 1, 16384, 1, 4096, 2160), address, "", deviceVGPUOnly, numa})
		for _, profile := range slots {
			reports = append(reports, gpuReport{pro, profile, newUUID(), address, deviceMDEV, numa})
		}
	}
	return reports
}

func seedGPUs(s *Server) {
	if !s.AtLeast(gpuRelease) {
		return
	}
	hosts := all[*host](s)
	for _, h := range hosts {
		h.gpus.hardware = simulatedHardware()
	}
	var statsPass func()
	statsPass = func() {
		for _, h := range all[*host](s) {
			if !s.options.BareHosts || len(h.gpus.summary) > 0 {
				s.discover(h)
			}
		}
		if !s.options.QuietHosts {
			s.After(statsInterval, statsPass)
		}
	}
	statsPass()
	if s.options.Empty {
		return
	}

	a100 := insert(s, &gpuCard{
		name: "NVIDIA Corporation GA100 [A100 PCIe 40GB]", vendorID: "10de", vendorName: "NVIDIA Corporation",
		deviceID: "20f1", deviceName: "GA100 [A100 PCIe 40GB]",
	})
	s.addPassthroughProfile(a100, new(int64(40960)))
}

func (s *Server) addPassthroughProfile(card *gpuCard, videoRAM *int64) {
	insert(s, &vgpuProfile{
		card: card, name: passthrough, description: new(passthrough), perGPU: new(int64(1)),
		gpuDisplay: gpuDisplay{VideoRAM: videoRAM},
	})
}

func (s *Server) findCard(vendorID, deviceID string) *gpuCard {
	return first(s, func(c *gpuCard) bool { return sameName(c.vendorID, vendorID) && sameName(c.deviceID, deviceID) })
}

func (s *Server) findProfile(card *gpuCard, name string) *vgpuProfile {
	return first(s, func(p *vgpuProfile) bool { return p.card == card && sameName(p.name, name) })
}

func (s *Server) findDevice(h *host, busAddress string) *gpuDevice {
	return first(s, func(d *gpuDevice) bool { return d.host == h && sameName(d.busAddress, busAddress) })
}

func (s *Server) devicesOn(h *host) []*gpuDevice {
	return where(s, func(d *gpuDevice) bool { return d.host == h })
}

// discover brings the stored devices of a host in line with its report.
func (s *Server) discover(h *host) {
	for _, r := range h.gpus.hardware {
		profile := s.discoverProfile(r)
		d := s.findDevice(h, r.busAddress)
		if d == nil {
			d = insert(s, &gpuDevice{host: h, card: profile.card, profile: profile, busAddress: r.busAddress,
				numaNode: r.numaNode})
		}
		d.deviceType, d.state = r.deviceType, deviceFree
		if r.parent != "" {
			d.parent = s.findDevice(h, r.parent)
		}
		if d.holder != nil {
			d.state = deviceAllocated
		}
	}
	for _, d := range s.devicesOn(h) {
		if !d.reported() {
			d.state = deviceError
		}
	}
	s.refreshGPUs(h)
}

// discoverProfile returns the reported profile, creating it and its card if they are missing.
func (s *Server) discoverProfile(r gpuReport) *vgpuProfile {
	card := s.findCard(r.card.vendorID, r.card.deviceID)
	if card == nil {
		card = insert(s, new(r.card))
		card.name = card.vendorName + " " + card.deviceName
	}
	profile := s.findProfile(card, r.profile.name)
	if profile == nil {
		profile = insert(s, new(r.profile))
		profile.card = card
	}
	return profile
}

// refreshGPUs derives the state of the host's parent devices from their children, and rewrites its summary.
func (s *Server) refreshGPUs(h *host) {
	devices := s.devicesOn(h)
	for _, parent := range devices {
		if parent.holder == nil && parent.reported() {
			parent.state = parentState(parent, devices)
		}
	}
	counted, known := map[*vgpuProfile]bool{}, len(h.gpus.summary)
	for _, d := range devices {
		at := slices.IndexFunc(h.gpus.summary,
			func(row gpuSummary) bool { return row.card == d.card.name && row.profile == d.profile.name })
		if at < 0 {
			at = len(h.gpus.summary)
			h.gpus.summary = append(h.gpus.summary, gpuSummary{})
		}
		row := &h.gpus.summary[at]
		if !counted[d.profile] {
			counted[d.profile] = true
			*row = gpuSummary{
				card: d.card.name, profile: d.profile.name, gpuDisplay: d.profile.gpuDisplay, perGPU: d.profile.perGPU,
			}
		}
		if d.counts() {
			row.total++
			if d.state == deviceFree {
				row.free++
			}
		}
	}
	// New rows are stored in the order of a Java hash map of cards that holds one of profiles.
	slices.SortStableFunc(h.gpus.summary[known:], func(a, b gpuSummary) int {
		return cmp.Or(hashBucket(a.card)-hashBucket(b.card), hashBucket(a.profile)-hashBucket(b.profile))
	})
}

// hashBucket is where a small java.util.HashMap puts a key.
func hashBucket(key string) int {
	var hash uint32
	for _, unit := range utf16.Encode([]rune(key)) {
		hash = 31*hash + uint32(unit)
	}
	return int((hash ^ hash>>16) % 16)
}

func parentState(parent *gpuDevice, devices []*gpuDevice) string {
	state := deviceFree
	for _, child := range devices {
		switch {
		case child.parent != parent:
		case child.state == deviceError:
			return deviceError
		case child.state == deviceAllocated:
			state = devicePartiallyAllocated
		}
	}
	return state
}

// gpuTotals sums the summaries of the hosts.
func gpuTotals(hosts ...*host) (total, used int64) {
	for _, h := range hosts {
		for _, row := range h.gpus.summary {
			total, used = total+row.total, used+row.total-row.free
		}
	}
	return total, used
}
