package simulator

import (
	"fmt"
	"net/netip"
	"strconv"
)

// States of an instance. An expunged one is a removed row in state Expunging.
const (
	instanceStarting  = "Starting"
	instanceRunning   = "Running"
	instanceStopped   = "Stopped"
	instanceError     = "Error"
	instanceDestroyed = "Destroyed"
	instanceExpunging = "Expunging"
)

type instance struct {
	record
	owner
	tagged
	name, displayName, state string
	zone                     *zone
	offering                 *serviceOffering
	// host is set while the instance runs, and lastHost once it has run.
	host, lastHost *host
	// nics is in the order of the device IDs.
	nics    []*nic
	details map[string]string

	template           *template
	affinityGroups     []*affinityGroup
	registeredUserData *userData
}

type nic struct {
	record
	instance *instance
	// ip and ip6 are invalid where the network gives no such address.
	ip, ip6     netip.Addr
	mac         string
	deviceID    int
	isDefault   bool
	secondaries []*secondaryIP
}

// A secondaryIP is a further address of a NIC.
type secondaryIP struct {
	record
	nic *nic
	ip  netip.Addr
}

// instanceName is the name under which the hypervisor knows the instance.
func (vm *instance) instanceName() string { return fmt.Sprintf("i-%d-%d-VM", vm.account.num, vm.num) }

func (vm *instance) gpuHolderStatus() (name, state string) { return vm.instanceName(), vm.state }

func (vm *instance) String() string {
	return fmt.Sprintf(`VM instance {"id":%d,"instanceName":%q,"state":%q,"type":"User","uuid":%q}`, vm.num, vm.instanceName(), vm.state, vm.id)
}

// live is false for an instance that is destroyed or failed to deploy, which counts toward no limit.
func (vm *instance) live() bool {
	return vm.state != instanceError && vm.state != instanceDestroyed && vm.state != instanceExpunging
}

// defaultNIC returns the NIC of the default route, or nil.
func (vm *instance) defaultNIC() *nic {
	for _, n := range vm.nics {
		if n.isDefault {
			return n
		}
	}
	return nil
}

// holds reports whether the address is the NIC's own or one of its secondary ones.
func (n *nic) holds(ip netip.Addr) bool {
	for _, secondary := range n.secondaries {
		if secondary.ip == ip {
			return true
		}
	}
	return ip.IsValid() && (n.ip == ip || n.ip6 == ip)
}

// Keys of the details that hold what a custom offering leaves open.
const (
	detailCPUNumber = "cpuNumber"
	detailCPUSpeed  = "cpuSpeed"
	detailMemory    = "memory"
)

// An instanceSize is a number of CPUs, their speed in MHz, and memory in MB.
type instanceSize struct{ cpuNumber, cpuSpeed, memory int }

// sizeOn returns the offering's size, with the details filling in what it leaves open.
func sizeOn(o *serviceOffering, details map[string]string) instanceSize {
	pick := func(fixed *int, key string) int {
		chosen, _ := strconv.Atoi(details[key]) // A missing value is 0.
		return valueOr(fixed, chosen)
	}
	return instanceSize{pick(o.cpuNumber, detailCPUNumber), pick(o.cpuSpeed, detailCPUSpeed), pick(o.memory, detailMemory)}
}

func (vm *instance) size() instanceSize { return sizeOn(vm.offering, vm.details) }

// gpus returns how many devices an instance of the offering needs.
func (o *serviceOffering) gpus() int {
	if o.profile == nil {
		return 0
	}
	return valueOr(o.gpuCount, 1)
}
