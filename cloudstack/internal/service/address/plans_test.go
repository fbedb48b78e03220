package address_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// bothWays takes an address's ID, a block's ports argument, and more arguments of the resources.
const bothWays = `
resource "cloudstack_firewall" "in" {
  ip_address_id = %[1]q
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "tcp"
    %[2]s
  }
  %[3]s
}
resource "cloudstack_egress_firewall" "out" {
  network_id = NETWORK
  rule {
    protocol = "tcp"
    %[2]s
  }
  %[3]s
}`

func TestAccRuleListsHonourIgnoreChanges(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip := s.addAddress()
	const ignore = "lifecycle { ignore_changes = [rule] }\n"
	w := s.Workdir(s.config(bothWays, ip, `ports = ["22"]`, ignore))
	w.Must("apply", "-auto-approve")
	s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "9"})

	w.Write(s.config(bothWays, ip, `ports = ["80"]`, ignore+`timeouts { update = "20m" }`)).Must("apply",
		"-auto-approve")
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0", "tcp 9 9 0.0.0.0/0")
	w.Write(s.config(bothWays, ip, `ports = ["80"]`, ignore+"managed = true")).Apply()
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0")
	hasKeys(t, s.egress(), "tcp 22 22 10.77.0.0/24")
}

func TestAccRemovingTheLastPortOpensNone(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip := s.addAddress()
	w := s.Workdir(s.config(bothWays, ip, `ports = ["22"]`, ""))
	w.Must("apply", "-auto-approve")
	output := w.Write(s.config(bothWays, ip, "ports = []", "")).Fails("plan")
	assert.Equal(t, 2, strings.Count(output, "Error: rule.ports is an empty list"), output)

	// Generated configuration writes an existing rule for all ports that way.
	w.Write(s.config(bothWays, ip, "", "")).Must("apply", "-auto-approve")
	hasKeys(t, s.ingress(ip), "tcp 0.0.0.0/0")
	w.Write(s.config(bothWays, ip, "ports = []", "")).NoChanges()
	s.Do("deleteFirewallRule", api.Params{"id": s.ingress(ip)["tcp 0.0.0.0/0"]})
	assert.Contains(t, w.ApplyFails(), "Error: rule.ports is an empty list")
	assert.Empty(t, s.ingress(ip))
	w.Destroy()
}

func TestAccBalancerChangesItsSources(t *testing.T) {
	const config = `
resource "cloudstack_loadbalancer_rule" "web" {
  name          = "web"
  ip_address_id = %q
  algorithm     = "source"
  public_port   = 80
  private_port  = 80
  member_ids    = [VM_A]
  cidrlist      = [%s]
}`
	for version, inPlace := range map[string]bool{"4.21.0.0": false, "4.22.0.0": true} {
		t.Run(version, func(t *testing.T) {
			s := newSite(t, acctest.Simulated(t, simulator.Options{Version: version}), nil)
			ip := s.addAddress()
			w := s.Workdir(s.config(config, ip, `"203.0.113.0/24"`))
			w.Must("apply", "-auto-approve")
			for _, step := range []struct {
				written, want string
				editable      bool
			}{{`" 198.51.100.0/24"`, "198.51.100.0/24", true},
				{`"2001:DB8::/32", "192.0.2.7"`, "192.0.2.7 2001:db8::/32", false}, {"", "", true}} {
				before := s.One("listLoadBalancerRules", "loadbalancerrule", nil)
				w.Write(s.config(config, ip, step.written)).Apply()
				after := s.One("listLoadBalancerRules", "loadbalancerrule", nil)
				assert.Equal(t, step.want, after.Text("cidrlist"))
				assert.Equal(t, inPlace && step.editable, before.ID() == after.ID())
			}
		})
	}
}
