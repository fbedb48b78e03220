package speed

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const offeringsConfig = `
resource "cloudstack_service_offering_fixed" "o" {
  count      = %d
  name       = "o${count.index}"
  cpu_number = 1
  cpu_speed  = 500
  memory     = 512
  gpu { vgpu_profile_id = %q }
}`

func profileID(cloud *acctest.Cloud) string {
	return cloud.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"}).ID()
}

// offerings fills a cloud with GPU offerings and returns a directory that manages the first few. Only one is applied.
// The state of the rest is a copy of its state, since the CLI needs minutes to apply thousands.
func offerings(t testing.TB, cloud *acctest.Cloud, managed, total int) *acctest.Workdir {
	t.Helper()
	profile := profileID(cloud)
	w := cloud.Workdir(offeringsConfig, 1, profile)
	w.Must("apply", "-auto-approve")

	var state map[string]any
	require.NoError(t, json.Unmarshal([]byte(w.StateText()), &state))
	resource := state["resources"].([]any)[0].(map[string]any)
	instances := resource["instances"].([]any)
	for i := 1; i < total; i++ {
		name := fmt.Sprint("o", i)
		made := cloud.Make("createServiceOffering", "serviceoffering", api.Params{
			"name": name, "cpunumber": "1", "cpuspeed": "500", "memory": "512", "vgpuprofileid": profile,
			"dynamicscalingenabled": "false",
		})
		if i < managed {
			instance := maps.Clone(instances[0].(map[string]any))
			attributes := maps.Clone(instance["attributes"].(map[string]any))
			attributes["id"], attributes["name"], attributes["display_text"] = made.ID(), name, name
			instance["index_key"], instance["attributes"] = i, attributes
			instances = append(instances, instance)
		}
	}
	resource["instances"] = instances
	content, err := json.Marshal(state)
	require.NoError(t, err)
	w.WriteFile("terraform.tfstate", string(content))
	return w.Write(offeringsConfig, managed, profile)
}

// instances returns a directory, not yet applied, of running instances with a data disk, an address and a port forward
// each. They name what they refer to.
func instances(cloud *acctest.Cloud, count int) *acctest.Workdir {
	return cloud.Workdir(`
resource "cloudstack_network" "n" {
  name             = "fleet"
  cidr             = "10.0.0.0/22"
  network_offering = "DefaultIsolatedNetworkOfferingWithSourceNatService"
  zone             = "Sandbox-simulator"
}
resource "cloudstack_instance" "vm" {
  count            = %[1]d
  name             = "vm${count.index}"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  zone             = "Sandbox-simulator"
  network_id       = cloudstack_network.n.id
}
resource "cloudstack_disk" "data" {
  count              = %[1]d
  name               = "data${count.index}"
  disk_offering      = "Small"
  zone               = "Sandbox-simulator"
  attach             = true
  virtual_machine_id = cloudstack_instance.vm[count.index].id
}
resource "cloudstack_ipaddress" "public" {
  count      = %[1]d
  network_id = cloudstack_network.n.id
}
resource "cloudstack_port_forward" "ssh" {
  count         = %[1]d
  ip_address_id = cloudstack_ipaddress.public[count.index].id
  forward {
    protocol           = "tcp"
    public_port        = 22
    private_port       = 22
    virtual_machine_id = cloudstack_instance.vm[count.index].id
  }
}`, count)
}

func applied(w *acctest.Workdir) *acctest.Workdir {
	w.Must("apply", "-auto-approve")
	return w
}

// accounts applies accounts with three limits each.
func accounts(cloud *acctest.Cloud, count int) *acctest.Workdir {
	return applied(cloud.Workdir(`
resource "cloudstack_account" "a" {
  count      = %d
  account    = "team${count.index}"
  username   = "lead${count.index}"
  password   = "a-long-password"
  email      = "lead@example.com"
  first_name = "Team"
  last_name  = "Lead"
}
resource "cloudstack_limits" "l" {
  count     = 3 * %[1]d
  account   = "team${floor(count.index / 3)}"
  domain_id = %q
  type      = ["instance", "volume", "cpu"][count.index %% 3]
  max       = 10

  depends_on = [cloudstack_account.a]
}`, count, cloud.One("listDomains", "domain", nil).ID()))
}

// offeringLookUps returns a directory that finds some of a cloud's offerings, each by a regular expression.
func offeringLookUps(cloud *acctest.Cloud, lookUps, total int) *acctest.Workdir {
	for i := range total {
		cloud.Do("createServiceOffering", api.Params{
			"name": fmt.Sprint("gpu-", i), "cpunumber": "1", "cpuspeed": "500", "memory": "512",
		})
	}
	return cloud.Workdir(`
data "cloudstack_service_offering" "o" {
  count = %d
  filter {
    name  = "name"
    value = "^(cpu|gpu)-${count.index}$"
  }
}`, lookUps)
}

// tagLookUps returns a directory that finds some of a cloud's instances, each by a tag.
func tagLookUps(cloud *acctest.Cloud, lookUps, total int) *acctest.Workdir {
	network := cloud.Network(api.Params{"gateway": "10.0.0.1", "netmask": "255.255.240.0"})
	for i := range total {
		cloud.Do("createTags", api.Params{
			"resourceids": cloud.Instance(network, api.Params{"startvm": "false"}).ID(), "resourcetype": "UserVm",
			"tags[0].key": "rank", "tags[0].value": strconv.Itoa(i),
		})
	}
	return cloud.Workdir(`
data "cloudstack_instance" "vm" {
  count = %d
  tags  = { rank = count.index }
}`, lookUps)
}

func templateLookUps(cloud *acctest.Cloud, count int) *acctest.Workdir {
	return cloud.Workdir(`
data "cloudstack_template" "t" {
  count           = %d
  template_filter = "featured"
  filter {
    name  = "name"
    value = "^CentOS 5.6"
  }
}`, count)
}
