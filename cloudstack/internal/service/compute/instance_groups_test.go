package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccSecurityGroupsAndDisks(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.EnableSecurityGroups()
	network := func(mark, offering string, params api.Params) {
		s.word(mark, s.Make("createNetwork", "network", params.With(api.Params{
			"name": mark, "zoneid": s.zone.ID(), "networkofferingid": s.One("listNetworkOfferings", "networkoffering",
				api.Params{"name": offering}).ID(),
		})).ID())
	}
	network("SHARED", "DefaultSharedNetworkOfferingWithSGService", api.Params{
		"vlan": "900", "gateway": "10.91.0.1", "netmask": "255.255.255.0", "startip": "10.91.0.10",
		"endip":      "10.91.0.99",
		"ip6gateway": "2001:db8::1", "ip6cidr": "2001:db8::/64", "ip6dns1": "2001:db8::53",
	})
	network("L2", "DefaultL2NetworkOffering", nil)
	s.word("NET", s.fill("@L2@"))
	web := s.Make("createSecurityGroup", "securitygroup", api.Params{"name": "web"}).ID()
	admin := s.Make("createSecurityGroup", "securitygroup", api.Params{"name": "admin"}).ID()
	w := s.Workdir("")
	use := func(guarded, bare string) *acctest.Workdir {
		return w.Write(s.fill(`
resource "cloudstack_instance" "guarded" {
  @PLACE@
  service_offering       = "Small Instance"
  disk_offering          = "Small"
  override_disk_offering = "Medium"
  network_interface {
    network_id  = "@SHARED@"
    ip6_address = "2001:DB8:0::0010"
  }
  network_interface {
    network_id = "@L2@"
  }
  ` + guarded + `
}
resource "cloudstack_instance" "bare" {
  @PLACE@
  service_offering = "Small Instance"
  network_id       = "@L2@"
  ` + bare + `
}`))
	}

	use(`security_group_names = ["Web"]`, "").Apply()
	id := w.ID("cloudstack_instance.guarded")
	s.Check(s.instance(id), acctest.Attributes{
		"securitygroup.0.id": web, "nic.0.ip6address": "2001:db8::10", "nic.1.ipaddress": "",
	})
	data := s.One("listVolumes", "volume", api.Params{"virtualmachineid": id, "type": "DATADISK"}).ID()
	w.Check("cloudstack_instance.guarded",
		acctest.Attributes{"root_disk_size": "20", "data_volume_id": data, "security_groups." + web: "web"})
	w.CheckImport(map[string]string{"cloudstack_instance.guarded": id})

	w.WriteFile("uefi.tf", s.fill(stoppedInstances(map[string]string{
		"uefi": "service_offering = \"Small Instance\"\nuefi = true\npower_state = \"running\"",
	})))
	output := use(`security_group_ids = ["`+admin+`"]`, `security_group_names = ["web"]`).ApplyFails()
	assert.Contains(t, output, "the server ignored the security groups")
	assert.Contains(t, output, "The instance boots with UEFI")
	s.Check(s.instance(id), acctest.Attributes{"state": "Running", "securitygroup.#": "1", "securitygroup.0.id": admin})
	assert.Equal(t, "Running", s.instance(w.ID("cloudstack_instance.bare")).Text("state"))

	assert.Contains(t, w.Must("destroy", "-auto-approve"), "("+data+"), which disk_offering made, outlives")
	assert.Empty(t, s.One("listVolumes", "volume", api.Params{"id": data}).Text("virtualmachineid"))
}

func TestAccImpossibleAffinityIsUndone(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	s.affinityGroup("APART", "host anti-affinity")
	s.affinityGroup("WITH", "host affinity")
	const config = `
resource "cloudstack_instance" "anchor" {
  @PLACE@
  service_offering   = "@TINY@"
  network_id         = "@NET@"
  affinity_group_ids = ["@APART@", "@WITH@"]
}
resource "cloudstack_instance" "vm" {
  @PLACE@
  service_offering   = "@TINY@"
  network_id         = "@NET@"
  affinity_group_ids = [@GROUPS@]
  depends_on         = [cloudstack_instance.anchor]
}`
	s.word("GROUPS", s.fill(`"@APART@"`))
	w := s.workdir(config)
	w.Must("apply", "-auto-approve")
	s.word("GROUPS", s.fill(`"@APART@", "@WITH@"`))
	output := w.Write(s.fill(config)).ApplyFails()
	assert.Contains(t, output, "as it was before")
	assert.NotContains(t, output, "free GPU")
	s.Check(s.instance(w.ID("cloudstack_instance.vm")),
		acctest.Attributes{"state": "Running", "affinitygroup.#": "1", "affinitygroup.0.id": s.fill("@APART@")})
}
