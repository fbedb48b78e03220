package simulator

import (
	"fmt"
	"net/netip"
	"slices"
	"time"
)

var systemVMFamily = family{
	commands: []command{
		syncCommand("listSystemVms", rootAdmin, listSystemVMs),
		jobCommand("destroySystemVm", rootAdmin, destroySystemVM),
	},
	seed: (*Server).scanZones,
}

const (
	storageVMType = "secondarystoragevm"
	proxyVMType   = "consoleproxy"
	// scanInterval is how often the server looks for zones that lack a system VM.
	scanInterval = 30 * time.Second
)

// A systemVM is a running console proxy or secondary storage VM.
type systemVM struct {
	record
	kind      string
	zone      *zone
	host      *host
	pool      *storagePool
	privateIP netip.Addr
	publicIP  *publicIP
	// storageRange is set for a secondary storage VM that started in a pod with one.
	storageRange *storageRange
}

func (s *Server) systemVMsIn(p *pod) []*systemVM {
	return where(s, func(vm *systemVM) bool { return vm.host.cluster.pod == p })
}

func (s *Server) scanZones() {
	for _, z := range all[*zone](s) {
		s.startSystemVMs(z)
	}
	s.After(scanInterval, s.scanZones)
}

// startSystemVMs starts those that an enabled zone lacks, if it has what they need.
func (s *Server) startSystemVMs(z *zone) {
	if z.allocationState != allocationEnabled || !s.hasImageStore(z) {
		return
	}
	for _, kind := range []string{storageVMType, proxyVMType} {
		if first(s, func(vm *systemVM) bool { return vm.zone == z && vm.kind == kind }) != nil {
			continue
		}
		h := first(s, func(h *host) bool { return h.zone() == z && h.usable() && s.poolFor(h) != nil })
		free := withRemoved(s, func(ip *publicIP) bool {
			return ip.vlan.zone == z && ip.isFree() && ip.vlan.account == nil && ip.vlan.domain == nil
		})
		if h == nil || len(free) == 0 || len(h.cluster.pod.ranges) == 0 {
			return
		}
		p := h.cluster.pod
		vm := insert(s, &systemVM{
			kind: kind, zone: z, host: h, pool: s.poolFor(h), privateIP: p.ranges[0].span().first,
			publicIP: free[len(free)-1], // Clear of the low addresses that people choose.
		})
		vm.publicIP.systemVM, z.hadSystemVMs = vm, true
		if kind == storageVMType {
			vm.storageRange = first(s, func(r *storageRange) bool { return r.pod == p })
			s.copyTemplatesTo(z)
		}
	}
}

// copyTemplatesTo gives a zone the templates that are meant for all zones.
func (s *Server) copyTemplatesTo(z *zone) {
	for _, t := range where(s, func(t *template) bool { return t.crossZones && !slices.Contains(t.zones, z) }) {
		t.zones = append(t.zones, z)
	}
}

func (s *Server) dropTemplatesFrom(z *zone) {
	for _, t := range all[*template](s) {
		t.zones = slices.DeleteFunc(t.zones, func(other *zone) bool { return other == z })
	}
}

type systemVMReply struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Kind       string `json:"systemvmtype"`
	State      string `json:"state"`
	AgentState string `json:"agentstate"`
	HostID     string `json:"hostid"`
	HostName   string `json:"hostname"`
	PrivateIP  string `json:"privateip"`
	PublicIP   string `json:"publicip"`
	Created    string `json:"created"`
	placeFields
}

func (vm *systemVM) reply() systemVMReply {
	prefix := map[string]string{storageVMType: "s", proxyVMType: "v"}[vm.kind]
	return systemVMReply{
		ID: vm.ID, Name: fmt.Sprintf("%s-%d-VM", prefix, vm.Num), Kind: vm.kind, State: "Running", AgentState: "Up",
		HostID: vm.host.ID, HostName: vm.host.name, PrivateIP: vm.privateIP.String(),
		PublicIP: vm.publicIP.address.String(), Created: date(vm.Created), placeFields: vm.host.cluster.pod.place(),
	}
}

func listSystemVMs(c *call, p struct {
	ID           *systemVM
	Zone         *zone        `param:"zoneid"`
	Pod          *pod         `param:"podid"`
	Host         *host        `param:"hostid"`
	Pool         *storagePool `param:"storageid"`
	SystemVMType *string
}) (reply, error) {
	// A new zone does not wait for the next scan, as nothing else here takes time.
	for _, z := range where(c, func(z *zone) bool { return !z.hadSystemVMs }) {
		c.startSystemVMs(z)
	}
	rows := narrow(c, p.ID, func(vm *systemVM) bool {
		return is(p.Zone, vm.zone) && is(p.Pod, vm.host.cluster.pod) && is(p.Host, vm.host) && is(p.Pool, vm.pool) &&
			nameIs(p.SystemVMType, vm.kind)
	})
	return page(c, "systemvm", rows, (*systemVM).reply), nil
}

func destroySystemVM(_ *call, p struct {
	VM *systemVM `param:"id,required"`
}) (reply, error) {
	if p.VM.Removed {
		return reply{}, invalid("Unable to find a system vm with specified vmId")
	}
	p.VM.Removed, p.VM.publicIP.systemVM = true, nil
	return one("systemvm", p.VM.reply()), nil
}
