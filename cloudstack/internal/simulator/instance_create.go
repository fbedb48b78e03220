package simulator

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"strconv"
)

// An instanceSpec is an instance to create. It needs an owner, a zone, an offering, a template and a NIC.
type instanceSpec struct {
	owner
	creator           *user
	name, displayName string
	zone              *zone
	offering          *serviceOffering
	template          *template
	nics              []nicSpec
	// details holds the size for a custom offering, and "rootdisksize" in GiB.
	details map[string]string
	// rootOffering replaces the service offering's own disk offering.
	rootOffering *diskOffering
	// dataOffering adds a data volume of dataSize bytes.
	dataOffering *diskOffering
	dataSize     int64
	vmType       string
	// isoHypervisor is set if the template is an ISO.
	isoHypervisor string
}

// createInstance checks a spec and the owner's limits, and stores a stopped instance with its NICs and volumes.
// [Server.startInstance] runs it, and [Server.expungeInstance] removes it.
func (s *Server) createInstance(spec instanceSpec) (*instance, error) {
	details := map[string]string{}
	maps.Copy(details, spec.template.details)
	maps.Copy(details, spec.details)
	for key := range spec.details {
		if sameName(key, "BIOS") {
			delete(details, key)
			delete(details, detailUEFI)
		} else if cmp.Or(spec.isoHypervisor, spec.template.hypervisor) != "KVM" &&
			(sameName(key, "iothreads") || sameName(key, "io.policy")) {
			delete(details, key)
		}
	}
	if spec.offering.customized {
		if err := s.checkCustomSize(spec.offering, spec.details); err != nil {
			return nil, err
		}
	}
	rootOffering := cmp.Or(spec.rootOffering, spec.offering.disk)
	rootSize, err := rootVolumeSize(spec.template, rootOffering, details)
	if err != nil {
		return nil, err
	}
	if err := s.checkLimits(spec.account, spec.amounts(rootSize)); err != nil {
		return nil, err
	}
	if err := s.checkHostName(spec.name, each(spec.nics, func(n nicSpec) *network { return n.network })); err != nil {
		return nil, err
	}
	details[detailNeverStarted] = "true"
	vm := insert(s, &instance{
		owner: spec.owner, creator: spec.creator, displayName: spec.displayName, state: instanceStopped,
		zone:     spec.zone,
		offering: spec.offering, template: spec.template, details: details, vmType: spec.vmType,
		highlyAvailable: spec.offering.offerHA,
		scalable: spec.template.dynamicallyScalable && spec.offering.dynamicScaling &&
			s.settingBool("enable.dynamic.scale.vm", spec.zone),
	})
	if spec.template.isISO() {
		vm.iso, vm.isoHypervisor = spec.template, spec.isoHypervisor
	}
	vm.name = cmp.Or(spec.name, "VM-"+vm.ID)
	if err := s.addFirstNICs(vm, spec.nics); err != nil {
		erase(s, vm)
		return nil, err
	}
	s.addRootVolume(vm, spec.template, rootOffering, rootSize)
	if spec.dataOffering != nil {
		s.addDataVolume(vm, spec.dataOffering, spec.dataSize, 1)
	}
	return vm, nil
}

func (spec instanceSpec) amounts(rootSize int64) amounts {
	sizes := []int64{rootSize}
	if spec.dataOffering != nil {
		sizes = append(sizes, spec.dataSize)
	}
	total := instanceAmounts(spec.offering, sizeOn(spec.offering, spec.details))
	for t, amount := range volumeAmounts(sizes...) {
		total[t] += amount
	}
	return total
}

// rootVolumeSize returns the bytes of a new root volume. An offering's own size wins, and is written into the details.
func rootVolumeSize(t *template, o *diskOffering, details map[string]string) (int64, error) {
	text, chosen := details[detailRootSize]
	size, _ := strconv.ParseInt(text, 10, 32) // Other text is refused as 0.
	switch {
	case chosen && size <= 0:
		return 0, invalid("Root disk size should be a positive number.")
	case o.size > 0:
		size, details[detailRootSize] = o.size, strconv.FormatInt(o.size, 10)
	case !chosen:
		return t.size, nil
	}
	if size*gibibyte < t.size {
		return 0, invalid("Unsupported: rootdisksize override (%d GB) is smaller than template size (%d GB)", size,
			t.size/gibibyte)
	}
	return size * gibibyte, nil
}

// checkCustomSize demands exactly the values that a custom offering leaves open, within its bounds.
func (s *Server) checkCustomSize(o *serviceOffering, details map[string]string) error {
	if len(details) == 0 {
		return invalid("Need to specify custom parameter values cpu, cpu speed and memory when using custom offering")
	}
	bound := func(text string, fallback int) int {
		number, _ := strconv.Atoi(text) // No bound is 0.
		return cmp.Or(number, fallback)
	}
	check := func(what, key string, fixed *int, least, most int) error {
		text, sent := details[key]
		switch value := bound(text, -1); {
		case fixed != nil && sent:
			return invalid("The %s of this offering id:%s is not customizable. This is predefined as %d.", what, o.ID,
				*fixed)
		case fixed == nil && (value < least || value > most):
			return invalid("Invalid %s value, specify a value between %d and %d", what, least, most)
		}
		return nil
	}
	highest := func(key, setting string) int {
		return min(bound(o.details[key], math.MaxInt32), bound(s.setting(setting), math.MaxInt32))
	}
	return cmp.Or(
		check("CPU cores", detailCPUNumber, o.cpuNumber, bound(o.details["mincpunumber"], 1),
			highest("maxcpunumber", "vm.serviceoffering.cpu.cores.max")),
		check("CPU speed", detailCPUSpeed, o.cpuSpeed, 1, math.MaxInt32),
		check("memory", detailMemory, o.memory, bound(o.details["minmemory"], 32),
			highest("maxmemory", "vm.serviceoffering.ram.size.max")))
}

func hasSizeDetail(details map[string]string) bool {
	return cmp.Or(details[detailCPUNumber], details[detailCPUSpeed], details[detailMemory]) != ""
}

var hostNamePattern = regexp.MustCompile(`^[a-zA-Z]([a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?$`)

// checkHostNameForm is the server's check of a name parameter.
func (c *call) checkHostNameForm(name *string) error {
	if name != nil && !hostNamePattern.MatchString(*name) {
		return c.BadParam(`invalid value. Invalid value provided for API arg: name - it can contain ASCII letters ` +
			`'a' through 'z', the digits '0' through '9', and the hyphen ('-'), must be between 1 and 63 characters ` +
			`long, and can't start or end with "-" and can't start with digit`)
	}
	return nil
}

// checkHostName refuses a name that an instance in one of the networks has, be that one destroyed.
func (s *Server) checkHostName(name string, networks []*network) error {
	for _, in := range networks {
		if first(s, func(n *nic) bool { return n.network == in && n.instance.name == name }) != nil {
			return invalid("The vm with hostName %s already exists in the network domain: %s; network=%s", name,
				in.networkDomain, in.name)
		}
	}
	return nil
}
