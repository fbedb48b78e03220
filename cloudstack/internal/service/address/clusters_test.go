package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccManagedListsSpareALiveCluster(t *testing.T) {
	s := &site{Cloud: acctest.Simulated(t, simulator.Options{}), t: t}
	s.network = s.addNetwork("DefaultNetworkOfferingforKubernetesService", nil)
	s.a = s.addInstance(api.Params{"ipaddress": "10.77.0.10"})
	ip := s.Make("createKubernetesCluster", "kubernetescluster", api.Params{
		"name": "k", "zoneid": s.Zone().ID(), "size": "1", "networkid": s.network,
		"serviceofferingid":   s.One("listServiceOfferings", "serviceoffering", api.Params{"name": "CKS"}).ID(),
		"kubernetesversionid": s.List("listKubernetesSupportedVersions", "kubernetessupportedversion", nil)[0].ID(),
	}).Text("ipaddressid")
	in, forwards := s.ingress(ip), s.forwards(ip)
	hasKeys(t, in, "tcp 6443 6443 0.0.0.0/0", "tcp 2222 2223 0.0.0.0/0")
	assert.Len(t, forwards, 2)

	// Rules that only resemble the cluster's go.
	s.Do("createFirewallRule",
		api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "6443", "cidrlist": "192.0.2.0/24"})
	s.Do("createPortForwardingRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "publicport": "2230",
		"privateport": "22", "virtualmachineid": s.a})
	w := s.Workdir(s.config(`
resource "cloudstack_firewall" "in" {
  ip_address_id = %[1]q
  managed       = true
}
resource "cloudstack_port_forward" "web" {
  ip_address_id = %[1]q
  managed       = true
  forward {
    protocol           = "tcp"
    public_port        = 80
    private_port       = 80
    virtual_machine_id = VM_A
  }
}`, ip))
	w.Apply()
	assert.Equal(t, in, s.ingress(ip))
	assert.Len(t, s.forwards(ip), 3)
	imported := s.Workdir("import {\nto = cloudstack_port_forward.all\nid = %q\n}", ip)
	assert.NotContains(t, imported.Must("plan", "-generate-config-out=generated.tf"), "public_port = 2222")
	w.Destroy()
	assert.Equal(t, in, s.ingress(ip))
	assert.Equal(t, forwards, s.forwards(ip))
}
