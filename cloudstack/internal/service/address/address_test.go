package address_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// everything holds each type once, and no resource in it names a project.
const everything = `
resource "cloudstack_ipaddress" "nat" {
  network_id = NETWORK
  tags       = { use = %[1]q }
}
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = cloudstack_ipaddress.nat.id
  virtual_machine_id = %[2]s
}
resource "cloudstack_firewall" "nat" {
  ip_address_id = cloudstack_ipaddress.nat.id
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "tcp"
    ports     = ["22", "80", "443"]
  }
}
resource "cloudstack_egress_firewall" "out" {
  network_id = NETWORK
  rule {
    protocol = "all"
  }
}
resource "cloudstack_ipaddress" "shared" {
  network_id = NETWORK
}
resource "cloudstack_port_forward" "ssh" {
  ip_address_id = cloudstack_ipaddress.shared.id
  forward {
    protocol           = "tcp"
    public_port        = 2222
    private_port       = 22
    virtual_machine_id = %[2]s
  }
}
resource "cloudstack_loadbalancer_rule" "web" {
  name          = %[1]q
  ip_address_id = cloudstack_ipaddress.shared.id
  public_port   = 80
  private_port  = 8080
  cidrlist      = ["203.0.113.0/24", " 198.51.100.0/24"]
  member_ids    = [%[2]s]
  %[3]s
}
data "cloudstack_ipaddress" "source_nat" {
  network_id    = NETWORK
  is_source_nat = true
  project       = cloudstack_ipaddress.shared.project
}
data "cloudstack_ipaddress" "filtered" {
  project = cloudstack_ipaddress.shared.project
  filter {
    name  = "ipaddress"
    value = cloudstack_ipaddress.shared.ip_address
  }
}
`

func TestAccAddressesAsRootAdmin(t *testing.T) {
	testEverything(newSite(t, acctest.New(t), nil), "")
}

func TestAccAddressesInheritTheProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	testEverything(newSite(t, cloud, api.Params{"projectid": project.ID()}), project.Text("name"))
}

func testEverything(s *site, project string) {
	t, name := s.t, acctest.Name()
	w := s.Workdir(s.config(everything, name, "VM_A", `algorithm = "roundrobin"`))
	w.Apply()
	nat, shared, web := w.ID("cloudstack_ipaddress.nat"), w.ID("cloudstack_ipaddress.shared"),
		w.ID("cloudstack_loadbalancer_rule.web")
	for address, attributes := range w.State() {
		assert.Equal(t, project, attributes["project"], address)
	}
	s.Check(s.address(nat), acctest.Attributes{"virtualmachineid": s.a, "project": project, "tags.0.value": name})
	w.Check("cloudstack_static_nat.nat", acctest.Attributes{"vm_guest_ip": "10.77.0.10"})
	w.Check("data.cloudstack_ipaddress.filtered",
		acctest.Attributes{"id": shared, "network_id": s.network, "zone_name": s.Zone().Text("name")})
	s.Check(s.address(w.ID("data.cloudstack_ipaddress.source_nat")),
		acctest.Attributes{"issourcenat": "true", "associatednetworkid": s.network})
	assert.Empty(t, s.ingress(shared), "neither a port forward nor a load balancer opens the firewall")
	hasKeys(t, s.members(web), s.a)

	// Moving the static NAT makes the server delete the firewall rules, which must not be lost.
	name = acctest.Name()
	w.Write(s.config(everything, name, "VM_B",
		"algorithm = \"LeastConn\"\nprotocol = \"tcp-proxy\"\ndescription = \"Inference\"")).Apply()
	s.Check(s.address(nat),
		acctest.Attributes{"virtualmachineid": s.b, "vmipaddress": "10.77.0.11", "tags.0.value": name})
	hasKeys(t, s.ingress(nat), "tcp 22 22 0.0.0.0/0", "tcp 80 80 0.0.0.0/0", "tcp 443 443 0.0.0.0/0")
	hasKeys(t, s.forwards(shared), "tcp 2222 2222 22 10.77.0.11")
	hasKeys(t, s.members(web), s.b)
	s.Check(s.One("listLoadBalancerRules", "loadbalancerrule", s.scope.With(api.Params{"id": web})), acctest.Attributes{
		"name": name, "algorithm": "leastconn", "protocol": "tcp-proxy", "description": "Inference",
		"cidrlist": "198.51.100.0/24 203.0.113.0/24",
	})

	w.CheckImport(map[string]string{
		"cloudstack_static_nat.nat": nat, "cloudstack_firewall.nat": project + "/" + nat,
		"cloudstack_egress_firewall.out": s.network,
		"cloudstack_port_forward.ssh":    shared, "cloudstack_loadbalancer_rule.web": project + "/" + name,
		"cloudstack_ipaddress.nat": project + "/" + s.address(nat).Text("ipaddress"),
	})

	s.Do("disableStaticNat", api.Params{"ipaddressid": nat})
	s.Do("assignToLoadBalancerRule", api.Params{"id": web, "virtualmachineids": s.a})
	assert.Equal(t, acctest.Changes{
		"cloudstack_static_nat.nat": "create", "cloudstack_firewall.nat": "update",
		"cloudstack_loadbalancer_rule.web": "update",
	}, w.Plan())
	w.Destroy()
	assert.Empty(t, s.egress())
	assert.Len(t, s.List("listPublicIpAddresses", "publicipaddress",
		s.scope.With(api.Params{"associatednetworkid": s.network})), 1)
}

func TestAccAddressesOfAVPC(t *testing.T) {
	s := &site{Cloud: acctest.New(t), t: t}
	s.vpc = s.VPC(api.Params{"cidr": "10.77.0.0/16"}).ID()
	s.network = s.addNetwork("DefaultIsolatedNetworkOfferingForVpcNetworks", api.Params{"vpcid": s.vpc})
	s.a = s.addInstance(api.Params{"ipaddress": "10.77.0.10"})
	second := s.addNetwork("DefaultIsolatedNetworkOfferingForVpcNetworksNoLB",
		api.Params{"vpcid": s.vpc, "gateway": "10.77.1.1"})
	s.b = s.addInstance(api.Params{"networkids": second, "ipaddress": "10.77.1.10"})
	const config = `
resource "cloudstack_ipaddress" "ip" {
  count  = 3
  vpc_id = VPC
}
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = cloudstack_ipaddress.ip[0].id
  virtual_machine_id = VM_A
}
resource "cloudstack_port_forward" "ssh" {
  ip_address_id = cloudstack_ipaddress.ip[1].id
  forward {
    protocol           = "tcp"
    public_port        = 22
    private_port       = 22
    virtual_machine_id = %[2]q
  }
  forward {
    protocol           = "udp"
    public_port        = 53
    private_port       = 53
    virtual_machine_id = %[2]q
  }
}
resource "cloudstack_loadbalancer_rule" "web" {
  name          = "web"
  ip_address_id = cloudstack_ipaddress.ip[2].id
  algorithm     = "source"
  public_port   = 80
  private_port  = 80
  member_ids    = [VM_A]
}
%[1]s`
	w := s.Workdir(s.config(config, "", s.a))
	w.Apply()
	for _, user := range []string{"cloudstack_static_nat.nat", "cloudstack_port_forward.ssh",
		"cloudstack_ipaddress.ip[2]"} {
		s.Check(s.address(w.ID(user)), acctest.Attributes{"vpcid": s.vpc, "associatednetworkid": s.network})
	}
	refused := w.Write(s.config(config, `
resource "cloudstack_ipaddress" "tier" {
  network_id = NETWORK
}
resource "cloudstack_firewall" "in" {
  ip_address_id = cloudstack_ipaddress.ip[0].id
  rule {
    cidr_list = ["0.0.0.0/0"]
    protocol  = "icmp"
  }
}`, s.b)).ApplyFails()
	// Meanwhile the forwards have moved to another tier, which an address can join only when it has left the first.
	hasKeys(t, s.forwards(w.ID("cloudstack_port_forward.ssh")), "tcp 22 22 22 10.77.1.10", "udp 53 53 53 10.77.1.10")
	assert.Contains(t, refused, `Set vpc_id = "`+s.vpc+`" instead`)
	assert.Contains(t, refused, "filter its traffic with the tier's cloudstack_network_acl")
	assert.Len(t, w.State(), 6)
	_, project := s.Tenant()
	elsewhere := s.config("resource \"cloudstack_ipaddress\" \"ip\" {\nvpc_id = VPC\nproject = %q\n}", project.ID())
	assert.Contains(t, s.Workdir(elsewhere).Fails("plan"), "outside any project. Remove project")
	w.Destroy()
	assert.Len(t, s.List("listPublicIpAddresses", "publicipaddress", api.Params{"vpcid": s.vpc}), 1)
}

func TestAccNetworkBesideAVPCIsRefusedForANewAddress(t *testing.T) {
	cloud := acctest.New(t)
	vpc := cloud.VPC(nil).ID()
	tier := cloud.Network(api.Params{"vpcid": vpc}).ID()
	const config = "resource \"cloudstack_ipaddress\" \"ip\" {\nvpc_id = %q\nnetwork_id = %q\n}"
	const problem = "network_id has no effect beside vpc_id"
	w := cloud.Workdir(config, vpc, tier)
	assert.Contains(t, w.Fails("plan"), "Error: "+problem)

	w.Write(config, vpc, "").Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(config, vpc, tier).Fails("plan"), "Error: "+problem)
	assert.Contains(t, w.DropPrivateState().NoChanges(), problem)
	assert.Contains(t, w.Fails("plan", "-replace", "cloudstack_ipaddress.ip"), "Error: "+problem)
	w.Destroy()
}

func TestAccLoadBalancerCertificate(t *testing.T) {
	s := newSite(t, acctest.New(t), nil)
	ip, certificates := s.addAddress(), []string{s.addCertificate(), s.addCertificate()}
	const config = `
resource "cloudstack_loadbalancer_rule" "tls" {
  name           = "tls"
  ip_address_id  = %q
  algorithm      = "roundrobin"
  public_port    = 443
  private_port   = 80
  member_ids     = []
  protocol       = %q
  certificate_id = %q
}`
	w := s.Workdir("")
	for _, step := range [][2]string{{"ssl", certificates[0]}, {"ssl", certificates[1]}, {"tcp", ""}} {
		w.Write(config, ip, step[0], step[1]).Apply()
		var bound string
		for _, row := range s.List("listSslCerts", "sslcert",
			api.Params{"lbruleid": w.ID("cloudstack_loadbalancer_rule.tls")}) {
			bound += row.ID()
		}
		assert.Equal(t, step[1], bound)
	}
}

func (s *site) addCertificate() string {
	s.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(s.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "example.com"}, NotBefore: time.Now().Add(-time.Hour),
		NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(s.t, err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(s.t, err)
	id := s.Make("uploadSslCert", "sslcert", api.Params{
		"name": acctest.Name(), "enabledrevocationcheck": "false",
		"certificate": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		"privatekey":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}).ID()
	s.Later("deleteSslCert", api.Params{"id": id})
	return id
}

func TestAccSourceNATAddress(t *testing.T) {
	s := &site{Cloud: acctest.New(t), t: t}
	s.network = s.addNetwork(isolatedOffering, nil)
	s.a = s.addInstance(nil)
	w := s.Workdir(s.config(`
resource "cloudstack_ipaddress" "first" {
  network_id = NETWORK
}
resource "cloudstack_static_nat" "nat" {
  ip_address_id      = cloudstack_ipaddress.first.id
  virtual_machine_id = VM_A
}`))
	assert.Contains(t, w.ApplyFails(), "make it depend on an instance")
	id := w.ID("cloudstack_ipaddress.first")
	s.Do("startVirtualMachine", api.Params{"id": s.a})
	assert.Contains(t, w.Must("destroy", "-auto-approve"), "only together with its network")
	s.Check(s.address(id), acctest.Attributes{"issourcenat": "true"})
}

// A released address keeps its ID, so the state can point at what is now someone else's.
func TestAccAddressHandedToAnotherNetwork(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}), nil)
	w := s.Workdir(s.config(`
resource "cloudstack_ipaddress" "ip" {
  network_id = NETWORK
  ip_address = "192.168.2.77"
}
resource "cloudstack_firewall" "in" {
  ip_address_id = cloudstack_ipaddress.ip.id
  managed       = true
}`))
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_ipaddress.ip")
	s.Do("disassociateIpAddress", api.Params{"id": id})
	other := s.addNetwork(isolatedOffering, nil)
	s.Do("associateIpAddress", api.Params{"networkid": other, "ipaddress": "192.168.2.77"})
	s.Do("createFirewallRule", api.Params{"ipaddressid": id, "protocol": "icmp"})
	assert.Equal(t, acctest.Changes{"cloudstack_ipaddress.ip": "create", "cloudstack_firewall.in": "create"}, w.Plan())
	s.Sim.ResetRequests()
	w.Destroy("-refresh=false")
	assert.Empty(t, s.Writes())
}
