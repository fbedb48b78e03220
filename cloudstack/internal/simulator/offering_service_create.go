package simulator

import (
	"cmp"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	externalPrefix = "External:"
	minMemory      = 32
	maxLeaseDays   = 36500
)

var (
	deploymentPlanners = []string{
		"FirstFitPlanner", "UserDispersingPlanner", "UserConcentratedPodPlanner", "ImplicitDedicationPlanner",
		"BareMetalPlanner", "ExternalServerPlanner",
	}
	systemVMTypes = []string{"domainrouter", "consoleproxy", "secondarystoragevm", "internalloadbalancervm"}
)

type createServiceOfferingParams struct {
	newOfferingParams
	computeParams
	diskParams
	DisplayText                                     string
	Tags, HostTags, SystemVMType, DeploymentPlanner *string
	OfferHA, LimitCPUUse, IsVolatile, IsSystem      bool
	DiskOfferingStrictness, EncryptRoot             bool
	PurgeResources                                  bool `param:",added=4.20"`
	DynamicScalingEnabled                           *bool
	NetworkRate                                     *int
	RootDiskSize                                    *int64
	Disk                                            *diskOffering `param:"diskofferingid,since"`
	Details                                         paramMap      `param:"serviceofferingdetails"`
	ExternalDetails                                 paramMap      `param:",added=4.21"`
	LeaseDuration                                   *int          `param:",added=4.21"`
	LeaseExpiryAction                               string        `param:",added=4.21"`
	Profile                                         *vgpuProfile  `param:"vgpuprofileid,since,added=4.21"`
	GPUCount                                        *int          `param:",added=4.21"`
	GPUDisplay                                      bool          `param:",added=4.21"`
}

func createServiceOffering(c *call, p createServiceOfferingParams) (reply, error) {
	common, err := p.newOfferingParams.build(c, serviceOfferingKind, p.DisplayText, p.Tags, p.HostTags)
	o := &serviceOffering{
		offering: common, strictDisk: p.DiskOfferingStrictness, offerHA: p.OfferHA, limitCPU: p.LimitCPUUse,
		volatile:       p.IsVolatile,
		dynamicScaling: valueOr(p.DynamicScalingEnabled, true), hostTags: p.HostTags, purge: p.PurgeResources,
	}
	if err := cmp.Or(
		p.setDetails(o), p.setCompute(c, o), err, p.checkNames(c), p.setPlacement(o), p.setLease(c, o), p.setGPU(o),
		p.setDisk(c, o),
		narrowColumns("persist", valueOr(p.HostTags, "")),
	); err != nil {
		return reply{}, err
	}
	if o.disk.computeOnly {
		insert(c, o.disk)
	}
	o.policy = p.Policy
	if err := insert(c, o).saveDetails(); err != nil {
		o.purge, o.leaseDuration, o.leaseAction = false, 0, ""
		return reply{}, err
	}
	return one("serviceoffering", c.serviceOfferingReply(o)), nil
}

type computeParams struct {
	CPUNumber, CPUSpeed, Memory                      *int
	MinCPUNumber, MaxCPUNumber, MinMemory, MaxMemory *int
	Customized                                       *bool
}

func (p computeParams) setCompute(c *call, o *serviceOffering) error {
	o.cpuNumber, o.cpuSpeed, o.memory = p.CPUNumber, p.CPUSpeed, p.Memory
	o.customized = valueOr(p.Customized, p.CPUNumber == nil || p.Memory == nil)
	if !o.customized {
		return cmp.Or(
			o.checkRange("cpu number", valueOr(p.CPUNumber, 1), 1, c.settingInt("vm.serviceoffering.cpu.cores.max"),
				""),
			o.checkRange("cpu speed", valueOr(p.CPUSpeed, -1), 0, 0, ""),
			o.checkRange("memory", valueOr(p.Memory, minMemory), minMemory,
				c.settingInt("vm.serviceoffering.ram.size.max"), " MB"))
	}
	bounds := []*int{p.CPUSpeed, p.MinCPUNumber, p.MaxCPUNumber, p.MinMemory, p.MaxMemory}
	switch {
	case p.CPUNumber != nil || p.Memory != nil:
		return invalid("For creating a custom compute offering cpu and memory all should be null")
	case cmp.Or(bounds...) == nil:
		return nil
	case slices.Contains(bounds, nil):
		return invalid("For creating a custom compute offering min/max cpu and min/max memory/cpu speed should all " +
			"be null or all specified")
	}
	for i, key := range []string{"mincpunumber", "maxcpunumber", "minmemory", "maxmemory"} {
		o.details[key] = strconv.Itoa(*bounds[i+1])
	}
	return cmp.Or(
		o.checkRange("cpu speed", *p.CPUSpeed, 0, 0, ""),
		o.checkRange("minimum or minimum cpu number", min(*p.MinCPUNumber, *p.MaxCPUNumber), 1, 0, ""),
		o.checkRange("memory", *p.MinMemory, minMemory, 0, " MB"))
}

// checkRange refuses a value outside its bounds. An upper bound of 0 means none.
func (o *serviceOffering) checkRange(what string, value, lowest int, highest int64, unit string) error {
	if highest = cmp.Or(highest, math.MaxInt32); value < lowest || int64(value) > highest {
		return invalid("Failed to create service offering %s: specify the %s value between %d and %d%s", o.name, what,
			lowest, highest, unit)
	}
	return nil
}

func (p createServiceOfferingParams) setDetails(o *serviceOffering) error {
	details := externalDetails(p.ExternalDetails)
	for _, entry := range p.Details {
		if entry["key"] != "" && entry["value"] != "" {
			entry = map[string]string{entry["key"]: entry["value"]}
		}
		maps.Copy(details, entry)
	}
	o.details = details
	_, hasCard := details["pciDevice"]
	if _, hasType := details["vgpuType"]; hasCard != hasType {
		return invalid("Please specify the pciDevice and vgpuType correctly.")
	}
	for key, value := range details {
		if slices.ContainsFunc(qosDetails, func(qos string) bool { return strings.EqualFold(qos, key) }) {
			delete(details, key)
		}
		if !strings.HasPrefix(key, "extraconfig") {
			continue
		}
		if key != "extraconfig-dpdk-numa" && key != "extraconfig-dpdk-hugepages" &&
			!strings.HasPrefix(key, "extraconfig-dpdk-interface-") {
			return invalid("Only extraconfig for DPDK are supported in service offering details")
		}
		var err error
		if details[key], err = url.QueryUnescape(value); err != nil {
			delete(details, key)
		}
	}
	o.details = storedDetails(details)
	return nil
}

func externalDetails(sent paramMap) map[string]string {
	details := map[string]string{}
	for key, value := range sent.Merged() {
		details[externalPrefix+key] = value
	}
	return details
}

func (p createServiceOfferingParams) setPlacement(o *serviceOffering) error {
	o.system, o.networkRate, o.planner = p.IsSystem, p.NetworkRate, valueOr(p.DeploymentPlanner, "")
	if o.system {
		o.systemVMType = valueOr(p.SystemVMType, systemVMTypes[0])
	}
	switch {
	case p.OfferHA && strings.EqualFold(valueOr(p.StorageType, ""), "local"):
		return invalid("HA offering with local storage is not supported. ")
	case o.system && !slices.Contains(systemVMTypes, o.systemVMType):
		return invalid("Invalid systemVmType. Supported types are: DomainRouter, ConsoleProxy, SecondaryStorageVm")
	case o.system && p.CustomizedIOPS != nil:
		return invalid("Customized IOPS is not a valid parameter for a system VM.")
	case o.system && p.SnapshotReserve != nil:
		return invalid("Hypervisor Snapshot reserve is not a valid parameter for a system VM.")
	case o.system && p.NetworkRate != nil && o.systemVMType != systemVMTypes[0]:
		return invalid(
			`Network rate can be specified only for non-System offering and system offerings ` +
				`having "domainrouter" systemvmtype`)
	case valueOr(p.NetworkRate, 0) < 0:
		return invalid("Failed to create service offering %s: specify the network rate value more than 0", o.name)
	case p.DeploymentPlanner != nil && !slices.Contains(deploymentPlanners, o.planner):
		return invalid("Invalid name for Deployment Planner specified, please use listDeploymentPlanners to get the " +
			"valid set")
	}
	return nil
}

func (p createServiceOfferingParams) setLease(c *call, o *serviceOffering) error {
	action := strings.ToUpper(p.LeaseExpiryAction)
	switch {
	case action != "" && action != "STOP" && action != "DESTROY":
		return invalid("Invalid value configured for leaseexpiryaction, valid values are: STOP, DESTROY")
	case !c.settingBool("instance.lease.enabled"), action == "" && p.LeaseDuration == nil:
		return nil
	case action == "" || p.LeaseDuration == nil:
		return invalid("Provide values for both: leaseduration and leaseexpiryaction")
	case *p.LeaseDuration < 1 || *p.LeaseDuration > maxLeaseDays:
		return invalid("Invalid leaseduration: must be a natural number (>=1), max supported value is %d", maxLeaseDays)
	}
	o.leaseDuration, o.leaseAction = *p.LeaseDuration, action
	return nil
}

func (p createServiceOfferingParams) setGPU(o *serviceOffering) error {
	o.profile, o.gpuCount, o.gpuDisplay = p.Profile, p.GPUCount, new(p.GPUDisplay)
	switch {
	case p.Profile == nil:
		return unsignedColumn("persist", "gpu_count", new(int64(valueOr(p.GPUCount, 0))))
	case p.Profile.Removed:
		return invalid("Please specify a valid vgpu profile.")
	case valueOr(p.GPUCount, 1) < 1:
		return invalid("GPU count must be greater than 0.")
	}
	o.gpuCount = cmp.Or(p.GPUCount, new(1))
	return nil
}

// setDisk links the named disk offering, or else makes a hidden one.
func (p createServiceOfferingParams) setDisk(c *call, o *serviceOffering) (err error) {
	if o.disk = p.Disk; p.Disk != nil {
		if p.Disk.Removed || p.Disk.computeOnly {
			return invalid("Please specify a valid disk offering.")
		}
		if p.Policy != nil && p.Disk.policy != nil {
			return invalid("Storage policy cannot be defined on both compute and disk offering")
		}
		return nil
	}
	if valueOr(p.RootDiskSize, 1) <= 0 {
		return invalid("The Root disk size is of %d GB but it must be greater than 0.", *p.RootDiskSize)
	}
	if p.IsSystem {
		p.CustomizedIOPS = new(false)
	}
	if o.disk, err = p.diskParams.build(c, valueOr(p.RootDiskSize, 0), p.Tags); err != nil {
		return err
	}
	o.disk.name, o.disk.displayText, o.disk.computeOnly, o.disk.encrypt = o.name, o.displayText, true, p.EncryptRoot
	return nil
}
