package network

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const (
	isolatedOffering = "cloudstack_network_offering.isolated"
	tierOffering     = "cloudstack_network_offering.tier"
	sharedOffering   = "cloudstack_network_offering.shared"
	ownVPCOffering   = "cloudstack_vpc_offering.v"
)

// offeringsConfig takes a name, more arguments of two of the offerings, and more services of the same two.
const offeringsConfig = `
resource "cloudstack_network_offering" "isolated" {
  name               = %[1]q
  guest_ip_type      = "isolated"
  supported_services = ["dhcp", "SourceNat", "StaticNat", "Lb", %[3]s]
  conserve_mode      = false
  network_rate       = -1
  max_connections    = 100
  service_capability_list {
    service          = "SourceNat"
    capability_type  = "RedundantRouter"
    capability_value = "true"
  }
  %[2]s
}
resource "cloudstack_network_offering" "tier" {
  name                  = "%[1]s-tier"
  guest_ip_type         = "Isolated"
  supported_services    = ["Dhcp", "SourceNat", "NetworkACL", "Lb"]
  service_provider_list = { lb = "internallbvm" }
  enable                = true
}
resource "cloudstack_network_offering" "shared" {
  name              = "%[1]s-shared"
  guest_ip_type     = "Shared"
  internet_protocol = "ipv4"
}
resource "cloudstack_vpc_offering" "v" {
  name                  = %[1]q
  supported_services    = ["Dhcp", "Lb", %[4]s]
  service_provider_list = { Lb = "VpcVirtualRouter, InternalLbVm" }
  %[2]s
}
`

func TestAccNetworkAndVPCOfferings(t *testing.T) {
	cloud := acctest.New(t)
	name, domain, zone := acctest.Name(), cloud.Domain().ID(), cloud.Zone().ID()
	child := cloud.Make("createDomain", "domain", api.Params{"name": name, "parentdomainid": domain}).ID()
	w := cloud.Workdir(offeringsConfig, name, fmt.Sprintf("domain_id = [%q, %q]\nzone_id = [%q]", child, domain, zone),
		"", "")
	w.Apply()
	ids := map[string]string{}
	for _, address := range []string{isolatedOffering, tierOffering, sharedOffering, ownVPCOffering} {
		ids[address] = w.ID(address)
	}
	onServer := func(address string) acctest.Row {
		if address == ownVPCOffering {
			return cloud.One("listVPCOfferings", "vpcoffering", api.Params{"id": ids[address]})
		}
		return cloud.One("listNetworkOfferings", "networkoffering", api.Params{"id": ids[address]})
	}
	cloud.Check(onServer(isolatedOffering), attributes{
		"state": "Disabled", "conservemode": "false", "networkrate": "-1", "maxconnections": "100", "domainid": domain,
		"zoneid": zone, "service.#": "5", "service.0.provider.0.name": "VirtualRouter",
	})
	cloud.Check(onServer(tierOffering), attributes{"forvpc": "true", "state": "Enabled"})
	cloud.Check(onServer(ownVPCOffering), attributes{"state": "Disabled", "domainid": domain, "service.#": "4"})

	refusal := w.Write(offeringsConfig, name, "", `"Dns"`, `"Dns"`).Fails("plan")
	assert.Equal(t, 2, strings.Count(refusal, fmt.Sprintf("Write domain_id = [%q] to keep its scope", domain)), refusal)

	const open = "domain_id = []\nzone_id = []\nenable = true\ndisplay_text = \"Second\""
	name += "-2"
	w.Write(offeringsConfig, name, open, `"Firewall"`, `"NetworkACL", "sourcenat"`).Apply()
	for _, address := range []string{isolatedOffering, ownVPCOffering} {
		cloud.Check(onServer(address),
			attributes{"name": name, "displaytext": "Second", "state": "Enabled", "domainid": "", "zoneid": ""})
	}
	generated := w.Write(offeringsConfig, name, open, "", "").CheckImport(map[string]string{
		isolatedOffering: name, tierOffering: ids[tierOffering], sharedOffering: name + "-shared", ownVPCOffering: name,
	})
	assert.Contains(t, generated, "RedundantRouter")

	w.Write(offeringsConfig, name, open, `"Dns"`, `"Dns"`)
	assert.Equal(t, acctest.Changes{isolatedOffering: "replace", ownVPCOffering: "replace"}, w.Plan())

	vpc := cloud.VPC(api.Params{"vpcofferingid": ids[ownVPCOffering]})
	tier := cloud.Network(api.Params{"vpcid": vpc.ID(), "networkofferingid": ids[tierOffering]})
	cloud.Do("createLoadBalancer", api.Params{
		"name": name, "algorithm": "source", "scheme": "Internal", "networkid": tier.ID(),
		"sourceipaddressnetworkid": tier.ID(), "sourceport": "80", "instanceport": "80",
	})
	output := w.Fails("destroy", "-auto-approve")
	assert.Contains(t, output, fmt.Sprintf("still used by the VPC %q", vpc.Text("name")))
	assert.Contains(t, output, fmt.Sprintf("still used by the network %q", tier.Text("name")))
	cloud.Do("deleteNetwork", api.Params{"id": tier.ID()})
	cloud.Do("deleteVPC", api.Params{"id": vpc.ID()})
	w.Destroy()
	assert.Empty(t, cloud.List("listNetworkOfferings", "networkoffering", api.Params{"keyword": name}))
}

func TestAccBadOfferingsFailThePlan(t *testing.T) {
	output := acctest.Simulated(t, simulator.Options{}).Workdir(`
resource "cloudstack_network_offering" "shared" {
  name                  = "shared"
  guest_ip_type         = "Shared"
  supported_services    = ["Dhcp", "Nat"]
  service_provider_list = { Dns = "VirtualRouter" }
  specify_ip_ranges     = false
  max_connections       = 10
  network_mode          = "ROUTED"
}
resource "cloudstack_vpc_offering" "v" {
  name               = "v"
  supported_services = ["SecurityGroup"]
  nsx_support_lb     = true
}`).Fails("plan")
	for _, want := range []string{
		`not "Nat"`, `a provider for "Dns"`, "specify_ip_ranges must be true", "max_connections needs Lb",
		"network_mode is only for an Isolated", "cannot have SecurityGroup in a VPC", "nsx_support_lb is only for NSX",
	} {
		assert.Contains(t, output, want)
	}
}

func TestAccOfficialOfferingsStateOpens(t *testing.T) {
	for _, version := range []string{"v0.5.0", "main"} {
		t.Run(version, func(t *testing.T) {
			cloud, texts := acctest.Simulated(t, simulator.Options{}), api.Params{"name": "old", "displaytext": "Old"}
			n := cloud.Make("createNetworkOffering", "networkoffering", texts.With(api.Params{
				"guestiptype": "Isolated", "traffictype": "Guest", "supportedservices": "Dhcp,StaticNat",
				"serviceproviderlist[0].service": "StaticNat", "serviceproviderlist[0].provider": "VirtualRouter",
				"enable": "true", "domainid": cloud.Domain().ID(),
			}))
			v := cloud.Make("createVPCOffering", "vpcoffering", texts.With(api.Params{"supportedservices": "Dhcp"}))
			w := cloud.Official("testdata/official-offerings-"+version, "NETWORK-ID", n.ID(), "VPC-ID", v.ID())
			w.OpensUnchanged()
		})
	}
}
