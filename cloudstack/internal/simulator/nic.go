package simulator

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// A nicSpec is a NIC to create. The server chooses the addresses that are "".
type nicSpec struct {
	network      *network
	ip, ip6, mac string
	// last gives the NIC the highest device ID, which is what the ipaddress parameter of a deploy does to the default
	// NIC.
	last bool
}

func (spec nicSpec) checkNetwork(a *account) error {
	switch {
	case spec.network.Removed:
		return invalid("Unable to find network by id %d", spec.network.Num)
	case !spec.network.usableBy(a):
		return denied("Unable to use network with id= %s, permission denied", spec.network.ID)
	}
	return nil
}

// addFirstNICs gives a new instance all of its NICs, the first as its default, or none.
func (s *Server) addFirstNICs(vm *instance, specs []nicSpec) error {
	main := specs[0]
	if main.last {
		specs = append(slices.Clone(specs[1:]), main)
	}
	for _, spec := range specs {
		n, err := s.addNIC(vm, spec)
		if err != nil {
			for len(vm.nics) > 0 {
				s.removeNIC(vm.nics[0])
			}
			return err
		}
		n.isDefault = spec == main
	}
	return nil
}

// addNIC gives the instance a NIC with the lowest free device ID.
func (s *Server) addNIC(vm *instance, spec nicSpec) (*nic, error) {
	n := &nic{instance: vm, network: spec.network}
	if spec.mac != "" {
		mac, err := net.ParseMAC(spec.mac)
		if err != nil || mac[0]&1 != 0 {
			return nil, invalid("MAC address is not valid or not unicast: %s", spec.mac)
		}
		n.mac = mac.String()
		if first(s, func(other *nic) bool { return other.network == n.network && other.mac == n.mac }) != nil {
			return nil, internal("A NIC with this MAC address exists for network: %s", n.network.ID)
		}
	}
	if err := n.takeAddresses(spec); err != nil {
		return nil, err
	}
	for n.deviceID < len(vm.nics) && vm.nics[n.deviceID].deviceID == n.deviceID {
		n.deviceID++
	}
	vm.nics = slices.Insert(vm.nics, n.deviceID, insert(s, n))
	n.mac = cmp.Or(n.mac, fmt.Sprintf("02:01:00:%02x:%02x:%02x", n.network.Num&0xff, n.Num>>8&0xff, n.Num&0xff))
	return n, nil
}

func (n *nic) takeAddresses(spec nicSpec) error {
	if parsed, err := netip.ParseAddr(spec.ip); spec.ip != "" && (err != nil || !parsed.Is4()) {
		return invalid("Invalid specified IPv4 address %s", spec.ip)
	}
	ip, err := n.network.allocateIP(spec.ip)
	ip6, err6 := n.network.allocateIPv6(spec.ip6)
	if err != nil || err6 != nil {
		n.network.releaseIP(ip)
		n.network.releaseIP(ip6)
		return engine.Uncaught(&engine.Error{
			Code: codeInternal, Cause: engine.CauseUnlisted,
			Text: fmt.Sprintf("Unable to acquire Guest IP address for network %s",
				n.network),
		})
	}
	n.ip, _ = netip.ParseAddr(ip) // "" is no address.
	n.ip6, _ = netip.ParseAddr(ip6)
	return nil
}

func (s *Server) removeNIC(n *nic) {
	for len(n.secondaries) > 0 {
		s.removeSecondaryIP(n.secondaries[0])
	}
	n.network.releaseIP(addressText(n.ip))
	n.network.releaseIP(addressText(n.ip6))
	n.instance.nics = slices.DeleteFunc(n.instance.nics, func(other *nic) bool { return other == n })
	n.Removed = true
}

type nicReply struct {
	ID           string             `json:"id"`
	NetworkID    string             `json:"networkid"`
	NetworkName  string             `json:"networkname"`
	Netmask      string             `json:"netmask,omitempty"`
	Gateway      string             `json:"gateway,omitempty"`
	IPAddress    string             `json:"ipaddress,omitempty"`
	IsolationURI string             `json:"isolationuri,omitempty"`
	BroadcastURI string             `json:"broadcasturi,omitempty"`
	TrafficType  string             `json:"traffictype"`
	Type         string             `json:"type"`
	IsDefault    bool               `json:"isdefault"`
	MACAddress   string             `json:"macaddress"`
	IP6Gateway   string             `json:"ip6gateway,omitempty"`
	IP6CIDR      string             `json:"ip6cidr,omitempty"`
	IP6Address   string             `json:"ip6address,omitempty"`
	Secondaries  []secondaryIPReply `json:"secondaryip"`
	DHCPOptions  []string           `json:"extradhcpoption"`
	DeviceID     string             `json:"deviceid"`
	InstanceID   string             `json:"virtualmachineid,omitempty"`
	VPCID        string             `json:"vpcid,omitempty"`
	VPCName      string             `json:"vpcname,omitempty"`
	Enabled      bool               `json:"enabled"`
	staticNATFields
}

func (n *nic) reply() nicReply {
	in := n.network
	r := nicReply{
		ID: n.ID, NetworkID: in.ID, NetworkName: in.name, TrafficType: "Guest", Type: in.offering.guestType,
		IsDefault:  n.isDefault,
		MACAddress: n.mac, Secondaries: each(n.secondaries, (*secondaryIP).reply), DHCPOptions: []string{},
		DeviceID: strconv.Itoa(n.deviceID), Enabled: true,
	}
	if n.ip.IsValid() {
		r.IPAddress, r.Netmask, r.Gateway = n.ip.String(), in.netmask(), in.ip4.gatewayText()
	}
	if n.ip6.IsValid() {
		r.IP6Address, r.IP6CIDR, r.IP6Gateway = n.ip6.String(), in.ip6.cidr(), in.ip6.gatewayText()
	}
	if n.instance.host != nil && in.vlan != "" {
		r.IsolationURI, r.BroadcastURI = "vlan://"+in.vlan, "vlan://"+in.vlan
	}
	if in.vpc != nil {
		r.VPCID, r.VPCName = in.vpc.ID, in.vpc.name
	}
	return r
}

// nicOwnerParam is what the parameters of the NIC commands embed.
type nicOwnerParam struct {
	VM *instance `param:"virtualmachineid,required"`
}

func (p nicOwnerParam) target() *instance { return p.VM }

// nicAnswer is the instance as the NIC commands return it.
func (c *call) nicAnswer(vm *instance) reply { return c.instanceAnswer(vm, "nics", "diskoff") }

// jobless is [call.nicAnswer] for the commands whose result does not name their job.
func (c *call) jobless(vm *instance) reply {
	return one("virtualmachine", c.instanceReply(vm, instanceView{parts: []string{"nics", "diskoff"}}))
}

func addNicToVirtualMachine(c *call, p struct {
	nicOwnerParam
	Network               *network `param:"networkid,required"`
	IPAddress, MACAddress string
}) (reply, error) {
	vm, spec := p.VM, nicSpec{network: p.Network, ip: p.IPAddress, mac: p.MACAddress}
	switch err := spec.checkNetwork(vm.account); {
	case err != nil:
		return reply{}, err
	case vm.nicOn(p.Network) != nil:
		return reply{}, internal("A NIC already exists for VM:%s in network: %s", vm.instanceName(), p.Network.ID)
	case c.checkHostName(vm.name, []*network{p.Network}) != nil:
		return reply{}, internal("Network %s already has an Instance with host name: %s", p.Network.name, vm.name)
	case vm.state != instanceRunning && vm.state != instanceStopped:
		return reply{}, internal("Unable to add NIC to %[1]s: com.cloud.exception.ResourceUnavailableException: "+
			"Resource [DataCenter:%[2]d] is unreachable: Unable to add vm %[1]s to network, is not in the right state",
			vm, vm.zone.Num)
	}
	if vm.state == instanceRunning {
		if err := c.implementNetwork(p.Network); err != nil {
			return reply{}, err
		}
	}
	if err := c.chooseGPUsAgain(vm); err != nil {
		return reply{}, err
	}
	if _, err := c.addNIC(vm, spec); err != nil && engine.AsError(err).Cause == engine.CauseUnlisted {
		return reply{}, internal("Insufficient capacity when adding NIC to %s: "+
			"com.cloud.exception.InsufficientVirtualNetworkCapacityException: %vScope=interface "+
			"com.cloud.dc.DataCenter; id=%d", vm, err, vm.zone.Num)
	} else if err != nil {
		return reply{}, err
	}
	return c.nicAnswer(vm), nil
}

type nicParams struct {
	nicOwnerParam
	NIC *nic `param:"nicid,required"`
}

func (p nicParams) check() error {
	switch {
	case p.NIC.Removed:
		return invalid("Unable to find a NIC with ID %d", p.NIC.Num)
	case p.NIC.instance != p.VM:
		return invalid("NIC %s is not a NIC on %s", p.NIC.ID, p.VM)
	}
	return nil
}

func removeNicFromVirtualMachine(c *call, p nicParams) (reply, error) {
	n := p.NIC
	switch err := p.check(); {
	case err != nil:
		return reply{}, err
	case n.isDefault:
		return reply{}, invalid("Unable to remove NIC from %s in %s, NIC is default.", p.VM, n.network)
	case c.hasRulesTo(p.VM, n.ip) ||
		slices.ContainsFunc(n.secondaries, func(more *secondaryIP) bool { return c.hasRulesTo(p.VM, more.ip) }):
		return reply{}, invalid("Unable to remove NIC from %s in %s, NIC has associated Port forwarding or Load "+
			"balancer or Static NAT rules.", p.VM, n.network)
	case p.VM.offering.profile != nil && p.VM.host == nil: // It looks for the devices of a host that is null.
		return reply{}, internal("Command failed due to Internal Server Error")
	}
	if err := c.chooseGPUsAgain(p.VM); err != nil {
		return reply{}, err
	}
	c.removeNIC(n)
	return c.jobless(p.VM), nil
}

func updateDefaultNicForVirtualMachine(c *call, p nicParams) (reply, error) {
	if err := p.check(); err != nil {
		return reply{}, err
	}
	old, chosen := p.VM.defaultNIC(), p.NIC
	if old == chosen {
		return reply{}, internal("refusing to set default NIC because chosen NIC is already the default")
	}
	old.isDefault, chosen.isDefault = false, true
	old.deviceID, chosen.deviceID = chosen.deviceID, old.deviceID
	slices.SortFunc(p.VM.nics, func(a, b *nic) int { return cmp.Compare(a.deviceID, b.deviceID) })
	return c.jobless(p.VM), nil
}

// updateVMNicIP gives a NIC another IPv4 address, to which its rules follow.
func updateVMNicIP(c *call, p struct {
	NIC       *nic `param:"nicid,required"`
	IPAddress string
}) (reply, error) {
	n := p.NIC
	if n.Removed {
		return reply{}, invalid("There is no nic for the %d", n.Num)
	}
	switch err := c.checkAccess(n.instance.account); {
	case err != nil:
		return reply{}, err
	case n.network.offering.guestType == guestL2:
		return reply{}, invalid("UpdateVmNicIpCmd is not supported in L2 network")
	case n.instance.state != instanceStopped:
		return reply{}, invalid("VM is not Stopped, unable to update the vm nic having the specified id")
	}
	text, err := n.network.allocateIP(p.IPAddress)
	if err != nil {
		return reply{}, invalid("Allocating IP to guest NIC %s failed, please choose another IP", n.ID)
	}
	n.network.releaseIP(n.ip.String())
	from := guestTarget{n.instance, n.ip}
	n.ip = netip.MustParseAddr(text)
	c.moveRules(from, guestTarget{n.instance, n.ip})
	view := instanceView{parts: []string{"nics"}, restricted: true}
	return one("virtualmachine", c.instanceReply(n.instance, view)), nil
}

func (s *Server) moveRules(from, to guestTarget) {
	move := func(target *guestTarget) {
		if *target == from {
			*target = to
		}
	}
	for _, ip := range all[*publicIP](s) {
		move(&ip.staticNAT)
	}
	for _, r := range all[*addressRule](s) {
		move(&r.target)
		for i := range r.members {
			move(&r.members[i])
		}
	}
}

func listNics(c *call, p struct {
	nicOwnerParam
	NIC     *nic     `param:"nicid"`
	Network *network `param:"networkid"`
}) (reply, error) {
	if p.VM.Removed {
		return reply{}, failure(codeInternal, "Virtual machine id does not exist")
	}
	if err := c.checkAccess(p.VM.account); err != nil {
		return reply{}, err
	}
	rows := slices.DeleteFunc(slices.Clone(p.VM.nics),
		func(n *nic) bool { return !is(p.NIC, n) || !is(p.Network, n.network) })
	return page(c, "nic", rows, func(n *nic) nicReply {
		r := n.reply()
		r.InstanceID = p.VM.ID
		return r
	}), nil
}
