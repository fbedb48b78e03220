package simulator

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type deployParams struct {
	ownerParams
	Zone         *zone            `param:"zoneid,required"`
	Offering     *serviceOffering `param:"serviceofferingid,required"`
	Template     *template        `param:"templateid,required"`
	Name         *string
	DisplayName  string
	Group        *string
	StartVM      *bool
	Password     string
	Details      paramMap
	RootDiskSize *int64
	RootOffering *diskOffering `param:"overridediskofferingid,since"`
	DataOffering *diskOffering `param:"diskofferingid"`
	Size         *int64
	Hypervisor   string
	BootType     string
	BootMode     string
	deployNetworkParams
	placementParams
	keyPairParams
	userDataParams
	affinityGroupParams
	securityGroupParams
}

func deployVirtualMachine(c *call, p deployParams) (work, error) {
	if !c.isRoot() {
		p.Cluster, p.Pod = nil, nil // Unlike a start, a deploy has these parameters only for the root admin.
	}
	if err := cmp.Or(c.checkHostNameForm(p.Name), p.check(c), p.checkNICNetworks(c)); err != nil {
		return work{}, err
	}
	if !p.Template.isISO() {
		p.Hypervisor = ""
	} else if err := p.installFromISO(c); err != nil {
		return work{}, err
	}
	spec, err := p.spec(c)
	if err != nil {
		return work{}, err
	}
	equip, err := p.equipment(c, spec)
	if err != nil {
		return work{}, err
	}
	vm, err := c.createInstance(spec)
	if err != nil {
		return work{}, err
	}
	equip(vm)
	start := valueOr(p.StartVM, true)
	if start {
		vm.state = instanceStarting
	}
	return work{ID: vm.ID, InstanceType: "VirtualMachine", Abort: func() { c.failInstance(vm) },
		Run: func() (reply, error) {
			if !start {
				return c.instanceAnswer(vm), nil
			}
			if vm.state != instanceStarting {
				return reply{}, internal("Unable to orchestrate the start of %s", vm)
			}
			vm.state = instanceStopped
			answer, err := c.startAndAnswer(vm, p.placementParams, cmp.Or(p.Password, rand.Text()[:6]))
			if err != nil {
				c.failInstance(vm)
			}
			return answer, err
		}}, nil
}

func (p deployParams) spec(c *call) (spec instanceSpec, err error) {
	spec = instanceSpec{
		creator: c.user, name: valueOr(p.Name, ""), displayName: p.DisplayName, zone: p.Zone, offering: p.Offering,
		template: p.Template, isoHypervisor: p.Hypervisor,
		rootOffering: p.RootOffering, dataOffering: p.DataOffering,
	}
	if spec.owner, err = c.resolveOwner(p.ownerParams); err != nil {
		return spec, err
	}
	if spec.details, err = p.details(); err != nil {
		return spec, err
	}
	if err := spec.checkSources(); err != nil {
		return spec, err
	}
	if _, chosen := spec.details[detailRootSize]; p.RootOffering != nil && p.RootOffering.customized && !chosen {
		return spec, invalid("This disk offering requires a custom size specified")
	}
	if p.DataOffering != nil {
		if spec.dataSize, err = c.dataVolumeSize(p.DataOffering, p.Size); err != nil {
			return spec, err
		}
	}
	spec.nics, err = p.nics(c, spec.owner, p.Zone)
	return spec, err
}

func (p deployParams) details() (map[string]string, error) {
	details := p.Details.Merged()
	for key := range details {
		if strings.HasPrefix(strings.ToLower(key), "extraconfig") {
			return nil, invalid("detail name should not start with extraconfig")
		}
	}
	if _, chosen := details[detailRootSize]; !chosen && p.RootDiskSize != nil {
		details[detailRootSize] = strconv.FormatInt(*p.RootDiskSize, 10)
	}
	if p.BootType == "" {
		return details, nil
	}
	kind, mode := strings.ToUpper(p.BootType), strings.ToUpper(p.BootMode)
	if kind != detailUEFI && kind != "BIOS" || mode != "LEGACY" && mode != "SECURE" {
		return nil, invalid("bootmode must be specified for the VM with boot type: %s. Valid values are: [LEGACY, "+
			"SECURE]", kind)
	}
	details[kind] = mode
	return details, nil
}

// checkSources checks that the owner may use the zone, the offerings and the template.
func (spec instanceSpec) checkSources() error {
	o, t := spec.offering, spec.template
	switch {
	case spec.zone.Removed:
		return invalid("Unable to find zone by id=%d", spec.zone.Num)
	case o.Removed:
		return invalid("Unable to find service offering: %d", o.Num)
	case o.inactive:
		return invalid("Service offering is inactive: [%s].", o.ID)
	case !o.customized && hasSizeDetail(spec.details):
		return invalid("cpuNumber or cpuSpeed or memory should not be specified for static service offering")
	case !o.offeredTo(spec.account.domain) && spec.account.rank() != rootAdmin, !o.offeredIn(spec.zone):
		return denied("There's no way to confirm %s has access to service offering %s", spec.account, o.ID)
	case t.Removed:
		return invalid("Unable to use template %d", t.Num)
	case !t.usableBy(spec.account) && spec.account.rank() != rootAdmin:
		return denied("%s does not have permission to launch instances from template %s", spec.account, t.ID)
	case !t.availableIn(spec.zone):
		return invalid("The template %s is not available for use", t.ID)
	case spec.rootOffering != nil && o.strictDisk:
		return invalid("Cannot override disk offering id %d since provided service offering is strictly mapped to its "+
			"disk offering", spec.rootOffering.Num)
	}
	for _, d := range []*diskOffering{spec.rootOffering, spec.dataOffering} {
		if d != nil && (d.Removed || d.inactive) {
			return invalid("Unable to find disk offering %d", d.Num)
		}
	}
	return nil
}

// equipment checks the keys, the user data and the groups, and returns the function that gives them to the instance.
func (p deployParams) equipment(c *call, spec instanceSpec) (func(*instance), error) {
	keys, keysErr := p.keyDetails(c, spec.account)
	data, dataErr := p.guestData(c, spec.template)
	affinity, affinityErr := p.affinityGroups(c, spec.account)
	security, securityErr := p.securityGroups(c, spec.account)
	if err := cmp.Or(keysErr, dataErr, affinityErr, securityErr); err != nil {
		return nil, err
	}
	main := spec.nics[0].network
	if (len(keys) > 0 || data.userData != "" || spec.template.passwordEnabled) && !main.offering.offers("UserData") {
		return nil, invalid("Unable to deploy VM as UserData, SSH keypairs or a password are provided while deploying "+
			"the VM, but there is no support for UserData service in the default network %s", main.ID)
	}
	if !slices.ContainsFunc(spec.nics, func(n nicSpec) bool { return n.network.hasSecurityGroups() }) {
		if len(p.SecurityGroupIDs) > 0 {
			return nil, invalid("Can't create vm with security groups; security group feature is not enabled per zone")
		}
		security = nil // Names are dropped without a word.
	} else if fallback := c.findSecurityGroup(spec.account, "default"); len(security) == 0 && fallback != nil {
		security = []*securityGroup{fallback}
	}
	return func(vm *instance) {
		maps.Copy(vm.details, keys)
		vm.guestData, vm.affinityGroups, vm.securityGroups = data, affinity, security
		c.joinGroup(vm, p.Group)
	}, nil
}

type deployNetworkParams struct {
	Networks                          []*network `param:"networkids"`
	IPAddress, IP6Address, MACAddress string
	IPToNetworkList, NICNetworkList   paramMap
}

// checkNICNetworks checks a parameter that only the NICs of an OVA template would use.
func (p deployNetworkParams) checkNICNetworks(c *call) error {
	if len(p.NICNetworkList) > 0 &&
		(len(p.Networks) > 0 || len(p.IPToNetworkList) > 0 || p.IPAddress != "" || p.IP6Address != "") {
		return invalid("nicnetworklist can't be specified along with networkids, ipaddress, iptonetworklist")
	}
	for _, entry := range p.NICNetworkList {
		number := entry["nic"]
		if _, err := strconv.Atoi(number); err != nil {
			number = "null"
		}
		if number == "null" || find[*network](c, entry["network"]) == nil {
			return invalid("Network ID: %s for NIC ID: %s is invalid", entry["network"], number)
		}
	}
	return nil
}

func (p deployNetworkParams) nics(c *call, o owner, z *zone) ([]nicSpec, error) {
	if len(p.IPToNetworkList) > 0 && (len(p.Networks) > 0 || p.IPAddress != "" || p.IP6Address != "") {
		return nil, invalid("NetworkIds and ipAddress can't be specified along with ipToNetworkMap parameter")
	}
	specs := each(p.Networks, func(n *network) nicSpec { return nicSpec{network: n} })
	for _, entry := range p.IPToNetworkList {
		n := find[*network](c, entry["networkid"])
		if n == nil {
			return nil, invalid("Unable to translate and find entity with networkId: %s", entry["networkid"])
		}
		specs = append(specs, nicSpec{network: n, ip: entry["ip"], ip6: entry["ipv6"], mac: entry["mac"]})
	}
	if len(specs) == 0 {
		n, err := c.defaultNetwork(o, z)
		if err != nil {
			return nil, err
		}
		specs = append(specs, nicSpec{network: n})
	}
	if len(p.IPToNetworkList) == 0 {
		specs[0].ip, specs[0].ip6, specs[0].mac = p.IPAddress, p.IP6Address, p.MACAddress
		specs[0].last = p.IPAddress != ""
	}
	for _, spec := range specs {
		if err := spec.checkNetwork(o.account); err != nil {
			return nil, err
		}
	}
	return specs, nil
}

// defaultNetwork returns the owner's only isolated network with source NAT, which it makes if there is none.
func (s *Server) defaultNetwork(o owner, z *zone) (*network, error) {
	own := where(s, func(n *network) bool {
		return n.account == o.account && n.zone == z && n.vpc == nil && n.offering.offers("SourceNat")
	})
	switch len(own) {
	case 0:
		required := first(s, func(offering *networkOffering) bool { return offering.required })
		return s.addIsolatedNetwork(o, z, required, o.account.name+"-network"), nil
	case 1:
		return own[0], nil
	}
	return nil, invalid("More than 1 default Isolated networks are found for account %s; please specify networkIds",
		o.account)
}
