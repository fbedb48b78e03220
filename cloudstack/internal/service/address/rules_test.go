package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const ruleLists = `
resource "cloudstack_ipaddress" "ip" {
  network_id = NETWORK
}
resource "cloudstack_firewall" "in" {
  ip_address_id = cloudstack_ipaddress.ip.id
  rule {
    cidr_list = ["203.0.113.0/24", "198.51.100.0/24"]
    protocol  = "tcp"
    ports     = [%s]
  }
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "icmp"
  }
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "UDP"
    ports     = ["53"]
  }
  %s
}
resource "cloudstack_egress_firewall" "out" {
  network_id = NETWORK
  rule {
    protocol = "udp"
    ports    = ["123"]
  }
  rule {
    protocol       = "tcp"
    ports          = ["443"]
    cidr_list      = ["0.0.0.0/0"]
    dest_cidr_list = ["198.51.100.0/24"]
  }
  rule {
    protocol  = "all"
    cidr_list = [%q]
  }
}
resource "cloudstack_port_forward" "pf" {
  ip_address_id = cloudstack_ipaddress.ip.id
  forward {
    protocol           = "tcp"
    public_port        = 7000
    public_end_port    = 7005
    private_port       = 7000
    private_end_port   = 7005
    virtual_machine_id = VM_A
  }
  forward {
    protocol     = "tcp"
    public_port  = 2222
    private_port = 22
    %s
  }
}
`

const fromOffices = " 198.51.100.0/24,203.0.113.0/24"

func TestAccRuleLists(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	s.Do("startVirtualMachine", api.Params{"id": s.a})
	nic := s.One("listNics", "nic", api.Params{"virtualmachineid": s.b})
	s.Do("addIpToNic", api.Params{"nicid": nic.ID(), "ipaddress": "10.77.0.21"})
	toSecondary, toMain := "virtual_machine_id = VM_B\nvm_guest_ip = \"10.77.0.21\"", "virtual_machine_id = VM_B"

	w := s.Workdir(s.config(ruleLists, `"22", "8000-8010"`, "", "10.77.0.128/25", toSecondary))
	w.Apply()
	ip := w.ID("cloudstack_ipaddress.ip")
	in, out, forwards := s.ingress(ip), s.egress(), s.forwards(ip)
	hasKeys(t, in, "tcp 22 22"+fromOffices, "tcp 8000 8010"+fromOffices, "icmp -1 -1 0.0.0.0/0", "udp 53 53 0.0.0.0/0")
	hasKeys(t, out, "udp 123 123 10.77.0.0/24", "tcp 443 443 10.77.0.0/24 198.51.100.0/24", "all 10.77.0.128/25")
	hasKeys(t, forwards, "tcp 7000 7005 7000 10.77.0.10", "tcp 2222 2222 22 10.77.0.21")
	w.Check("cloudstack_firewall.in", acctest.Attributes{
		"id": ip, "rule_ids.#": "4", "rule.0.icmp_type": "-1", "rule.0.uuids.icmp": in["icmp -1 -1 0.0.0.0/0"],
		"rule.2.uuids.8000-8010": in["tcp 8000 8010"+fromOffices],
	})

	// One port is added and one range grows over its old self; a rule of someone else's is no concern.
	foreign := s.Make("createFirewallRule", "firewallrule",
		api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "9"}).ID()
	w.Write(s.config(ruleLists, `"443", " 22-22", "8000-8020"`, "", "10.77.0.0/25", toMain))
	shown := w.Apply()
	assert.NotContains(t, shown, `"icmp"`, "an untouched block is not shown as changing")
	assert.NotContains(t, shown, "7005")
	after := s.ingress(ip)
	hasKeys(t, after, "tcp 22 22"+fromOffices, "tcp 443 443"+fromOffices, "tcp 8000 8020"+fromOffices,
		"icmp -1 -1 0.0.0.0/0", "udp 53 53 0.0.0.0/0", "tcp 9 9 0.0.0.0/0")
	for _, kept := range []string{"tcp 22 22" + fromOffices, "icmp -1 -1 0.0.0.0/0", "udp 53 53 0.0.0.0/0"} {
		assert.Equal(t, in[kept], after[kept], kept)
	}
	hasKeys(t, s.egress(), "udp 123 123 10.77.0.0/24", "tcp 443 443 10.77.0.0/24 198.51.100.0/24", "all 10.77.0.0/25")
	assert.Equal(t, out["udp 123 123 10.77.0.0/24"], s.egress()["udp 123 123 10.77.0.0/24"])
	hasKeys(t, s.forwards(ip), "tcp 7000 7005 7000 10.77.0.10", "tcp 2222 2222 22 10.77.0.11")
	assert.Equal(t, forwards["tcp 7000 7005 7000 10.77.0.10"], s.forwards(ip)["tcp 7000 7005 7000 10.77.0.10"])
	assert.Equal(t, forwards["tcp 2222 2222 22 10.77.0.21"], s.forwards(ip)["tcp 2222 2222 22 10.77.0.11"],
		"an edit keeps the rule")

	// Drift in every list is repaired, and managed removes the foreign rule.
	s.Do("deleteFirewallRule", api.Params{"id": after["tcp 443 443"+fromOffices]})
	s.Do("deleteEgressFirewallRule", api.Params{"id": out["udp 123 123 10.77.0.0/24"]})
	s.Do("updatePortForwardingRule",
		api.Params{"id": s.forwards(ip)["tcp 2222 2222 22 10.77.0.11"], "privateport": "23"})
	w.Write(s.config(ruleLists, `"22", "443", "8000-8020"`, "managed = true", "10.77.0.0/25", toMain))
	assert.Contains(t, w.Apply(), "the rule tcp 9 from 0.0.0.0/0 ("+foreign+") was deleted")
	hasKeys(t, s.ingress(ip), "tcp 22 22"+fromOffices, "tcp 443 443"+fromOffices, "tcp 8000 8020"+fromOffices,
		"icmp -1 -1 0.0.0.0/0", "udp 53 53 0.0.0.0/0")
	assert.Equal(t, in["tcp 22 22"+fromOffices], s.ingress(ip)["tcp 22 22"+fromOffices])
	assert.Len(t, s.egress(), 3)
	hasKeys(t, s.forwards(ip), "tcp 7000 7005 7000 10.77.0.10", "tcp 2222 2222 22 10.77.0.11")

	// A managed list shows a foreign rule as drift, but does not own it.
	foreign = s.Make("createFirewallRule", "firewallrule",
		api.Params{"ipaddressid": ip, "protocol": "tcp", "startport": "9"}).ID()
	assert.Equal(t, acctest.Changes{"cloudstack_firewall.in": "update"}, w.Plan())
	w.Write(s.config(ruleLists, `"22", "443", "8000-8020"`, "", "10.77.0.0/25", toMain)).Apply()
	s.Do("deleteFirewallRule", api.Params{"id": foreign})

	w.CheckImport(map[string]string{
		"cloudstack_ipaddress.ip": ip, "cloudstack_firewall.in": s.address(ip).Text("ipaddress"),
		"cloudstack_egress_firewall.out": s.network, "cloudstack_port_forward.pf": ip,
	})
	w.Destroy()
	assert.Empty(t, s.egress())
	assert.Empty(t, s.List("listPublicIpAddresses", "publicipaddress",
		api.Params{"associatednetworkid": s.network, "issourcenat": "false"}))
}

func TestAccFirewallICMP(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip := s.addAddress()
	const config = `
resource "cloudstack_firewall" "in" {
  ip_address_id = %q
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "icmp"
    %s
  }
}`
	w := s.Workdir("")
	for _, step := range []struct{ fields, want string }{
		{"icmp_type = 8", "icmp 8 -1"}, {"", "icmp -1 -1"}, {"icmp_type = 0\nicmp_code = 0", "icmp 0 0"},
		{"", "icmp 0 0"},
	} {
		w.Write(config, ip, step.fields).Apply()
		hasKeys(t, s.ingress(ip), step.want+" 0.0.0.0/0")
	}
	w.Write(`resource "cloudstack_firewall" "in" { ip_address_id = %q }`, ip).Apply()
	assert.Empty(t, s.ingress(ip))
}
