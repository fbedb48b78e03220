package address_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const unknownID = "6f1c0d0e-7b53-4c58-9d0a-3f2f5f0b8a11"

func natConfig(addressID, instanceID string) string {
	return fmt.Sprintf(`
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = %q
  virtual_machine_id = %q
}`, addressID, instanceID)
}

func balancerConfig(addressID, memberID, more string) string {
	return fmt.Sprintf(`
resource "cloudstack_loadbalancer_rule" "web" {
  name          = "tfacc-web"
  ip_address_id = %q
  algorithm     = "source"
  public_port   = 443
  private_port  = 80
  member_ids    = [%q]
  %s
}`, addressID, memberID, more)
}

// A released address keeps its ID, so the state can point at an address that is now someone else's.
func TestAccAddressAcquiredAgainOnTheSameNetwork(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	// The server hands out low addresses first, so no other test takes one from the middle while it is released.
	free := s.List("listPublicIpAddresses", "publicipaddress",
		api.Params{"allocatedonly": "false", "state": "Free", "forvirtualnetwork": "true", "listall": "true"})
	require.NotEmpty(t, free)
	w := s.Workdir(s.config(`
resource "cloudstack_ipaddress" "ip" {
  network_id = NETWORK
  ip_address = %q
}
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = cloudstack_ipaddress.ip.id
  virtual_machine_id = VM_A
}`, free[len(free)/2].Text("ipaddress")))
	w.Apply()
	ours := s.address(w.ID("cloudstack_ipaddress.ip"))
	// The server counts whole seconds, so a new allocation is repeated until its time differs.
	for s.address(ours.ID()).Text("allocated") == ours.Text("allocated") {
		s.Do("disassociateIpAddress", api.Params{"id": ours.ID()})
		s.Do("associateIpAddress", api.Params{"networkid": s.network, "ipaddress": ours.Text("ipaddress")})
	}
	s.Do("enableStaticNat", api.Params{"ipaddressid": ours.ID(), "virtualmachineid": s.a})

	assert.Equal(t, acctest.Changes{"cloudstack_ipaddress.ip": "create", "cloudstack_static_nat.nat": "create"},
		w.Plan())
	w.Destroy("-refresh=false")
	s.Check(s.address(ours.ID()), acctest.Attributes{"state": "Allocated", "virtualmachineid": s.a})
}

func TestAccAddressesAreNotReplacedByWhatCannotBeMade(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	s := newSite(t, cloud, api.Params{"projectid": project.ID()})
	mapped, balanced := s.addAddress(), s.addAddress()
	sourceNAT := s.One("listPublicIpAddresses", "publicipaddress", s.scope.With(api.Params{"issourcenat": "true"}))
	const address = "\nresource \"cloudstack_ipaddress\" \"ip\" { network_id = %q }"
	good := natConfig(mapped, s.a) + balancerConfig(balanced, s.a, "") + fmt.Sprintf(address, s.network)
	w := s.Workdir(good)
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "cannot be found")
	assert.Len(t, w.Plan("-replace=cloudstack_static_nat.nat", "-replace=cloudstack_loadbalancer_rule.web",
		"-replace=cloudstack_ipaddress.ip"), 3)

	tls := fmt.Sprintf("protocol = \"ssl\"\ncertificate_id = %q", unknownID)
	output := w.Write(natConfig(sourceNAT.ID(), s.a) + balancerConfig(mapped, unknownID, tls) +
		fmt.Sprintf(address, unknownID)).Fails("plan")
	assert.Equal(t, 3, strings.Count(output, "Error: "), output)
	for _, want := range []string{"is the source NAT address", "member_ids: there is no", "certificate_id: ",
		"network_id: "} {
		assert.Contains(t, output, want)
	}
	w.Write(good)
}

func TestAccStaticNATKeepsFirewallRulesWhenInterrupted(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{JobDuration: 200 * time.Millisecond}), nil)
	ip := s.addAddress()
	w := s.Workdir(natConfig(ip, s.a))
	w.Must("apply", "-auto-approve")
	for _, port := range []string{"22", "80"} {
		s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": port})
	}
	w.Write("").Interrupt("disableStaticNat")
	s.Check(s.address(ip), acctest.Attributes{"isstaticnat": "false"})
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0", "tcp 80 80 0.0.0.0/0")
}

func TestAccFirewallRuleLostWithAStaticNATFailsTheApply(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	ip := s.addAddress()
	w := s.Workdir(natConfig(ip, s.a))
	w.Must("apply", "-auto-approve")
	s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "22"})
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createFirewallRule"})
	assert.Regexp(t, `could not all be created again:\s+tcp 22`, w.Write("").ApplyFails())
	s.Check(s.address(ip), acctest.Attributes{"isstaticnat": "false"})
	w.Must("apply", "-auto-approve")
	assert.Empty(t, w.State())
}

func TestAccBalancerKeepsItsCertificateWhenTheNewOneFails(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip, certificate := s.addAddress(), s.addCertificate()
	const tls = "protocol = \"ssl\"\ncertificate_id = %q"
	w := s.Workdir(balancerConfig(ip, s.a, fmt.Sprintf(tls, certificate)))
	w.Must("apply", "-auto-approve")
	w.Write(balancerConfig(ip, s.a, fmt.Sprintf(tls, unknownID))).ApplyFails()
	bound := s.One("listSslCerts", "sslcert", api.Params{"lbruleid": w.ID("cloudstack_loadbalancer_rule.web")})
	assert.Equal(t, certificate, bound.ID())
}

func TestAccStaticNATAndBalancerWaitForTheRouter(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	mapped, balanced, w := s.addAddress(), s.addAddress(), s.Workdir("")
	// The router starts only when the provider has looked at it again, and so is seen to wait.
	applyWhileStarting := func(config, look string) {
		finish, err := s.Sim.StartRouter(s.network)
		require.NoError(t, err)
		s.Sim.ResetRequests()
		apply := w.Write(config).Command("apply", "-auto-approve")
		require.NoError(t, apply.Start())
		require.Eventually(t, func() bool {
			looks := 0
			for _, request := range s.Sim.Requests() {
				if request.Command == look {
					looks++
				}
			}
			return looks > 1
		}, 5*time.Minute, 10*time.Millisecond)
		finish()
		require.NoError(t, apply.Wait())
	}
	applyWhileStarting(natConfig(mapped, s.a), "listNetworks")
	s.Check(s.address(mapped), acctest.Attributes{"virtualmachineid": s.a})

	applyWhileStarting(natConfig(mapped, s.a)+balancerConfig(balanced, s.a, ""), "listRouters")
	applyWhileStarting(natConfig(mapped, s.a)+balancerConfig(balanced, s.b, ""), "listRouters")
	hasKeys(t, s.members(s.One("listLoadBalancerRules", "loadbalancerrule", nil).ID()), s.b)

	applyWhileStarting(balancerConfig(balanced, s.b, ""), "listRouters")
	s.Check(s.address(mapped), acctest.Attributes{"isstaticnat": "false"})
}
