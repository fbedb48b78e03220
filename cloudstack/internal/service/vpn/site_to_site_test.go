package vpn_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	gateway    = "cloudstack_vpn_gateway.g"
	customer   = "cloudstack_vpn_customer_gateway.c"
	connection = "cloudstack_vpn_connection.c"
)

// tunnel takes the ID of a VPC, the remote ranges, and more arguments of the customer gateway.
const tunnel = `
resource "cloudstack_vpn_gateway" "g" {
  vpc_id = %q
}
resource "cloudstack_vpn_customer_gateway" "c" {
  name       = "tfacc-office"
  gateway    = "203.0.113.10"
  cidr       = %q
  ike_policy = "AES256-SHA256-modp2048"
  esp_policy = "aes256-sha256"
  %s
}
resource "cloudstack_vpn_connection" "c" {
  vpn_gateway_id      = cloudstack_vpn_gateway.g.id
  customer_gateway_id = cloudstack_vpn_customer_gateway.c.id
}
`

func TestAccSiteToSiteOfAPlainUserInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	scope := api.Params{"projectid": project.ID()}
	vpc, inProject := cloud.VPC(scope).ID(), fmt.Sprintf("project = %q\n", project.Text("name"))
	onServer := func() acctest.Row { return cloud.One("listVpnConnections", "vpnconnection", scope) }
	w := cloud.Workdir(tunnel+`
data "cloudstack_vpn_connection" "c" {
  project = cloudstack_vpn_connection.c.project
  filter {
    name  = "s2s_vpn_gateway_id"
    value = cloudstack_vpn_gateway.g.id
  }
}`, vpc, "192.168.20.7/24, 192.168.10.0/24", inProject+`
  ipsec_psk    = "first key&=+"
  ike_version  = "IKEv2"
  esp_lifetime = 1800
  force_encap  = true`)
	w.Apply()
	ids := map[string]string{
		gateway: w.ID(gateway), customer: project.ID() + "/tfacc-office", connection: w.ID(connection),
	}
	address := cloud.One("listPublicIpAddresses", "publicipaddress", scope).Text("ipaddress")
	w.Check(gateway, attributes{"public_ip": address, "project": project.Text("name")})
	w.Check("data.cloudstack_vpn_connection.c",
		attributes{"id": ids[connection], "s2s_customer_gateway_id": w.ID(customer), "public_ip": address})
	cloud.Check(onServer(), attributes{
		"cidrlist": "192.168.20.0/24,192.168.10.0/24", "ipsecpsk": "first key&=+", "ikeversion": "ikev2",
		"ikepolicy": "aes256-sha256;modp2048", "esplifetime": "1800", "forceencap": "true", "passive": "false",
	})
	w.CheckImport(ids)

	w.Write(tunnel, vpc, "192.168.30.0/24", inProject+`
  ipsec_psk_wo         = "second key"
  ipsec_psk_wo_version = 1`).Apply()
	cloud.Check(onServer(), attributes{
		"id": ids[connection], "cidrlist": "192.168.30.0/24", "ipsecpsk": "second key", "esplifetime": "1800",
		"forceencap": "true",
	})
	assert.NotContains(t, w.StateText(), " key")

	w.Write(tunnel, vpc, "192.168.30.0/24", inProject+`
  ipsec_psk_wo         = "not sent without a new version"
  ipsec_psk_wo_version = 1
  dpd                  = true`).Must("apply", "-auto-approve")
	cloud.Check(onServer(), attributes{"ipsecpsk": "second key", "dpd": "true"})

	w.Write(tunnel, vpc, "10.0.0.0/8", inProject)
	assert.Contains(t, w.Fails("plan"), "10.0.0.0/8 overlaps 10.1.0.0/16, the range of the connected VPC")
	w.Write(tunnel, vpc, "192.168.30.0/24", inProject).Destroy()
	assert.Empty(t, cloud.List("listVpnCustomerGateways", "vpncustomergateway", scope))
	assert.Empty(t, cloud.List("listVpnGateways", "vpngateway", scope))
}

func TestAccConnectionThatMissedTheRouterIsRepaired(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	vpc := cloud.VPC(nil).ID()
	tier := cloud.Network(api.Params{"vpcid": vpc})
	w := cloud.Workdir(tunnel, vpc, "192.168.10.0/24", `ipsec_psk = "first key"`)
	w.Must("apply", "-auto-approve")

	finish, err := cloud.Sim.StartRouter(tier.ID())
	require.NoError(t, err)
	output := w.Write(tunnel, vpc, "192.168.10.0/24", `ipsec_psk = "second key"`).ApplyFails()
	assert.Contains(t, output, "the router has not taken the settings of the VPN connection "+w.ID(connection))
	finish()
	cloud.Sim.ResetRequests()
	w.Apply()
	assert.Equal(t, []string{"deleteVpnConnection", "createVpnConnection"}, cloud.Writes())
	w.Check(connection, attributes{"state": "Connecting"})

	cloud.Sim.ResetRequests()
	w.Write(tunnel, vpc, "192.168.10.0/24", `ipsec_psk_wo = "second key"`).Must("apply", "-auto-approve")
	assert.Empty(t, cloud.Writes(), "moving the key to its write-only form restarts no tunnel")
	w.Check(customer, attributes{"ipsec_psk": ""})

	id := w.ID(connection)
	w.Must("state", "rm", connection)
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "to 203.0.113.10 ("+id+"). Delete them first")
}

func TestAccImportedCustomerGatewayGetsANewKey(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Do("createVpnCustomerGateway", api.Params{
		"name": "tfacc-office", "gateway": "203.0.113.10", "cidrlist": "192.168.10.0/24", "ipsecpsk": "first key",
		"ikepolicy": "aes256-sha256;modp2048", "esppolicy": "aes256-sha256",
	})
	w := cloud.Workdir(tunnel, cloud.VPC(nil).ID(), "192.168.10.0/24", `ipsec_psk = "second key"`)
	w.Must("import", customer, "tfacc-office")
	w.Apply()
	cloud.Check(cloud.One("listVpnConnections", "vpnconnection", nil), attributes{"ipsecpsk": "second key"})
}

func TestAccOfficialSiteToSiteStateOpens(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	vpc := cloud.VPC(nil).ID()
	g := cloud.Make("createVpnGateway", "vpngateway", api.Params{"vpcid": vpc})
	c := cloud.Make("createVpnCustomerGateway", "vpncustomergateway", api.Params{
		"name": "office", "gateway": "203.0.113.10", "cidrlist": "192.168.10.0/24", "ipsecpsk": "first key",
		"ikepolicy": "aes256-sha256;modp2048", "esppolicy": "aes256-sha256", "forceencap": "true",
	})
	link := cloud.Make("createVpnConnection", "vpnconnection",
		api.Params{"s2svpngatewayid": g.ID(), "s2scustomergatewayid": c.ID(), "passive": "true"})
	cloud.Official("testdata/official", "VPC-ID", vpc, "GATEWAY-ID", g.ID(), "CUSTOMER-ID", c.ID(),
		"CONNECTION-ID", link.ID(), "PUBLIC-IP", g.Text("publicip")).OpensUnchanged()
}
