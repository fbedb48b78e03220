package simulator

import (
	"fmt"
	"slices"
)

var diskOfferingFamily = family{
	seed: seedStoragePolicies,
	commands: []command{
		syncCommand("createDiskOffering", domainAdmin, createDiskOffering),
		syncCommand("updateDiskOffering", domainAdmin, updateDiskOffering),
		syncCommand("deleteDiskOffering", domainAdmin, deleteDiskOffering),
		syncCommand("listDiskOfferings", anyone, listDiskOfferings),
	},
	domainDeleted: dropOfferingsOf[*diskOffering],
}

var serviceOfferingFamily = family{
	seed: seedOfferings,
	commands: []command{
		syncCommand("createServiceOffering", domainAdmin, createServiceOffering),
		syncCommand("updateServiceOffering", domainAdmin, updateServiceOffering),
		syncCommand("deleteServiceOffering", domainAdmin, deleteServiceOffering),
		syncCommand("listServiceOfferings", anyone, listServiceOfferings),
		syncCommand("listDeploymentPlanners", rootAdmin, listDeploymentPlanners),
	},
	settings: []setting{
		{name: "allow.domain.admins.to.create.tagged.offerings", value: "false"},
		{name: "vm.serviceoffering.cpu.cores.max", value: "0"},
		{name: "vm.serviceoffering.ram.size.max", value: "0"},
	},
	domainDeleted: dropOfferingsOf[*serviceOffering],
}

// An offering is what service and disk offerings share.
type offering struct {
	name, displayText string
	// inactive is all that a delete sets.
	inactive bool
	sortKey  int
	// No zones means all of them, and no domains means public.
	zones   []*zone
	domains []*domain
	details map[string]string
	policy  *storagePolicy
}

// offeredIn reports whether the offering can be used in the zone.
func (o *offering) offeredIn(z *zone) bool {
	return len(o.zones) == 0 || slices.Contains(o.zones, z)
}

// offeredTo reports whether accounts of the domain can use the offering.
func (o *offering) offeredTo(d *domain) bool {
	return len(o.domains) == 0 ||
		slices.ContainsFunc(o.domains, func(linked *domain) bool { return linked.contains(d) })
}

type diskOffering struct {
	record
	offering
	// computeOnly marks the hidden row that a service offering gets when it names no disk offering.
	computeOnly bool
	// size is in GiB; 0 for a custom offering, or for a root disk of the template's size.
	size                          int64
	customized, strictSize        bool
	hidden, encrypt               bool
	storageType, provisioningType string
	tags                          *string
	diskQoS
}

// diskQoS is the part of a disk offering that service offerings repeat. Their replies embed it.
type diskQoS struct {
	CustomizedIOPS  *bool  `json:"iscustomizediops,omitempty"`
	MinIOPS         *int64 `json:"miniops,omitempty"`
	MaxIOPS         *int64 `json:"maxiops,omitempty"`
	SnapshotReserve *int   `json:"hypervisorsnapshotreserve,omitempty"`
	CacheMode       string `json:"cacheMode,omitempty"`
	diskRates
}

// diskRates serves as parameters, as stored values and as reply fields. 0 means not set.
type diskRates struct {
	BytesReadRate           int64 `json:"diskBytesReadRate,omitempty"`
	BytesReadRateMax        int64 `json:"diskBytesReadRateMax,omitempty"`
	BytesReadRateMaxLength  int64 `json:"diskBytesReadRateMaxLength,omitempty"`
	BytesWriteRate          int64 `json:"diskBytesWriteRate,omitempty"`
	BytesWriteRateMax       int64 `json:"diskBytesWriteRateMax,omitempty"`
	BytesWriteRateMaxLength int64 `json:"diskBytesWriteRateMaxLength,omitempty"`
	IOPSReadRate            int64 `json:"diskIopsReadRate,omitempty"`
	IOPSReadRateMax         int64 `json:"diskIopsReadRateMax,omitempty"`
	IOPSReadRateMaxLength   int64 `json:"diskIopsReadRateMaxLength,omitempty"`
	IOPSWriteRate           int64 `json:"diskIopsWriteRate,omitempty"`
	IOPSWriteRateMax        int64 `json:"diskIopsWriteRateMax,omitempty"`
	IOPSWriteRateMaxLength  int64 `json:"diskIopsWriteRateMaxLength,omitempty"`
}

type serviceOffering struct {
	record
	// The bounds of a constrained offering are in its details: mincpunumber, maxcpunumber, minmemory and maxmemory.
	offering
	// cpuSpeed is in MHz and memory in MB. They are nil where the instance chooses.
	cpuNumber, cpuSpeed, memory *int
	customized                  bool
	disk                        *diskOffering
	strictDisk                  bool
	offerHA, limitCPU, volatile bool
	dynamicScaling              bool
	hostTags                    *string
	networkRate                 *int
	planner                     string
	system, defaultUse          bool
	systemVMType                string
	// purge makes the server drop the row of an expunged instance after a while.
	purge         bool
	leaseDuration int
	leaseAction   string
	profile       *vgpuProfile
	gpuCount      *int
	gpuDisplay    *bool
}

func plainDisk(name, displayText string) *diskOffering {
	return &diskOffering{
		offering: offering{name: name, displayText: displayText}, storageType: "shared", provisioningType: "thin",
	}
}

func seedDiskOfferings(s *Server) {
	for i, name := range []string{"Small", "Medium", "Large"} {
		size := []int64{5, 20, 100}[i]
		insert(s, plainDisk(name, fmt.Sprintf("%s Disk, %d GB", name, size))).size = size
	}
	insert(s, plainDisk("Custom", "Custom Disk")).customized = true
}

// seedOfferings keeps the real order, which row numbers show.
func seedOfferings(s *Server) {
	add := func(name string, cpuNumber, cpuSpeed, memory int) *serviceOffering {
		disk := insert(s, plainDisk(name, name))
		disk.computeOnly = true
		return insert(s, &serviceOffering{
			offering: disk.offering, disk: disk, cpuNumber: &cpuNumber, cpuSpeed: &cpuSpeed, memory: &memory,
			dynamicScaling: true,
		})
	}
	add("Small Instance", 1, 500, 512)
	add("Medium Instance", 1, 1000, 1024)
	seedDiskOfferings(s)
	addSystem := func(name, vmType string, cpuSpeed, memory int, offerHA bool) {
		for _, storageType := range []string{"shared", "local"} {
			o := add("System Offering For "+name+map[string]string{"local": " - Local Storage"}[storageType], 1,
				cpuSpeed, memory)
			o.system, o.defaultUse, o.systemVMType, o.offerHA = true, true, vmType, offerHA
			o.displayText, o.disk.storageType = "", storageType
			if vmType == "consoleproxy" {
				o.networkRate = new(0)
			}
		}
	}
	addSystem("Software Router", "domainrouter", 500, 512, true)
	addSystem("Internal LB Instance", "internalloadbalancervm", 256, 512, true)
	addSystem("Secondary Storage VM", "secondarystoragevm", 500, 512, false)
	addSystem("Console Proxy", "consoleproxy", 500, 1024, false)
	add("CKS", 2, 500, 2048).gpuDisplay = new(false)
}
