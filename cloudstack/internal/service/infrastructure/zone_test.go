package infrastructure_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const zoneLife = `
variable "second" { default = false }
locals { name = %q }

resource "cloudstack_domain" "owner" { name = local.name }
resource "cloudstack_domain" "earlier" { name = "${local.name}-earlier" }

resource "cloudstack_zone" "z" {
  name                  = var.second ? "${local.name}-renamed" : local.name
  network_type          = "advanced"
  allocation_state      = "enabled"
  dns1                  = var.second ? "192.0.2.8" : "192.0.2.6"
  dns2                  = var.second ? null : "192.0.2.7"
  internal_dns1         = "192.0.2.6"
  internal_dns2         = var.second ? "192.0.2.9" : null
  ip6_dns1              = var.second ? null : "2001:DB8:0::53"
  domain                = var.second ? null : "west.example"
  local_storage_enabled = var.second
  domain_id             = var.second ? cloudstack_domain.owner.id : cloudstack_domain.earlier.id
}
resource "cloudstack_physical_network" "main" {
  name              = "main"
  zone_id           = cloudstack_zone.z.id
  isolation_methods = ["vlan"]
  vlan              = var.second ? "100-150" : "301-400, 100-200,300"
  tags              = var.second ? null : "gpu"
  network_speed     = var.second ? "10G" : "1G"
}
resource "cloudstack_physical_network" "storage" {
  name    = "storage"
  zone_id = cloudstack_zone.z.id
  state   = var.second ? "Enabled" : "Disabled"
}
resource "cloudstack_traffic_type" "management" {
  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = "management"
  vlan                = "15"
  kvm_network_label   = var.second ? null : "cloudbr0"
}
resource "cloudstack_traffic_type" "public" {
  physical_network_id = cloudstack_physical_network.main.id
  traffic_type        = "Public"
  isolation_method    = "vlan"
  kvm_network_label   = var.second ? "cloudbr2" : "cloudbr1"
}
# By now the zone is enabled, so the server has put Storage traffic on the other network.
resource "cloudstack_traffic_type" "storage" {
  physical_network_id = cloudstack_physical_network.storage.id
  traffic_type        = "Storage"
  depends_on          = [cloudstack_traffic_type.management, cloudstack_traffic_type.public]
}
resource "cloudstack_network_service_provider" "router" {
  name                = "virtualrouter"
  physical_network_id = cloudstack_physical_network.main.id
  service_list        = var.second ? ["Dns", "Dhcp"] : ["sourcenat", "Dns", "Dhcp"]
}
resource "cloudstack_network_service_provider" "added" {
  name                = "Ovs"
  physical_network_id = cloudstack_physical_network.storage.id
  state               = "Disabled"
}
resource "cloudstack_network_service_provider_state" "vpc" {
  name                = "VpcVirtualRouter"
  physical_network_id = cloudstack_physical_network.main.id
  enabled             = !var.second
}
resource "cloudstack_network_service_provider_state" "balancer" {
  name                = "InternalLbVm"
  physical_network_id = cloudstack_physical_network.main.id
  enabled             = true
}
resource "cloudstack_pod" "moved" {
  name             = var.second ? "rack-one" : "rack1"
  zone_id          = cloudstack_zone.z.id
  allocation_state = var.second ? "Disabled" : null
  gateway          = var.second ? "172.16.31.254" : "172.16.30.1"
  netmask          = "255.255.255.0"
  start_ip         = var.second ? "172.16.31.10" : "172.16.30.10"
}
resource "cloudstack_pod" "shifted" {
  name     = "rack2"
  zone_id  = cloudstack_zone.z.id
  gateway  = "172.16.32.1"
  netmask  = "255.255.255.0"
  start_ip = var.second ? "172.16.32.200" : "172.16.32.2"
  end_ip   = var.second ? "172.16.32.210" : "172.16.32.20"
}
resource "cloudstack_pod" "widened" {
  name     = "rack3"
  zone_id  = cloudstack_zone.z.id
  gateway  = "172.16.34.1"
  netmask  = var.second ? "255.255.254.0" : "255.255.255.0"
  start_ip = "172.16.34.2"
  end_ip   = var.second ? "172.16.35.9" : "172.16.34.20"
}
resource "cloudstack_vlan_ip_range" "public" {
  zone_id        = cloudstack_zone.z.id
  vlan           = 50
  gateway        = "198.51.100.1"
  netmask        = "255.255.255.0"
  start_ip       = "198.51.100.10"
  end_ip         = var.second ? "198.51.100.29" : "198.51.100.19"
  for_system_vms = var.second
  domain_id      = var.second ? null : cloudstack_domain.owner.id
}
resource "cloudstack_vlan_ip_range" "dual" {
  physical_network_id = cloudstack_physical_network.main.id
  gateway             = "203.0.113.1"
  netmask             = "255.255.255.0"
  start_ip            = var.second ? "203.0.113.11" : "203.0.113.10"
  ip6_gateway         = "2001:db8:52:0::1"
  ip6_cidr            = "2001:DB8:52::/64"
  domain_id           = var.second ? cloudstack_domain.owner.id : null
}
resource "cloudstack_storage_network_ip_range" "nfs" {
  pod_id   = cloudstack_pod.shifted.id
  gateway  = "172.16.40.1"
  netmask  = var.second ? "255.255.254.0" : "255.255.255.0"
  start_ip = "172.16.40.2"
  vlan     = var.second ? 41 : 40
}
data "cloudstack_pod" "found" { id = cloudstack_pod.shifted.id }
data "cloudstack_physical_network" "found" {
  zone_id = cloudstack_physical_network.main.zone_id
  name    = cloudstack_physical_network.main.name
}
`

func TestAccZoneLife(t *testing.T) {
	cloud, name := acctest.New(t).MayAddZones(), acctest.Name()
	w := cloud.Workdir(zoneLife, name)
	assert.NotContains(t, w.Apply(), "The zone")
	row := func(command, key, address string) acctest.Row {
		return cloud.One(command, key, api.Params{"id": w.ID(address)})
	}
	main := api.Params{"physicalnetworkid": w.ID("cloudstack_physical_network.main")}
	provider := func(name string) acctest.Row {
		return cloud.One("listNetworkServiceProviders", "networkserviceprovider", main.With(api.Params{"name": name}))
	}
	cloud.Check(row("listZones", "zone", "cloudstack_zone.z"),
		attributes{"allocationstate": "Enabled", "dns2": "192.0.2.7", "domain": "west.example"})
	cloud.Check(row("listPhysicalNetworks", "physicalnetwork", "cloudstack_physical_network.main"),
		attributes{"state": "Enabled", "vlan": "100-200,300-400", "isolationmethods": "VLAN", "tags": "gpu"})
	assert.Len(t, cloud.List("listTrafficTypes", "traffictype", main), 2)
	cloud.Check(provider("VirtualRouter"),
		attributes{"state": "Enabled", "servicelist.#": "4", "servicelist.2": "Gateway"})
	cloud.Check(provider("InternalLbVm"), attributes{"state": "Enabled"})
	w.Check("cloudstack_pod.moved", attributes{"end_ip": "172.16.30.254"})
	w.Check("cloudstack_vlan_ip_range.public",
		attributes{"vlan": "vlan://50", "domain_id": w.ID("cloudstack_domain.owner")})
	w.Check("data.cloudstack_pod.found", attributes{"zone_name": name, "ip_ranges.0.end_ip": "172.16.32.20"})
	w.Check("data.cloudstack_physical_network.found", attributes{"zone": name, "network_speed": "1G"})

	w.CheckImport(map[string]string{
		"cloudstack_zone.z":                             name,
		"cloudstack_physical_network.main":              name + "/main",
		"cloudstack_traffic_type.management":            w.ID("cloudstack_traffic_type.management"),
		"cloudstack_traffic_type.public":                name + "/main/public",
		"cloudstack_network_service_provider.router":    name + "/main/VirtualRouter",
		"cloudstack_network_service_provider_state.vpc": w.ID("cloudstack_network_service_provider_state.vpc"),
		"cloudstack_pod.moved":                          name + "/rack1",
		"cloudstack_vlan_ip_range.public":               name + "/198.51.100.10",
		"cloudstack_vlan_ip_range.dual":                 w.ID("cloudstack_vlan_ip_range.dual"),
		"cloudstack_storage_network_ip_range.nfs":       name + "/rack2/172.16.40.2",
	})

	assert.Contains(t, w.Apply("-var=second=true"), "0 added, 13 changed, 0 destroyed")
	cloud.Check(row("listZones", "zone", "cloudstack_zone.z"), attributes{
		"name": name + "-renamed", "dns2": "", "ip6dns1": "", "domain": "", "internaldns2": "192.0.2.9",
		"domainid": w.ID("cloudstack_domain.owner"),
	})
	cloud.Check(row("listPods", "pod", "cloudstack_pod.moved"), attributes{
		"gateway": "172.16.31.254", "ipranges.#": "1", "endip.0": "172.16.31.253", "allocationstate": "Disabled",
	})
	cloud.Check(row("listPods", "pod", "cloudstack_pod.shifted"),
		attributes{"startip.0": "172.16.32.200", "endip.0": "172.16.32.210"})
	cloud.Check(row("listVlanIpRanges", "vlaniprange", "cloudstack_vlan_ip_range.public"),
		attributes{"forsystemvms": "true", "domainid": "", "endip": "198.51.100.29"})

	cloud.Do("updateZone", api.Params{"id": w.ID("cloudstack_zone.z"), "allocationstate": "Disabled"})
	cloud.Do("deleteTrafficType", api.Params{"id": w.ID("cloudstack_traffic_type.public")})
	cloud.Do("deleteNetworkServiceProvider", api.Params{"id": w.ID("cloudstack_network_service_provider.router")})
	cloud.Do("deleteStorageNetworkIpRange", api.Params{"id": w.ID("cloudstack_storage_network_ip_range.nfs")})
	output := w.Apply("-var=second=true")
	assert.Contains(t, output, "3 added, 1 changed, 0 destroyed")
	assert.Contains(t, output, "The zone is not enabled yet")

	w.Destroy("-var=second=true")
	assert.Empty(t, cloud.List("listZones", "zone", api.Params{"keyword": name}))
}

func TestAccMovedZoneKeepsItsNetworkDomain(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const config = `
resource "cloudstack_zone" "z" {
  name          = "west"
  network_type  = "Advanced"
  dns1          = "192.0.2.6"
  internal_dns1 = "192.0.2.6"
  domain        = "west.example"
  domain_id     = %q
}`
	earlier, later := cloud.Domain(), cloud.Domain()
	w := cloud.Workdir(config, earlier.ID())
	w.Must("apply", "-auto-approve")
	w.Write(config, later.ID()).Must("apply", "-auto-approve")
	w.Check("cloudstack_zone.z", attributes{"domain": "west.example", "domain_id": later.ID()})
}

func TestAccBadInfrastructureFailsThePlan(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	output := cloud.Workdir(`
locals {
  pods = {
    outside  = ["10.9.1.2", null]
    reversed = ["10.9.0.9", "10.9.0.2"]
    gateway  = ["10.9.0.1", "10.9.0.9"]
  }
}
resource "cloudstack_pod" "bad" {
  for_each = local.pods
  name     = each.key
  zone_id  = %[1]q
  gateway  = "10.9.0.1"
  netmask  = "255.255.255.0"
  start_ip = each.value[0]
  end_ip   = each.value[1]
}
resource "cloudstack_zone" "basic" {
  name               = "basic"
  network_type       = "Basic"
  dns1               = "192.0.2.6"
  internal_dns1      = "192.0.2.6"
  guest_cidr_address = "10.1.1.0/24"
}
resource "cloudstack_vlan_ip_range" "ignored_account" {
  zone_id     = %[1]q
  ip6_gateway = "2001:db8::1"
  ip6_cidr    = "2001:db8::/64"
  account     = "admin"
}
resource "cloudstack_vlan_ip_range" "empty" { zone_id = %[1]q }
`, cloud.Zone().ID()).Fails("plan")
	for _, want := range []string{
		"start_ip 10.9.1.2 lies outside the subnet 10.9.0.0/24", "end_ip 10.9.0.2 comes before start_ip 10.9.0.9",
		"gateway 10.9.0.1 lies within the range", "guest_cidr_address cannot be set in a Basic zone",
		"account needs domain_id", "the range has no addresses",
	} {
		assert.Contains(t, output, want)
	}
	assert.Empty(t, cloud.Writes())
}
