package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestListsFollowASecondZone(t *testing.T) {
	c := newTestClient(t, Options{})
	s := c.server
	edge := s.addZone("edge", "edge-pnet")
	edge.guestNetwork.vlans = []vlanRange{{900, 909}}
	k := s.addCluster(s.addPod(edge, "edge-pod"), "edge-cluster", s.findHypervisor("kvm"))
	k.arch, k.allocationState = "aarch64", "Disabled"
	s.addHost(k, "172.16.15.99")

	inEdge := "zoneid=" + edge.ID
	assert.Equal(t, []string{"900-909"}, c.column("vlan", "listPhysicalNetworks", inEdge))
	assert.Equal(t, []string{"edge-pnet"}, c.column("name", "listPhysicalNetworks", "id="+edge.guestNetwork.ID))
	assert.Equal(t, []string{"edge-pod"}, c.column("name", "listPods", inEdge))
	assert.Equal(t, []string{"KVM"}, c.column("hypervisortype", "listClusters", "allocationstate=Disabled"))
	assert.Equal(t, []string{"aarch64"}, c.column("arch", "listHosts", "hypervisor=KVM"))
	assert.Len(t, c.rows("listHosts", "hypervisor=Simulator"), 4)
}

func TestInstancesStartOnlyWhereAClusterTakesThem(t *testing.T) {
	c := newTestClient(t, Options{})
	s, clusters := c.server, all[*cluster](c.server)
	network := c.create("createNetwork", "name=n", "zoneid="+s.zone.ID,
		"networkofferingid="+c.column("id", "listNetworkOfferings", "name=DefaultL2NetworkOffering")[0])
	deploy := []string{
		"zoneid=" + s.zone.ID, "networkids=" + network,
		"templateid=" + c.column("id", "listTemplates", "templatefilter=featured")[0],
		"serviceofferingid=" + c.column("id", "listServiceOfferings", "name=Small Instance")[0],
	}
	clusters[0].allocationState = "Disabled"
	vm := find[*instance](s, c.create("deployVirtualMachine", deploy...))
	assert.Same(t, clusters[1], vm.host.cluster)

	clusters[1].hypervisor = s.findHypervisor("KVM")
	assert.Contains(t, c.result("deployVirtualMachine", deploy...), "errorcode")
}
