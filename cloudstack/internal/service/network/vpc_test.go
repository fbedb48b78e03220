package network

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// vpcConfig takes a name, a zone, more arguments of the VPC, and the tier's acl_id.
const vpcConfig = `
resource "cloudstack_vpc" "v" {
  name         = %[1]q
  cidr         = "10.82.0.0/16"
  vpc_offering = data.cloudstack_vpc_offering.default.id
  zone         = %[2]q
  %[3]s
}
data "cloudstack_vpc_offering" "default" {
  name = "Default VPC offering"
}
resource "cloudstack_network_acl" "a" {
  name        = "%[1]s-a"
  description = "For %[1]s"
  vpc_id      = cloudstack_vpc.v.id
}
resource "cloudstack_network_acl" "b" {
  name   = "%[1]s-b"
  vpc_id = cloudstack_vpc.v.id
}
resource "cloudstack_network" "tier" {
  name             = %[1]q
  cidr             = "10.82.1.0/24"
  network_offering = "DefaultIsolatedNetworkOfferingForVpcNetworks"
  vpc_id           = cloudstack_vpc.v.id
  acl_id           = %[4]s
  zone             = %[2]q
}
`

func TestAccVPCOfAPlainUserInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	name, zone, inProject := acctest.Name(), cloud.Zone().Text("name"),
		fmt.Sprintf("project = %q\n", project.Text("name"))
	w := cloud.Workdir(vpcConfig+`
data "cloudstack_vpc" "v" {
  project = cloudstack_vpc.v.project_id
  tags    = { team = "ml" }
}
data "cloudstack_network" "tier" {
  project = cloudstack_network.tier.project
  vpc_id  = cloudstack_vpc.v.id
}`, name, zone, inProject+`tags = { team = "ml" }`, "cloudstack_network_acl.a.id")
	w.Apply()
	vpc, tier, listA := w.ID("cloudstack_vpc.v"), w.ID("cloudstack_network.tier"), w.ID("cloudstack_network_acl.a")
	ip := cloud.One("listPublicIpAddresses", "publicipaddress",
		api.Params{"vpcid": vpc, "projectid": project.ID()}).Text("ipaddress")
	w.Check("cloudstack_vpc.v",
		attributes{"source_nat_ip": ip, "display_text": name, "vpc_offering_name": "Default VPC offering"})
	w.Check("data.cloudstack_vpc.v",
		attributes{"id": vpc, "source_nat_ip": ip, "project": project.ID(), "zone_name": zone})
	w.Check("data.cloudstack_network.tier", attributes{"id": tier, "acl_id": listA})
	w.Check("data.cloudstack_vpc_offering.default",
		attributes{"enable": "true", "service_provider_list.Dhcp": "VpcVirtualRouter"})
	w.Check("cloudstack_network_acl.b", attributes{"project": project.Text("name"), "description": name + "-b"})
	cloud.Check(serverNetwork(cloud, tier), attributes{"projectid": project.ID(), "aclid": listA})

	name += "-2"
	w.Write(vpcConfig, name, zone, inProject+`display_text = "Renamed"`, "cloudstack_network_acl.b.id").Apply()
	cloud.Check(cloud.One("listVPCs", "vpc", everywhere.With(api.Params{"id": vpc})), attributes{
		"name": name, "displaytext": "Renamed", "network.0.id": tier, "network.0.aclname": name + "-b",
		"tags.0.key": "team",
	})
	cloud.Check(cloud.One("listNetworkACLLists", "networkacllist", everywhere.With(api.Params{"id": listA})),
		attributes{"description": "For " + name})
	w.CheckImport(map[string]string{
		"cloudstack_vpc.v": project.Text("name") + "/" + name, "cloudstack_network.tier": tier,
		"cloudstack_network_acl.a": project.ID() + "/" + name + "-a",
		"cloudstack_network_acl.b": w.ID("cloudstack_network_acl.b"),
	})

	w.Write(vpcConfig, name, zone, inProject, `"none"`)
	assert.Equal(t, acctest.Changes{"cloudstack_network.tier": "replace"}, w.Plan(), "a list cannot be detached")
	w.Destroy()
	assert.Empty(t, cloud.List("listVPCs", "vpc", everywhere))
}

func TestAccVPCUnderFaults(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	w := cloud.Workdir(vpcConfig, "v", "Sandbox-simulator", `tags = { team = "ml" }`, "cloudstack_network_acl.a.id")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createVPC"})
	w.ApplyFails()
	w.Check("cloudstack_vpc.v", attributes{"(status)": "tainted"})
	for _, command := range []string{"createVPC", "createNetworkACLList", "createNetwork"} {
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: command})
	}
	w.Apply()
	vpc := cloud.One("listVPCs", "vpc", nil)
	assert.Equal(t, w.ID("cloudstack_vpc.v"), vpc.ID())
	assert.Equal(t, w.ID("cloudstack_network.tier"), cloud.One("listNetworks", "network", nil).ID())
	assert.Len(t, cloud.List("listNetworkACLLists", "networkacllist", nil), 4, "two of ours and two built in")

	foreign := cloud.Make("createNetwork", "network", api.Params{
		"name": "foreign", "vpcid": vpc.ID(), "zoneid": vpc.Text("zoneid"), "gateway": "10.82.2.1",
		"netmask":           "255.255.255.0",
		"networkofferingid": w.State()["cloudstack_network.tier"]["network_offering_id"],
		"aclid":             w.ID("cloudstack_network_acl.b"),
	})
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "is still used by these tiers: foreign ("+foreign.ID())
	cloud.Do("replaceNetworkACLList", api.Params{
		"networkid": foreign.ID(),
		"aclid":     cloud.One("listNetworkACLLists", "networkacllist", api.Params{"name": "default_deny"}).ID(),
	})
	assert.Contains(t, w.Fails("destroy", "-auto-approve"), "still has these tiers: foreign")
	cloud.Check(cloud.One("listVPCs", "vpc", nil), attributes{"tags.0.key": "team"})
}
