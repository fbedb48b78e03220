package simulator

import (
	"cmp"
	"net/netip"
	"slices"
)

type publicIPReply struct {
	ID        string `json:"id"`
	IPAddress string `json:"ipaddress"`
	Allocated string `json:"allocated,omitempty"`
	ZoneID    string `json:"zoneid"`
	ZoneName  string `json:"zonename"`
	SourceNAT bool   `json:"issourcenat"`
	ownerFields
	ForVirtualNetwork bool   `json:"forvirtualnetwork"`
	VLANID            string `json:"vlanid,omitempty"`
	VLANName          string `json:"vlanname,omitempty"`
	StaticNAT         bool   `json:"isstaticnat"`
	System            bool   `json:"issystem"`
	targetFields
	VMType            string     `json:"virtualmachinetype,omitempty"`
	VMAddress         string     `json:"vmipaddress,omitempty"`
	GuestNetworkID    string     `json:"associatednetworkid,omitempty"`
	GuestNetworkName  string     `json:"associatednetworkname,omitempty"`
	NetworkID         string     `json:"networkid"`
	State             string     `json:"state"`
	PhysicalNetworkID string     `json:"physicalnetworkid"`
	Purpose           string     `json:"purpose,omitempty"`
	VPCID             string     `json:"vpcid,omitempty"`
	VPCName           string     `json:"vpcname,omitempty"`
	Tags              []tagReply `json:"tags"`
	Portable          bool       `json:"isportable"`
	ForDisplay        bool       `json:"fordisplay,omitempty"`
	HasRules          bool       `json:"hasrules"`
	ForSystemVMs      bool       `json:"forsystemvms"`
	ForProvider       bool       `json:"forprovider"`
	HasAnnotations    bool       `json:"hasannotations"`
}

type targetFields struct {
	VMID          string `json:"virtualmachineid,omitempty"`
	VMName        string `json:"virtualmachinename,omitempty"`
	VMDisplayName string `json:"virtualmachinedisplayname,omitempty"`
}

func (t guestTarget) fields() targetFields {
	return targetFields{t.vm.ID, t.vm.name, cmp.Or(t.vm.displayName, t.vm.name)}
}

type staticNATFields struct {
	PublicIPID string `json:"publicipid,omitempty"`
	PublicIP   string `json:"publicip,omitempty"`
}

// addStaticNAT shows a public address on the instance that it is mapped to, and on that NIC.
func (s *Server) addStaticNAT(r *instanceReply, vm *instance) {
	for _, ip := range where(s, func(ip *publicIP) bool { return ip.staticNAT.vm == vm }) {
		r.staticNATFields = staticNATFields{ip.ID, ip.address.String()}
		if at := slices.IndexFunc(r.NICs,
			func(card nicReply) bool { return card.NetworkID == ip.network.ID }); at >= 0 {
			r.NICs[at].staticNATFields = r.staticNATFields
		}
	}
}

func (ip *publicIP) state() string {
	switch {
	case ip.Removed && ip.systemVM == nil:
		return "Free"
	case ip.allocating:
		return "Allocating"
	}
	return "Allocated"
}

func (c *call) publicIPReply(ip *publicIP) publicIPReply {
	r := publicIPReply{
		ID: ip.ID, IPAddress: ip.address.String(), ZoneID: ip.vlan.zone.ID, ZoneName: ip.vlan.zone.name,
		SourceNAT:         ip.sourceNAT,
		ForVirtualNetwork: true, NetworkID: ip.vlan.networkID, State: ip.state(),
		PhysicalNetworkID: ip.vlan.physicalNetworkID,
		Tags:              tagReplies("PublicIpAddress", ip), Portable: ip.portable != nil, ForDisplay: c.isRoot(),
		HasRules: len(c.rulesOn(ip)) > 0,
	}
	if c.isRoot() {
		r.VLANID, r.VLANName = ip.vlan.ID, ip.vlan.vlan
		if ip.portable != nil {
			r.VLANID, r.VLANName = ip.portable.ID, ip.portable.vlan
		}
	}
	if !ip.Removed {
		r.Allocated, r.ownerFields = date(ip.since), ip.ownerFields()
	}
	if vm := ip.systemVM; vm != nil {
		r.Allocated, r.ownerFields = date(vm.Created), owner{c.systemAccount()}.ownerFields()
		r.System, r.Purpose, r.VMID, r.VMName = true, "Lb", vm.ID, vm.reply().Name
		r.VMType = map[string]string{storageVMType: "SecondaryStorageVm", proxyVMType: "ConsoleProxy"}[vm.kind]
	}
	if ip.network != nil {
		r.GuestNetworkID, r.GuestNetworkName = ip.network.ID, ip.network.name
	}
	if ip.vpc != nil {
		r.VPCID, r.VPCName = ip.vpc.ID, ip.vpc.name
	}
	if ip.staticNAT.vm != nil {
		r.StaticNAT, r.targetFields, r.VMType, r.VMAddress = true, ip.staticNAT.fields(), "User",
			ip.staticNAT.ip.String()
	}
	return r
}

type associateParams struct {
	ownerParams
	Zone       *zone    `param:"zoneid"`
	Network    *network `param:"networkid"`
	VPC        *vpc     `param:"vpcid"`
	IPAddress  string
	IsPortable bool
}

// placeAddress fills in the zone and the network where the request leaves them open, and returns the owner.
func (c *call) placeAddress(p *associateParams) (owner, error) {
	o, err := c.resolveOwner(p.ownerParams)
	named := p.Project != nil || p.Account != nil
	switch {
	case err != nil:
		return o, err
	case p.Network != nil && p.Network.Removed:
		return o, invalid("Unable to find Network by network id specified")
	case p.VPC != nil && p.VPC.Removed:
		return o, invalid("Can't find enabled VPC by ID specified")
	case p.VPC != nil:
		p.Zone, p.Network = p.VPC.zone, nil
		if !named {
			o = p.VPC.owner
		}
	case p.Network != nil:
		if p.Network.offering.guestType == guestShared {
			return o, invalid("Associate IP address can only be called on the shared networks in the advanced zone " +
				"with Firewall/Source Nat/Static Nat/Port Forwarding/Load balancing services enabled")
		}
		if p.Zone = p.Network.zone; !named {
			o = p.Network.owner
		}
	case p.Zone == nil:
		return o, invalid("Unable to figure out zone to assign IP to. Please specify either zoneId, or networkId, or " +
			"vpcId in the call")
	default:
		own := where(c, func(n *network) bool {
			return n.owner == o && n.zone == p.Zone && n.offering.guestType == guestIsolated
		})
		if len(own) == 0 {
			return o, invalid("Account name=%s domain=%s doesn't have virtual Networks in zone=%s", o.account.name,
				o.account.domain.name, p.Zone.name)
		}
		if len(own) > 1 {
			return o, invalid("Account has more than one isolated Network in the zone")
		}
		p.Network = own[0]
	}
	return o, c.checkAccess(o.account)
}

func associateIPAddress(c *call, p associateParams) (work, error) {
	o, err := c.placeAddress(&p)
	if err != nil {
		return work{}, err
	}
	var ip *publicIP
	if p.IsPortable {
		ip, err = c.allocatePortableIP(o, p.Zone)
	} else {
		ip, err = c.allocatePublicIP(o, p.Zone, p.IPAddress)
	}
	if err != nil {
		return work{}, err
	}
	ip.allocating = !p.IsPortable
	return work{ID: ip.ID, InstanceType: "IpAddress", Abort: func() { c.releasePublicIP(ip) },
		Run: func() (reply, error) {
			if err := c.attachAddress(ip, p.Network, p.VPC); err != nil {
				c.releasePublicIP(ip)
				return reply{}, err
			}
			// A network's address is described before it is marked as allocated.
			ip.allocating = p.VPC == nil && !p.IsPortable
			r := c.publicIPReply(ip)
			ip.allocating = false
			return one("ipaddress", r), nil
		}}, nil
}

func (s *Server) attachAddress(ip *publicIP, n *network, v *vpc) error {
	switch {
	case v != nil && v.Removed, n != nil && n.Removed, ip.Removed:
		return invalid("Invalid network id is given")
	case v != nil && v.owner != ip.owner, n != nil && n.owner != ip.owner:
		return invalid("The owner of the network is not the same as owner of the IP")
	case v != nil:
		ip.vpc, ip.sourceNAT = v, s.sourceNATOfVPC(v) == nil
	case n.vpc != nil:
		return invalid("Can't assign ip to the network directly when network belongs to VPC.Specify vpcId to " +
			"associate ip address to VPC")
	default:
		ip.network, ip.sourceNAT = n, n.offering.guestType == guestIsolated && s.sourceNATOf(n) == nil &&
			ip.portable == nil
	}
	return nil
}

func disassociateIPAddress(c *call, p struct {
	IP *publicIP `param:"id,required"`
}) (work, error) {
	ip := p.IP
	if ip.Removed && ip.portable != nil {
		return work{}, invalid("Unable to find IP address by ID=%d", ip.Num)
	}
	if ip.Removed {
		return work{}, internal("Unable to persist on DB, due to: Data truncation: Out of range value for column " +
			"'account_id' at row 1")
	}
	return work{InstanceType: "IpAddress", InstanceID: ip.ID, Run: func() (reply, error) {
		if ip.Removed {
			return success, nil
		}
		if err := c.checkAccess(ip.account); err != nil {
			return reply{}, err
		}
		if ip.sourceNAT && (ip.vpc != nil || ip.network.state != networkAllocated) {
			return reply{}, internal("IP address is used for source nat purposes and can not be disassociated.")
		}
		c.releasePublicIP(ip)
		return success, nil
	}}, nil
}

func listPublicIPAddresses(c *call, p struct {
	scopeParams
	ID                                      *publicIP
	Zone                                    *zone    `param:"zoneid"`
	Network                                 *network `param:"associatednetworkid"`
	VPC                                     *vpc     `param:"vpcid"`
	Range                                   *ipRange `param:"vlanid"`
	IPAddress, State                        *string
	Keyword                                 string
	IsSourceNAT, IsStaticNAT, AllocatedOnly *bool
	Tags                                    paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	free, keyword := c.isRoot() && !valueOr(p.AllocatedOnly, valueOr(p.State, "") != "Free"), like(p.Keyword)
	rows := withRemoved(c, func(ip *publicIP) bool {
		listed := ip.Removed && ip.portable == nil && free || !ip.Removed && visible(ip.account) ||
			ip.systemVM != nil && c.isRoot() && visible(c.systemAccount())
		return is(p.ID, ip) && listed &&
			is(p.Zone, ip.vlan.zone) && is(p.Network, ip.network) && is(p.VPC, ip.vpc) &&
			(p.Range == nil || p.Range.added == ip.vlan) &&
			nameIs(p.IPAddress, ip.address.String()) && nameIs(p.State, ip.state()) && keyword(ip.address.String()) &&
			equals(p.IsSourceNAT, ip.sourceNAT) && equals(p.IsStaticNAT, ip.staticNAT.vm != nil) && ip.hasAnyTag(p.Tags)
	})
	return page(c, "publicipaddress", rows, c.publicIPReply), nil
}

// targetIn returns where in the network an instance is reached: at the given address of its NIC, or else its main one.
func (c *call) targetIn(n *network, vm *instance, guestIP string) (guestTarget, error) {
	if vm.Removed || vm.state == instanceDestroyed {
		return guestTarget{}, invalid("Invalid user vm: %s", vm.ID)
	}
	at := slices.IndexFunc(vm.nics, func(card *nic) bool { return card.network == n })
	if at < 0 {
		return guestTarget{}, invalid("Vm doesn't belong to network associated with ipAddress")
	}
	target := guestTarget{vm, vm.nics[at].ip}
	if guestIP != "" {
		if target.ip, _ = netip.ParseAddr(guestIP); !vm.nics[at].holds(target.ip) {
			return guestTarget{}, invalid("IP Address is not in the VM nic's network ")
		}
	}
	return target, c.checkAccess(vm.account)
}

func enableStaticNAT(c *call, p struct {
	IP        *publicIP `param:"ipaddressid,required"`
	VM        *instance `param:"virtualmachineid,required"`
	Network   *network  `param:"networkid"`
	VMGuestIP string
}) (reply, error) {
	ip := p.IP
	if ip.portable != nil && !ip.Removed && c.checkAccess(ip.account) == nil {
		if err := c.transferPortableIP(ip, p.Network); err != nil {
			return reply{}, err
		}
	}
	n, err := c.usableRuleNetwork(ip, p.Network, "StaticNat")
	if err != nil {
		return reply{}, err
	}
	if !slices.ContainsFunc(p.VM.nics, func(card *nic) bool { return card.network == n }) {
		return reply{}, invalid("Vm doesn't belong to the network with specified id")
	}
	target, err := c.targetIn(n, p.VM, p.VMGuestIP)
	if err != nil {
		return reply{}, err
	}
	busy := first(c, func(r *addressRule) bool { return r.ip == ip && r.purpose != purposeFirewall })
	other := first(c, func(other *publicIP) bool { return other.staticNAT == target })
	switch {
	case ip.sourceNAT:
		return reply{}, invalid("Can't enable static, ip address %s is a sourceNat ip address", ip)
	case busy != nil:
		return reply{}, failure(codeRuleConflict,
			"Failed to enable static nat for the ip address %s as it already has %s rules assigned", ip, busy.purpose)
	case ip.staticNAT.vm != nil && ip.staticNAT.vm != p.VM:
		return reply{}, failure(codeRuleConflict, "Failed to enable static for the ip address %s and vm id=%d as it's "+
			"already assigned to another vm", ip, p.VM.Num)
	case other != nil:
		return reply{}, invalid("Failed to enable static nat on the  ip %s with Id %s as the vm %s with Id %s is "+
			"already associated with another public ip %s with id "+
			"%s", ip.address, ip.ID, p.VM.instanceName(), p.VM.ID, other.address,
			other.ID)
	case c.routerStarting(n):
		return reply{}, failure(codeInternal, "Failed to enable static NAT")
	}
	ip.network, ip.staticNAT = n, target
	return success, nil
}

// usableRuleNetwork is ruleNetwork for a caller, who must have access to the address.
func (c *call) usableRuleNetwork(ip *publicIP, named *network, service string) (*network, error) {
	n, err := ip.ruleNetwork(named, service)
	if err != nil {
		return nil, err
	}
	return n, c.checkAccess(ip.account)
}

func disableStaticNAT(c *call, p struct {
	IP *publicIP `param:"ipaddressid,required"`
}) (reply, error) {
	if p.IP.Removed {
		return reply{},
			invalid("Unable to create ip forwarding rule on address %s, invalid IP address specified.", p.IP.address)
	}
	if err := c.checkAccess(p.IP.account); err != nil {
		return reply{}, err
	}
	if p.IP.staticNAT.vm == nil {
		return reply{}, invalid("Specified IP address id is not associated with any vm Id")
	}
	if c.routerStarting(p.IP.network) {
		return reply{}, failure(codeInternal, "Failed to disable static NAT")
	}
	c.endStaticNAT(p.IP)
	return success, nil
}
