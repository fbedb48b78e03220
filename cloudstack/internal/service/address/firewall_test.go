package address_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const twoBlocks = `
resource "cloudstack_firewall" "in" {
  ip_address_id = %q
  dynamic "rule" {
    for_each = %s
    content {
      cidr_list = ["0.0.0.0/0"]
      protocol  = "tcp"
      ports     = [rule.value]
    }
  }
}`

func TestAccFirewallKeepsARuleThatItFailedToDelete(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	ip := s.addAddress()
	w := s.Workdir(twoBlocks, ip, "[22, 80]")
	w.Must("apply", "-auto-approve")
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteFirewallRule"})
	assert.Contains(t, w.Write(twoBlocks, ip, "[80]").ApplyFails(), "deleting the rule tcp 22 from 0.0.0.0/0")
	stuck := s.ingress(ip)["tcp 22 22 0.0.0.0/0"]
	s.Check(s.One("listFirewallRules", "firewallrule", api.Params{"id": stuck}),
		acctest.Attributes{"state": "Deleting"})
	w.Check("cloudstack_firewall.in", acctest.Attributes{"rule_ids.#": "2"})
	w.Apply()
	hasKeys(t, s.ingress(ip), "tcp 80 80 0.0.0.0/0")

	// A rule that is on its way out does not do for one that is wanted again.
	stuck = s.ingress(ip)["tcp 80 80 0.0.0.0/0"]
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteFirewallRule"})
	w.Fails("destroy", "-auto-approve")
	w.Apply()
	hasKeys(t, s.ingress(ip), "tcp 80 80 0.0.0.0/0")
	assert.NotEqual(t, stuck, s.ingress(ip)["tcp 80 80 0.0.0.0/0"])

	// A rule that had to make way for an overlapping one comes back if that fails.
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createFirewallRule"})
	w.Write(twoBlocks, ip, `["80-90"]`).ApplyFails()
	hasKeys(t, s.ingress(ip), "tcp 80 80 0.0.0.0/0")
	w.Check("cloudstack_firewall.in",
		acctest.Attributes{"rule_ids.#": "1", "rule_ids.0": s.ingress(ip)["tcp 80 80 0.0.0.0/0"]})

	s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "22"})
	assert.Contains(t, w.Write(twoBlocks, ip, "[22, 80]").ApplyFails(), "terraform import ADDRESS "+ip)
	w.Destroy()
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0")
}

func TestAccFirewallInterrupted(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	ip := s.addAddress()
	w := s.Workdir(twoBlocks, ip, "[22, 80]")
	s.Sim.Inject(simulator.Fault{Kind: simulator.Stall, Command: "queryAsyncJobResult"})
	assert.True(t, w.Interrupt("queryAsyncJobResult"))
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0")
	w.Write(twoBlocks, ip, "[200]").Apply()
	hasKeys(t, s.ingress(ip), "tcp 200 200 0.0.0.0/0")
}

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

func TestAccANewRuleMustNameItsPorts(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip := s.addAddress()
	w := s.Workdir("")
	refused := func(ports string) {
		output := w.Write(s.config(bothWays, ip, ports, "")).Fails("plan")
		assert.Equal(t, 2, strings.Count(output, "Error: rule.ports is missing or empty"), output)
		assert.Contains(t, output, `ports = ["1-65535"]`)
	}
	refused("")
	refused("ports = []")

	// An existing rule without ports may stay, and generated code can create it again.
	s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp"})
	s.Do("createEgressFirewallRule", api.Params{"networkid": s.network, "protocol": "tcp"})
	w.Write("").Must("apply", "-auto-approve")
	w.Write(s.config(bothWays, ip, "", ""))
	generated := w.CheckImport(map[string]string{"cloudstack_firewall.in": ip,
		"cloudstack_egress_firewall.out": s.network})
	assert.Equal(t, 2, strings.Count(generated, `["1-65535"]`), generated)
	s.Do("deleteFirewallRule", api.Params{"id": s.ingress(ip)["tcp 0.0.0.0/0"]})
	s.Do("deleteEgressFirewallRule", api.Params{"id": s.egress()["tcp 10.77.0.0/24"]})

	w.Write(s.config(bothWays, ip, `ports = ["22"]`, "")).Must("apply", "-auto-approve")
	refused("ports = null")
	w.Write(s.config(bothWays, ip, `ports = ["22"]`, "")).Destroy()
}

func TestAccANewICMPRuleCannotHavePorts(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	const config = `
resource "cloudstack_firewall" "in" {
  ip_address_id = %q
  rule {
    protocol  = "icmp"
    cidr_list = ["10.0.0.0/8"]
    ports     = %s
  }
}`
	const problem = "rule.ports has no effect"
	ip := s.addAddress()
	w := s.Workdir(config, ip, `["8"]`)
	assert.Contains(t, w.Fails("plan"), "Error: "+problem)

	w.Write(config, ip, "null").Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(config, ip, `["8"]`).Fails("plan"), "Error: "+problem)

	// A provider that accepted the ports has stored them.
	w.WriteFile("terraform.tfstate", regexp.MustCompile(`"ports": ?(null|\[\])`).
		ReplaceAllString(w.StateText(), `"ports": ["8"]`))
	assert.Contains(t, w.NoChanges(), "Warning: "+problem)
	w.Destroy()
}

func TestAccAFailedCreateKeepsItsRules(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	ip := s.addAddress()
	w := s.Workdir(twoBlocks, ip, "range(1, 51)")
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createFirewallRule", Skip: 49, Times: 2})
	w.ApplyFails()
	s.Sim.ResetRequests()
	w.ApplyFails()
	w.Check("cloudstack_firewall.in", acctest.Attributes{"rule_ids.#": "49"})
	w.Apply()
	assert.Equal(t, []string{"createFirewallRule", "createFirewallRule"}, s.Writes())
	assert.Len(t, s.ingress(ip), 50)

	// A replacement that the user asks for makes new rules, and a destroy removes those of a tainted resource.
	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createFirewallRule", Skip: 1})
	w.Fails("apply", "-auto-approve", "-replace=cloudstack_firewall.in")
	assert.Len(t, s.ingress(ip), 1)
	w.Destroy()
	assert.Empty(t, s.ingress(ip))
}

func TestAccRulesWaitForTheRouter(t *testing.T) {
	for name, hasRouter := range map[string]bool{"a user's first router": false, "a restart that an admin sees": true} {
		t.Run(name, func(t *testing.T) {
			cloud := acctest.Simulated(t, simulator.Options{})
			command, count := "listRouters", 3
			if !hasRouter {
				cloud, _ = cloud.Account(cloud.Domain(), acctest.PlainUser)
				command, count = "listNetworks", 10
			}
			s := newSite(t, cloud, nil)
			if hasRouter {
				s.Do("startVirtualMachine", api.Params{"id": s.a})
			}
			ip := s.addAddress()
			finish, err := s.Sim.StartRouter(s.network)
			require.NoError(t, err)
			s.After(command, count, finish)
			s.Workdir(s.config(bothWays, ip, "ports = [22, 80]", "")).Apply()
			hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0", "tcp 80 80 0.0.0.0/0")
			assert.Len(t, s.egress(), 2)
		})
	}
}

// On a real server the rules meet a router that is starting.
func TestAccRulesBesideTheFirstInstance(t *testing.T) {
	cloud := acctest.New(t)
	cloud, _ = cloud.Account(cloud.Domain(), acctest.PlainUser)
	s := &site{Cloud: cloud, t: t, network: cloud.Network(nil).ID()}
	ip := s.addAddress()
	w := s.Workdir(s.config(bothWays+`
resource "cloudstack_instance" "first" {
  name             = %[4]q
  service_offering = %[5]q
  template         = %[6]q
  zone             = %[7]q
  network_id       = NETWORK
}`, ip, "ports = range(8000, 8030)", "", acctest.Name(), acctest.SmallOffering, acctest.BuiltInTemplate, s.Zone().ID()))
	w.Apply()
	assert.Len(t, s.ingress(ip), 30)
	assert.Len(t, s.egress(), 30)
}

func TestAccAnInterruptedCIDRChangeLeavesThePortOpen(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	ip := s.addAddress()
	w := s.Workdir(twoBlocks, ip, "[22]")
	w.Must("apply", "-auto-approve")
	w.Write(strings.Replace(twoBlocks, `"0.0.0.0/0"`, `"0.0.0.0/0", "10.0.0.0/8"`, 1), ip, "[22]")
	s.Sim.Inject(simulator.Fault{Kind: simulator.BadGateway, Command: "queryAsyncJobResult", Times: 2})
	w.Interrupt("deleteFirewallRule")
	hasKeys(t, s.ingress(ip), "tcp 22 22 0.0.0.0/0,10.0.0.0/8")
}

func TestAccManagedPlansShowOnlyTheForeignRules(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	w := s.Workdir(strings.NewReplacer("\" {\n  ip_", "\" {\nmanaged = true\n  ip_",
		"\"out\" {", "\"out\" {\nmanaged = true").
		Replace(s.config(ruleLists, `"22"`, "", "10.77.0.0/25", "virtual_machine_id = VM_B")))
	w.Must("apply", "-auto-approve")
	ip := w.ID("cloudstack_ipaddress.ip")
	s.Do("createFirewallRule", api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "9"})
	s.Do("createEgressFirewallRule", api.Params{"networkid": s.network, "protocol": "tcp", "startport": "9"})
	s.Do("createPortForwardingRule", api.Params{
		"ipaddressid": ip, "protocol": "tcp", "publicport": "9", "privateport": "9", "virtualmachineid": s.a,
		"openfirewall": "false",
	})
	shown := w.Must("plan")
	for block, count := range map[string]int{"- rule {": 2, "+ rule {": 0, "- forward {": 1, "+ forward {": 0} {
		assert.Equal(t, count, strings.Count(shown, block), shown)
	}
}
