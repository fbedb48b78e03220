package simulator

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

var instanceFamily = family{
	commands: []command{
		asyncCommand("deployVirtualMachine", anyone, deployVirtualMachine).javaClass("user.vm.DeployVMCmd"),
		syncCommand("listVirtualMachines", anyone, listVirtualMachines),
		instanceJob("startVirtualMachine", startVirtualMachine),
		instanceJob("stopVirtualMachine", stopVirtualMachine),
		instanceJob("rebootVirtualMachine", rebootVirtualMachine),
		instanceJob("destroyVirtualMachine", destroyVirtualMachine),
		instanceJob("expungeVirtualMachine", expungeVirtualMachine),
		syncCommand("recoverVirtualMachine", anyone, recoverVirtualMachine),
		instanceJob("scaleVirtualMachine", scaleVirtualMachine),
		syncCommand("changeServiceForVirtualMachine", anyone, changeServiceForVirtualMachine),
		syncCommand("updateVirtualMachine", anyone, updateVirtualMachine),
		jobCommand("addResourceDetail", rootAdmin, addResourceDetail),
		syncCommand("resetUserDataForVirtualMachine", rootAdmin, resetUserDataForVirtualMachine),
		instanceJob("resetSSHKeyForVirtualMachine",
			resetSSHKeyForVirtualMachine).answersAs("resetSSHKeyforvirtualmachineresponse"),
		instanceJob("updateVMAffinityGroup", updateVMAffinityGroup).answersAs("updatevirtualmachineresponse"),
		instanceJob("addNicToVirtualMachine", addNicToVirtualMachine),
		instanceJob("removeNicFromVirtualMachine", removeNicFromVirtualMachine),
		instanceJob("updateDefaultNicForVirtualMachine", updateDefaultNicForVirtualMachine),
		jobCommand("updateVmNicIp", anyone, updateVMNicIP),
		syncCommand("listNics", anyone, listNics),
		asyncCommand("addIpToNic", anyone, addIPToNic).answersAs("addiptovmnicresponse"),
		jobCommand("removeIpFromNic", anyone, removeIPFromNic),
	},
	settings: []setting{
		{name: "vm.userdata.max.length", value: "32768"},
		{name: "user.vm.denied.details",
			value: "rootdisksize, cpuOvercommitRatio, memoryOvercommitRatio, " + detailCapacityFreed},
		{name: "user.vm.readonly.details", value: "dataDiskController, rootDiskController, " +
			"backupValidationCommandTimeout, backupValidationScreenshotWait, backupValidationBootTimeout"},
		{name: "expunge.delay", value: "86400"},
	},
	usage: func(s *Server, a *account, total *amounts) {
		for _, vm := range where(s, func(vm *instance) bool { return vm.account == a && vm.live() && !vm.hidden }) {
			for t, amount := range instanceAmounts(vm.offering, vm.size()) {
				total[t] += amount
			}
		}
	},
	owned: func(s *Server, a *account) []string {
		if first(s, func(vm *instance) bool { return vm.account == a }) != nil {
			return []string{"instances"}
		}
		return nil
	},
	cleanUp: func(s *Server, a *account) {
		for _, vm := range where(s, func(vm *instance) bool { return vm.account == a }) {
			s.expungeInstance(vm)
		}
	},
	taggable: []tagKind{taggable[*instance]("UserVm")},
	network: networkHooks{inUse: func(s *Server, n *network) bool {
		return first(s, func(card *nic) bool { return card.network == n }) != nil
	}},
}

// instanceParam is what the parameters of a command on one instance embed.
type instanceParam struct {
	VM *instance `param:"id,required"`
}

func (p instanceParam) target() *instance { return p.VM }

// instanceJob declares an asynchronous command on an instance that exists and that the caller may use.
func instanceJob[P interface{ target() *instance }](name string, handle func(*call, P) (reply, error)) command {
	return asyncCommand(name, anyone, func(c *call, p P) (work, error) {
		vm := p.target()
		if !vm.Removed {
			if err := c.checkAccess(vm.account); err != nil {
				return work{}, err
			}
		}
		return work{InstanceType: "VirtualMachine", InstanceID: vm.ID, Run: func() (reply, error) {
			if text := expungedTexts[name]; vm.Removed && text != "" {
				return reply{}, invalid("%s", strings.ReplaceAll(text, "#", strconv.FormatInt(vm.Num, 10)))
			}
			if err := c.checkInstance(vm); err != nil {
				return reply{}, err
			}
			return handle(c, p)
		}}, nil
	})
}

// expungedTexts has the commands with words of their own for an expunged instance, whose row number is #.
var expungedTexts = map[string]string{
	"scaleVirtualMachine":          "Unable to find VM's UUID",
	"resetSSHKeyForVirtualMachine": "unable to find an Instance by id#",
}

// checkInstance refuses an instance that is expunged or is not the caller's.
func (c *call) checkInstance(vm *instance) error {
	return c.checkOwned(vm, "unable to find a virtual machine with id %d")
}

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
	// displayName is "" until one is chosen.
	name, displayName, state string
	creator                  *user
	updated                  time.Time
	zone                     *zone
	offering                 *serviceOffering
	template                 *template
	// iso is in the CD drive. isoHypervisor is set if the instance's template is an ISO.
	iso            *template
	isoHypervisor  string
	backupOffering *backupOffering
	// host is set while the instance runs, and lastHost once it has run.
	host, lastHost *host
	// nics is in the order of the device IDs.
	nics           []*nic
	details        map[string]string
	group          *instanceGroup
	affinityGroups []*affinityGroup
	securityGroups []*securityGroup
	guestData
	// scaleGroup is the autoscale group that started the instance, until that gives it up.
	scaleGroup *scaleGroup
	// vmType is "cksnode" for the node of a Kubernetes cluster.
	vmType                                 string
	highlyAvailable, scalable, isProtected bool
	// hidden is set by displayvm=false. Only a root admin who asks for hidden instances then sees it.
	hidden bool
}

type instanceGroup struct {
	record
	owner
	name string
}

type nic struct {
	record
	instance *instance
	network  *network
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
func (vm *instance) instanceName() string { return fmt.Sprintf("i-%d-%d-VM", vm.account.Num, vm.Num) }

func (vm *instance) gpuHolderStatus() (name, state string) { return vm.instanceName(), vm.state }

func (vm *instance) String() string {
	return fmt.Sprintf(`VM instance {"id":%d,"instanceName":%q,"state":%q,"type":"User","uuid":%q}`, vm.Num,
		vm.instanceName(), vm.state, vm.ID)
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

// nicOn returns the instance's NIC in the network, or nil.
func (vm *instance) nicOn(in *network) *nic {
	for _, n := range vm.nics {
		if n.network == in {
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

// Keys of the details that the server writes.
const (
	detailRootSize      = "rootdisksize"
	detailNeverStarted  = "deployvm"
	detailCapacityFreed = "Message.ReservedCapacityFreed.Flag"
	detailPublicKey     = "SSH.PublicKey"
	detailKeyPairs      = "SSH.KeyPairNames"
	detailUEFI          = "UEFI"
)

// An instanceSize is a number of CPUs, their speed in MHz, and memory in MB.
type instanceSize struct{ cpuNumber, cpuSpeed, memory int }

// sizeOn returns the offering's size, with the details filling in what it leaves open.
func sizeOn(o *serviceOffering, details map[string]string) instanceSize {
	pick := func(fixed *int, key string) int {
		chosen, _ := strconv.Atoi(details[key]) // A missing value is 0.
		return valueOr(fixed, chosen)
	}
	return instanceSize{
		pick(o.cpuNumber, detailCPUNumber), pick(o.cpuSpeed, detailCPUSpeed), pick(o.memory, detailMemory),
	}
}

func (vm *instance) size() instanceSize { return sizeOn(vm.offering, vm.details) }

// checkSized is the crash of a command on an instance whose size went with its details. class is where it happens.
func (vm *instance) checkSized(class string) error {
	if vm.size().cpuNumber > 0 {
		return nil
	}
	return failure(codeInternal, `Cannot invoke "java.lang.Integer.intValue()" because the return value of `+
		`"com.cloud.%s.getCpu()" is null`, class)
}

// gpus returns how many devices an instance of the offering needs.
func (o *serviceOffering) gpus() int {
	if o.profile == nil {
		return 0
	}
	return valueOr(o.gpuCount, 1)
}

// instanceAmounts is what an instance of that offering and size counts toward the limits, its volumes aside.
func instanceAmounts(o *serviceOffering, size instanceSize) amounts {
	return amounts{
		resourceInstance: 1, resourceCPU: int64(size.cpuNumber), resourceMemory: int64(size.memory),
		resourceGPU: int64(o.gpus()),
	}
}
