package vpclink_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	gateway  = "cloudstack_private_gateway.g"
	route    = "cloudstack_static_route.r"
	balancer = "cloudstack_loadbalancer.b"
)

// routed takes the ID of a VPC, more arguments of the gateway, and the route's range.
const routed = `
resource "cloudstack_network_acl" "a" {
  name   = "tfacc-link"
  vpc_id = %[1]q
}
resource "cloudstack_private_gateway" "g" {
  vpc_id     = cloudstack_network_acl.a.vpc_id
  ip_address = " 172.30.0.2"
  gateway    = "172.30.0.1"
  netmask    = "255.255.255.0"
  %[2]s
}
resource "cloudstack_static_route" "r" {
  gateway_id = cloudstack_private_gateway.g.id
  cidr       = %[3]q
  tags       = { site = "office" }
}
`

func TestAccPrivateGatewayOfAPlainUserInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	scope := api.Params{"projectid": project.ID()}
	link := cloud.Network(scope.With(api.Params{
		"networkofferingid": cloud.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		"gateway":           "", "netmask": "",
	}))
	vpc, onLink := cloud.VPC(scope).ID(), fmt.Sprintf("associated_network_id = %q\n", link.ID())
	onServer := func() acctest.Row { return cloud.One("listPrivateGateways", "privategateway", scope) }
	w := cloud.Workdir(routed, vpc, `vlan = "3072"`, "172.31.0.7/24")
	assert.Contains(t, w.ApplyFails(), "only a root admin can choose a VLAN. Use associated_network_id")

	w.Write(routed, vpc, onLink, "172.31.0.7/24").Apply()
	id := w.ID(gateway)
	cloud.Check(onServer(), attributes{"aclname": "default_deny", "associatednetworkid": link.ID(), "state": "Ready"})
	cloud.Check(cloud.One("listStaticRoutes", "staticroute", scope),
		attributes{"cidr": "172.31.0.0/24", "tags.0.value": "office"})

	onLink += "acl_id = cloudstack_network_acl.a.id"
	w.Write(routed, vpc, onLink, "172.31.0.7/24").Apply()
	cloud.Check(onServer(), attributes{"id": id, "aclname": "tfacc-link"})
	w.CheckImport(map[string]string{gateway: id, route: project.ID() + "/" + w.ID(route)})

	w.Write(routed, vpc, onLink, "10.0.0.0/8")
	assert.Contains(t, w.Fails("plan"), "10.0.0.0/8 overlaps 10.1.0.0/16, the range of the VPC")

	foreign := cloud.Make("createStaticRoute", "staticroute", api.Params{"gatewayid": id, "cidr": "172.31.9.0/24"})
	w.Write(routed, vpc, onLink, "172.31.0.0/24")
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "these static routes: 172.31.9.0/24 ("+foreign.ID())
	cloud.Do("deleteStaticRoute", api.Params{"id": foreign.ID()})
	w.Destroy()
	assert.Empty(t, cloud.List("listPrivateGateways", "privategateway", scope))
}

func TestAccPrivateGatewayOnAVLAN(t *testing.T) {
	cloud := acctest.New(t)
	if recent, _ := cloud.Client.AtLeast(t.Context(), "4.21"); !recent {
		t.Skip("a next hop needs CloudStack 4.21")
	}
	vpc := cloud.VPC(nil).ID()
	w := cloud.Workdir(routed+`
resource "cloudstack_static_route" "hop" {
  vpc_id  = cloudstack_private_gateway.g.vpc_id
  nexthop = "172.30.0.9"
  cidr    = "172.31.1.0/24"

  depends_on = [cloudstack_private_gateway.g]
}`, vpc, `
  vlan                      = "vlan://398"
  bypass_vlan_overlap_check = true
  source_nat                = true`, "172.31.0.0/24")
	w.Apply()
	cloud.Check(cloud.One("listPrivateGateways", "privategateway", api.Params{"vpcid": vpc}),
		attributes{"vlan": "vlan://398", "sourcenatsupported": "true"})
	hop := w.ID("cloudstack_static_route.hop")
	cloud.Check(cloud.One("listStaticRoutes", "staticroute", api.Params{"id": hop}),
		attributes{"nexthop": "172.30.0.9"})
	w.CheckImport(map[string]string{gateway: w.ID(gateway), "cloudstack_static_route.hop": hop})
}

func balancedTier(cloud *acctest.Cloud, scope api.Params) acctest.Row {
	const name = "DefaultIsolatedNetworkOfferingForVpcNetworksWithInternalLB"
	offering := cloud.Named("listNetworkOfferings", "networkoffering", name)
	return cloud.Network(scope.With(api.Params{"vpcid": cloud.VPC(scope).ID(), "networkofferingid": offering.ID()}))
}

func TestAccInternalLoadBalancerOfAPlainUserInAProject(t *testing.T) {
	const config = `
resource "cloudstack_loadbalancer" "b" {
  name              = "tfacc-web"
  description       = "Inference"
  algorithm         = "LeastConn"
  networkid         = %q
  sourceipaddress   = %q
  sourceport        = 80
  instanceport      = 8000
  virtualmachineids = [%s]
}`
	cloud, project := acctest.New(t).Tenant()
	scope := api.Params{"projectid": project.ID()}
	tier := balancedTier(cloud, scope)
	first := cloud.Instance(tier, api.Params{"ipaddress": "10.1.1.21", "startvm": "true"}).ID()
	second := cloud.Instance(tier, api.Params{"ipaddress": "10.1.1.22"}).ID()
	onServer := func() acctest.Row { return cloud.One("listLoadBalancers", "loadbalancer", scope) }
	w := cloud.Workdir(config, tier.ID(), "10.1.1.10", `"`+first+`"`)
	w.Apply()
	id := w.ID(balancer)
	cloud.Check(onServer(), attributes{
		"algorithm": "leastconn", "sourceipaddress": "10.1.1.10", "loadbalancerrule.0.instanceport": "8000",
		"loadbalancerinstance.#": "1", "loadbalancerinstance.0.id": first,
	})
	w.CheckImport(map[string]string{balancer: project.ID() + "/tfacc-web"})

	w.Write(config, tier.ID(), "10.1.1.10", `"`+second+`"`).Must("apply", "-auto-approve")
	cloud.Check(onServer(), attributes{"id": id, "loadbalancerinstance.#": "1", "loadbalancerinstance.0.id": second})

	w.Write(config, tier.ID(), "10.1.2.10", "")
	assert.Contains(t, w.Fails("plan"), "sourceipaddress must be in 10.1.1.0/24")
	w.Write(strings.Replace(config, "description", "#", 1), tier.ID(), "10.1.1.10", "").Apply()
	cloud.Check(onServer(), attributes{"id": id, "loadbalancerinstance.#": "0"})
	w.Destroy()
	assert.Empty(t, cloud.List("listLoadBalancers", "loadbalancer", scope))
}

func TestAccBadLinksFailThePlan(t *testing.T) {
	output := acctest.Simulated(t, simulator.Options{}).Workdir(`
locals {
  id = "6f3ee798-d417-4e7a-92bc-95ad41cf1244"
}
resource "cloudstack_private_gateway" "outside" {
  vpc_id     = local.id
  ip_address = "172.30.1.2"
  gateway    = "172.30.0.1"
  netmask    = "255.255.255.0"
}
resource "cloudstack_private_gateway" "mask" {
  vpc_id     = local.id
  ip_address = "172.30.0.2"
  gateway    = "172.30.0.1"
  netmask    = "255.0.255.0"
  vlan       = "5000"
}
resource "cloudstack_static_route" "nowhere" {
  cidr    = "0.0.0.0/0"
  nexthop = "10.1.1.5"
}`).Fails("plan")
	for _, want := range []string{
		"ip_address must be in 172.30.0.0/24", "exactly one of vlan and associated_network_id", "must be a netmask",
		"vlan must be a number from 1 to 4094", "cidr overlaps 169.254.0.0/16", "both nexthop and vpc_id",
	} {
		assert.Contains(t, output, want)
	}
}

func TestAccOfficialLinksStateOpens(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	tier := balancedTier(cloud, nil)
	g := cloud.Make("createPrivateGateway", "privategateway", api.Params{
		"vpcid": tier.Text("vpcid"), "gateway": "172.30.0.1", "ipaddress": "172.30.0.2", "netmask": "255.255.255.0",
		"vlan": "3000",
	})
	r := cloud.Make("createStaticRoute", "staticroute", api.Params{"gatewayid": g.ID(), "cidr": "172.31.0.0/24"})
	b := cloud.Make("createLoadBalancer", "loadbalancer", api.Params{
		"name": "web", "algorithm": "source", "scheme": "Internal", "networkid": tier.ID(),
		"sourceipaddressnetworkid": tier.ID(), "sourceport": "80", "instanceport": "8000",
	})
	cloud.Official("testdata/official", "VPC-ID", tier.Text("vpcid"), "ACL-ID", g.Text("aclid"), "GATEWAY-ID", g.ID(),
		"ROUTE-ID", r.ID(), "TIER-ID", tier.ID(), "BALANCER-ID", b.ID()).OpensUnchanged()
}
