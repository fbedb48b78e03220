package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

var creates = []string{
	"associateIpAddress", "createFirewallRule", "createEgressFirewallRule", "createPortForwardingRule",
	"createLoadBalancerRule",
	"assignToLoadBalancerRule", "enableStaticNat",
}

func (s *site) checkEverythingExistsOnce(w *acctest.Workdir) {
	s.t.Helper()
	nat, shared := w.ID("cloudstack_ipaddress.nat"), w.ID("cloudstack_ipaddress.shared")
	assert.Len(s.t, s.List("listPublicIpAddresses", "publicipaddress", nil), 3)
	assert.Equal(s.t, s.a, s.address(nat).Text("virtualmachineid"))
	assert.Len(s.t, s.ingress(nat), 3)
	assert.Len(s.t, s.egress(), 1)
	assert.Len(s.t, s.forwards(shared), 1)
	hasKeys(s.t, s.members(s.One("listLoadBalancerRules", "loadbalancerrule", nil).ID()), s.a)
}

func TestAccAddressesSurviveLostReplies(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{PageSize: 2}), nil)
	for _, command := range append([]string{"disassociateIpAddress", "disableStaticNat", "deleteFirewallRule",
		"deleteLoadBalancerRule"}, creates...) {
		s.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w := s.Workdir(s.config(everything, "web", "VM_A", `algorithm = "source"`))
	w.Apply()
	s.checkEverythingExistsOnce(w)

	// What goes between the plan and the apply is no obstacle.
	w.Must("plan", "-destroy", "-out=plan")
	s.Do("deletePortForwardingRule", api.Params{"id": s.One("listPortForwardingRules", "portforwardingrule", nil).ID()})
	s.Do("deleteLoadBalancerRule", api.Params{"id": w.ID("cloudstack_loadbalancer_rule.web")})
	s.Do("disassociateIpAddress", api.Params{"id": w.ID("cloudstack_ipaddress.shared")})
	w.Must("apply", "plan")
	assert.Len(t, s.List("listPublicIpAddresses", "publicipaddress", nil), 1)
}

func TestAccAddressesConvergeAfterFailedJobs(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	w := s.Workdir(s.config(everything, "web", "VM_A", `algorithm = "source"`))
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "associateIpAddress", Times: 2})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createEgressFirewallRule"})
	w.ApplyFails()
	assert.NotContains(t, w.State(), "cloudstack_egress_firewall.out")

	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createFirewallRule", Skip: 1})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "assignToLoadBalancerRule"})
	assert.Contains(t, w.ApplyFails(), "adding the rule tcp 443 from 0.0.0.0/0")
	w.Check("cloudstack_firewall.nat", acctest.Attributes{"(status)": "tainted", "rule_ids.#": "1"})
	w.Check("cloudstack_loadbalancer_rule.web", acctest.Attributes{"(status)": "tainted"})
	w.Apply()
	s.checkEverythingExistsOnce(w)
}

func TestAccAddressThatWasNotAcquiredIsNotKept(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "associateIpAddress"})
	w := s.Workdir("resource \"cloudstack_ipaddress\" \"ip\" {\ncount = 2\nnetwork_id = %q\n}", s.network)
	w.ApplyFails()
	assert.Len(t, w.State(), 1, "replacing a tainted resource would release the address that its sibling got next")
}

func TestAccAddressesRefuseBadInput(t *testing.T) {
	output := acctest.Simulated(t, simulator.Options{}).Workdir(`
resource "cloudstack_ipaddress" "nowhere" {}
resource "cloudstack_firewall" "overlap" {
  ip_address_id = %[1]q
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "tcp"
    ports     = ["80", "70-90"]
  }
  rule {
    cidr_list = []
    protocol  = "tcp"
  }
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "udp"
  }
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "icmp"
  }
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "icmp"
    icmp_type = 0
    icmp_code = 0
  }
}
resource "cloudstack_egress_firewall" "spelling" {
  network_id = "office"
  rule {
    cidr_list = ["10.0.0.1"]
    protocol  = "gre"
    ports     = ["90-80"]
  }
}
resource "cloudstack_port_forward" "remapped" {
  ip_address_id = %[1]q
  forward {
    protocol           = "tcp"
    public_port        = 7000
    public_end_port    = 7005
    private_port       = 80
    virtual_machine_id = %[1]q
  }
}
resource "cloudstack_loadbalancer_rule" "plain" {
  name           = "plain"
  ip_address_id  = %[1]q
  algorithm      = "source"
  public_port    = 443
  private_port   = 80
  member_ids     = []
  certificate_id = %[1]q
}`, "11111111-1111-4111-8111-111111111111").Fails("validate")
	for _, message := range []string{
		"Set network_id or vpc_id", "tcp 70-90 from 10.0.0.0/8 and tcp 80 from 10.0.0.0/8, which overlap",
		"rule.cidr_list is empty",
		"as every udp port", `network_id must be a UUID, not "office"`, `write "10.0.0.1/32"`, `not "gre"`,
		`write "80-90"`,
		"Write -1 for any", "can remap single ports only", `certificate_id works only with protocol = "ssl"`,
	} {
		assert.Contains(t, output, message)
	}
}
