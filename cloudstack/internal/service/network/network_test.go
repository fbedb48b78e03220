package network

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

var everywhere = api.Params{"listall": "true", "projectid": "-1"}

func serverNetworks(cloud *acctest.Cloud, filter api.Params) []acctest.Row {
	return cloud.List("listNetworks", "network", everywhere.With(filter))
}

func serverNetwork(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listNetworks", "network", everywhere.With(api.Params{"id": id}))
}

func TestAddressRangeDefaults(t *testing.T) {
	for given, want := range map[[4]string]string{
		{"10.0.0.0/24"}:                           "10.0.0.1 10.0.0.2 10.0.0.254",
		{"10.0.0.77/30"}:                          "10.0.0.77 10.0.0.78 10.0.0.78",
		{"10.0.0.0/23", "10.0.1.254"}:             "10.0.1.254 10.0.0.1 10.0.1.253",
		{"10.0.0.0/24", "10.0.0.100", "10.0.0.5"}: "10.0.0.100 10.0.0.5 10.0.0.99",
		{"10.0.0.0/24", "", "", "10.0.0.50"}:      "10.0.0.1 10.0.0.2 10.0.0.50",
		{"2001:db8::/64", "", "2001:DB8::10"}:     "2001:db8::1 2001:db8::10 2001:db8::ffff:ffff:ffff:ffff",
	} {
		s := subnet{parsePrefix(given[0]), parseAddress(given[1]), parseAddress(given[2]),
			parseAddress(given[3])}.withRange()
		assert.Equal(t, want, fmt.Sprint(s.gateway, s.start, s.end), given)
	}
}

func TestAccNetworkOfEveryType(t *testing.T) {
	cloud := acctest.New(t)
	//nolint:gosec // Only has to differ between runs.
	name, zone, vlan := acctest.Name(), cloud.Zone(), 1000+rand.IntN(2000)
	const config = `
resource "cloudstack_network" "isolated" {
  cidr             = "10.81.1.9/24"
  zone             = %[2]q
  %[4]s
}
resource "cloudstack_network" "l2" {
  name             = "%[1]s-l2"
  network_offering = "DefaultL2NetworkOffering"
  zone             = %[2]q
}
resource "cloudstack_network" "shared" {
  name             = "%[1]s-shared"
  network_offering = "DefaultSharedNetworkOffering"
  zone             = %[2]q
  vlan             = %[3]d
  cidr             = "10.81.2.0/24"
  gateway          = "10.81.2.254"
  startip          = "10.81.2.10"
  ip6cidr          = "2001:DB8:81:0::/64"
  startipv6        = "2001:db8:81::0010"
  endipv6          = "2001:db8:81::20"
  ip6dns1          = %[5]q
}
data "cloudstack_network" "shared" {
  name = cloudstack_network.shared.name
  zone = %[2]q
}
data "cloudstack_network_offering" "tier" {
  filter {
    name  = "name"
    value = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  }
}`
	w := cloud.Workdir(config, name, zone.Text("name"), vlan, fmt.Sprintf(`name = %q
  network_offering = %q`, name, acctest.IsolatedOffering), "2001:db8::53")
	w.Apply()
	isolated, shared := w.ID("cloudstack_network.isolated"), w.ID("cloudstack_network.shared")
	cloud.Check(serverNetwork(cloud, isolated),
		attributes{"cidr": "10.81.1.0/24", "gateway": "10.81.1.1", "displaytext": name})
	cloud.Check(cloud.One("listVlanIpRanges", "vlaniprange", api.Params{"networkid": shared}), attributes{
		"gateway": "10.81.2.254", "startip": "10.81.2.10", "endip": "10.81.2.253", "ip6gateway": "2001:db8:81::1",
		"endipv6": "2001:db8:81::20",
	})
	w.Check("cloudstack_network.isolated", attributes{"type": "Isolated", "acl_id": "none", "source_nat_ip_id": ""})
	w.Check("cloudstack_network.l2", attributes{"type": "L2", "cidr": ""})
	w.Check("data.cloudstack_network.shared",
		attributes{"id": shared, "vlan": fmt.Sprint(vlan), "ip6cidr": "2001:db8:81::/64", "state": "Setup"})
	w.Check("data.cloudstack_network_offering.tier", attributes{
		"name": acctest.TierOffering, "for_vpc": "true", "supported_services.#": "9",
		"service_provider_list.NetworkACL": "VpcVirtualRouter",
	})

	w.Write(config, name, zone.ID(), vlan, fmt.Sprintf(`name = "%s-2"
  network_offering = "DefaultNetworkOfferingforKubernetesService"
  startip = "10.81.1.60"
  display_text = "Träning ~ 1+1"
  network_domain = "gpu.example"
  source_nat_ip = true
  tags = { team = "ml" }`, name), "2001:db8::54").Apply()
	cloud.Check(serverNetwork(cloud, isolated), attributes{
		"name": name + "-2", "displaytext": "Träning ~ 1+1", "networkdomain": "gpu.example",
		"egressdefaultpolicy": "true", "tags.0.value": "ml",
	})
	cloud.Check(serverNetwork(cloud, shared), attributes{"ip6dns1": "2001:db8::54"})
	ip := cloud.One("listPublicIpAddresses", "publicipaddress", api.Params{"associatednetworkid": isolated})
	w.Check("cloudstack_network.isolated",
		attributes{"source_nat_ip_id": ip.ID(), "source_nat_ip_address": ip.Text("ipaddress")})
	w.CheckImport(map[string]string{
		"cloudstack_network.isolated": name + "-2", "cloudstack_network.shared": shared,
		"cloudstack_network.l2": name + "-l2",
	})

	cloud.Do("updateNetwork", api.Params{"id": isolated, "displaytext": "drifted"})
	cloud.Do("deleteNetwork", api.Params{"id": w.ID("cloudstack_network.l2")})
	assert.Equal(t, acctest.Changes{"cloudstack_network.isolated": "update", "cloudstack_network.l2": "create"},
		w.Plan())
	w.Destroy("-refresh=false")
	assert.Empty(t, serverNetworks(cloud, api.Params{"keyword": name}))
}

func TestAccNetworkNamesTheInstancesThatBlockIt(t *testing.T) {
	admin := acctest.New(t)
	cloud, project := admin.Tenant()
	name, zone := acctest.Name(), cloud.Zone().ID()
	w := cloud.Workdir(`
resource "cloudstack_network" "n" {
  name             = %q
  network_offering = %q
  zone             = %q
  project          = %q
  source_nat_ip    = true
}`, name, acctest.IsolatedOffering, zone, project.Text("name"))
	w.Apply()
	id := w.ID("cloudstack_network.n")
	cloud.Check(serverNetwork(cloud, id), attributes{"projectid": project.ID()})
	require.NotEmpty(t, w.State()["cloudstack_network.n"]["source_nat_ip_address"])
	vm := cloud.Instance(serverNetwork(cloud, id), api.Params{"name": name})
	output := w.Fails("destroy", "-auto-approve")
	assert.Contains(t, output, fmt.Sprintf("still has these instances: %s (Stopped, %s). Expunge them", name, vm.ID()))
	assert.Equal(t, id, w.ID("cloudstack_network.n"))
	admin.Do("destroyVirtualMachine", api.Params{"id": vm.ID(), "expunge": "true"})
	w.Destroy()
}

func TestAccUserImportsASharedNetworkWithoutSeeingItsVLAN(t *testing.T) {
	admin := acctest.Simulated(t, simulator.Options{})
	user, project := admin.Tenant()
	w := admin.Workdir(`
resource "cloudstack_network" "n" {
  name             = "lab"
  network_offering = "DefaultSharedNetworkOffering"
  zone             = "Sandbox-simulator"
  project          = %q
  vlan             = 900
  cidr             = "10.81.3.0/24"
  startip          = "10.81.3.10"
}`, project.ID())
	w.Must("apply", "-auto-approve")
	admin.Check(serverNetwork(admin, w.ID("cloudstack_network.n")),
		attributes{"acltype": "Account", "projectid": project.ID()})
	imported := user.Workdir(acctest.ReadFile(t, w.Dir, "main.tf"))
	imported.Must("import", "cloudstack_network.n", project.Text("name")+"/lab")
	imported.NoChanges()
}

func TestAccRefreshOfManyNetworksSharesItsReads(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(`
resource "cloudstack_network" "n" {
  count            = 40
  name             = "n${count.index}"
  network_offering = %q
  zone             = "Sandbox-simulator"
  source_nat_ip    = count.index %% 2 == 0
}`, acctest.IsolatedOffering)
	w.Must("apply", "-auto-approve")
	cloud.Sim.ResetRequests()
	w.NoChanges()
	assert.LessOrEqual(t, len(cloud.Sim.Requests()), 10)
}

func TestAccNetworkRefusesBadInputAtPlanTime(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const nat, someID = acctest.IsolatedOffering, `"6f1c0d0e-7b53-4c58-9d0a-3f2f5f0b8a11"`
	const cidr = `cidr = "10.0.0.0/24"` + "\n"
	// The first group fails validation, which keeps the CLI from planning the second.
	for _, cases := range [][]struct{ offering, arguments, want string }{{
		{nat, `cidr = "10.0.0.0"`, "cidr must be an IPv4 range in CIDR notation"},
		{nat, `cidr = "10.0.0.0/31"`, "has no room for a gateway"},
		{nat, `ip6gateway = "10.0.0.1"`, "ip6gateway must be an IPv6 address"},
		{nat, `network_domain = "a_b."`, "network_domain must be a DNS name"},
		{nat, `acl_id = "default_deny"`, "acl_id must be a UUID"},
	}, {
		{nat, cidr + `gateway = "10.0.0.255"`, "Use one from 10.0.0.1 to 10.0.0.254"},
		{nat, cidr + "startip = \"10.0.0.9\"\nendip = \"10.0.0.8\"", "Swap them"},
		{nat, cidr + `endip = "10.0.0.8"`, "would ignore startip and endip"},
		{nat, `gateway = "10.0.0.1"`, "gateway needs cidr"},
		{nat, `vlan = 900`, "Remove vlan"},
		{nat, `ip6cidr = "2001:db8::/64"`, "only those take ip6cidr"},
		{nat, "acl_id = " + someID, "acl_id applies to the tiers of a VPC only"},
		{nat, "vpc_id = " + someID, "cannot be used with vpc_id"},
		{acctest.TierOffering, "", "Set vpc_id, or choose"},
		{"DefaultSharedNetworkOffering", "", "Set cidr"},
		{"DefaultL2NetworkOfferingVlan", "", "Set vlan"},
		{acctest.L2Offering, "source_nat_ip = true", "has no source NAT"},
	}} {
		config := ""
		for i, c := range cases {
			config += networkConfig(fmt.Sprint("n", i), c.offering, c.arguments)
		}
		output := cloud.Workdir(config).Fails("plan")
		for _, c := range cases {
			assert.Contains(t, output, c.want)
		}
	}
	output := cloud.Workdir(networkConfig("n", "DefaultL2")).ApplyFails()
	assert.Contains(t, output, `Error: network_offering: found no network offering named "DefaultL2"`)
	assert.Empty(t, cloud.Writes())
}
