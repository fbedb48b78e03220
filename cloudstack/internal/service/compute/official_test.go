package compute_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A sample rebuilds, through the API, the objects behind a state file of the official provider.
type sample struct {
	*site
	dir string
	// stored holds the attributes by address, without the "cloudstack_".
	stored map[string]acctest.Row
	// pairs holds each value of the sample that differs here, followed by ours.
	pairs []string
}

func openSample(t *testing.T, name string) *sample {
	s := &sample{
		site: newSite(t, acctest.Simulated(t, simulator.Options{})), dir: "../../../testdata/official/" + name,
		stored: map[string]acctest.Row{},
	}
	var state struct {
		Resources []struct {
			Type, Name string
			Instances  []struct{ Attributes acctest.Row }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(acctest.ReadFile(t, s.dir, "terraform.tfstate")), &state))
	for _, r := range state.Resources {
		s.stored[strings.TrimPrefix(r.Type, "cloudstack_")+"."+r.Name] = r.Instances[0].Attributes
	}
	return s
}

// check is OpensUnchanged for types with secrets. Until a refresh, Terraform itself plans to mark those as sensitive,
// which the official provider did not, so the plan without a refresh is checked for values that change.
func (s *sample) check() {
	w := s.Official(s.dir, s.pairs...)
	s.Sim.ResetRequests()
	w.Must("plan", "-refresh=false", "-out=plan")
	shown, err := w.Command("show", "-json", "plan").Output()
	require.NoError(s.t, err)
	var plan struct {
		Changes []struct {
			Address string
			Change  struct{ Before, After acctest.Row }
		} `json:"resource_changes"`
	}
	require.NoError(s.t, json.Unmarshal(shown, &plan))
	require.Len(s.t, plan.Changes, len(s.stored))
	for _, planned := range plan.Changes {
		assert.Equal(s.t, planned.Change.Before, planned.Change.After, planned.Address)
	}
	w.NoChanges()
	w.Must("apply", "-auto-approve", "-refresh-only")
	w.NoChanges("-refresh=false")
	assert.Empty(s.t, s.Writes())
}

func (s *sample) pair(theirs, ours string) string {
	s.pairs = append(s.pairs, theirs, ours)
	return ours
}

// our returns our value for an attribute of the sample.
func (s *sample) our(address, attribute string) string {
	return strings.NewReplacer(s.pairs...).Replace(s.stored[address].Text(attribute))
}

// create makes the object at an address. Each attribute that is listed goes under its name without underscores.
func (s *sample) create(address, command, key string, params api.Params, attributes ...string) string {
	params = s.scope.With(params)
	for _, attribute := range attributes {
		if value := s.our(address, attribute); value != "" {
			params[strings.ReplaceAll(attribute, "_", "")] = value
		}
	}
	return s.pair(s.stored[address].ID(), s.Make(command, key, params).ID())
}

func (s *sample) named(command, key, name string) string {
	return s.One(command, key, api.Params{"name": name, "templatefilter": "featured"}).ID()
}

func (s *sample) diskOffering(name string) string {
	return s.named("listDiskOfferings", "diskoffering", name)
}

func (s *sample) tag(address, resourceType string) {
	tags, _ := s.stored[address]["tags"].(map[string]any)
	for key, value := range tags {
		s.Do("createTags", api.Params{
			"resourceids": s.our(address, "id"), "resourcetype": resourceType, "tags[0].key": key,
			"tags[0].value": fmt.Sprint(value),
		})
	}
}

func (s *sample) network(name, offering string) {
	params := api.Params{
		"zoneid": s.zone.ID(), "networkofferingid": s.named("listNetworkOfferings", "networkoffering", offering),
	}
	if s.our("network."+name, "cidr") != "" {
		params["netmask"] = "255.255.255.0"
	}
	s.create("network."+name, "createNetwork", "network", params, "name", "display_text", "gateway", "network_domain",
		"vlan", "startip", "endip")
	s.tag("network."+name, "Network")
}

func (s *sample) keyPair(name string) {
	stored, command := s.stored["ssh_keypair."+name], "registerSSHKeyPair"
	if stored.Text("public_key") == "" {
		command = "createSSHKeyPair"
	}
	made := s.Make(command, "keypair",
		s.scope.With(api.Params{"name": stored.Text("name"), "publickey": stored.Text("public_key")}))
	s.pair(stored.Text("fingerprint"), made.Text("fingerprint"))
}

func (s *sample) affinityGroup(name string) string {
	return s.create("affinity_group."+name, "createAffinityGroup", "affinitygroup", nil, "name", "description", "type")
}

func (s *sample) deploy(name string, more api.Params) string {
	address := "instance." + name
	params := api.Params{
		"zoneid": s.zone.ID(), "templateid": s.named("listTemplates", "template", acctest.BuiltInTemplate),
		"networkids":        s.our(address, "network_id"),
		"serviceofferingid": s.named("listServiceOfferings", "serviceoffering", "Small Instance"),
	}
	details, _ := s.stored[address]["details"].(map[string]any)
	for key, value := range details {
		params["details[0]."+key] = fmt.Sprint(value)
	}
	attributes := []string{"display_name", "group", "ip_address", "keypair", "start_vm", "host_id", "userdata_id"}
	if !strings.HasPrefix(s.our(address, "name"), "VM-") {
		attributes = append(attributes, "name")
	}
	id := s.create(address, "deployVirtualMachine", "virtualmachine", params.With(more), attributes...)
	s.tag(address, "UserVm")
	return id
}

func (s *sample) nic(name string) {
	address := "nic." + name
	id := s.our(address, "virtual_machine_id")
	s.Do("addNicToVirtualMachine", api.Params{
		"virtualmachineid": id, "networkid": s.our(address, "network_id"), "ipaddress": s.our(address, "ip_address"),
		"macaddress": s.our(address, "mac_address"),
	})
	s.pair(s.stored[address].ID(),
		s.One("listNics", "nic", api.Params{"virtualmachineid": id, "networkid": s.our(address, "network_id")}).ID())
}

func (s *sample) disk(name, offering string, more api.Params) string {
	address := "disk." + name
	id := s.create(address, "createVolume", "volume",
		more.With(api.Params{"zoneid": s.zone.ID(), "diskofferingid": s.diskOffering(offering)}), "name")
	if s.our(address, "attach") == "true" {
		s.Do("attachVolume", api.Params{
			"id": id, "virtualmachineid": s.our(address, "virtual_machine_id"), "deviceid": s.our(address, "device_id"),
		})
	}
	s.tag(address, "Volume")
	return id
}

func (s *sample) address(networkID, theirID, theirAddress string) string {
	ip := s.Make("associateIpAddress", "ipaddress", s.scope.With(api.Params{"networkid": networkID}))
	s.pair(`"`+theirAddress+`"`, `"`+ip.Text("ipaddress")+`"`)
	return s.pair(theirID, ip.ID())
}

func (s *sample) egress(network, theirID string, more api.Params) {
	s.pair(theirID, s.Make("createEgressFirewallRule", "firewallrule", more.With(api.Params{
		"networkid": s.our("network."+network, "id"), "cidrlist": s.our("network."+network, "cidr"), "protocol": "tcp",
		"startport": "443", "endport": "443",
	})).ID())
}

func TestAccOfficialComputeV050(t *testing.T) {
	s := openSample(t, "v0.5.0/compute")
	ids, back := s.stored["instance.ids"], s.stored["network.back"]
	s.pair(ids.Text("zone"), s.zone.ID())
	s.pair(ids.Text("template"), s.named("listTemplates", "template", acctest.BuiltInTemplate))
	s.pair(ids.Text("service_offering"), s.named("listServiceOfferings", "serviceoffering", "Small Instance"))
	s.pair(ids.Text("host_id"), s.List("listHosts", "host", api.Params{"type": "Routing"})[1].ID())
	s.pair(back.Text("network_offering"), s.named("listNetworkOfferings", "networkoffering", acctest.IsolatedOffering))
	s.pair(s.stored["disk.many"].Text("disk_offering"), s.diskOffering("Custom"))

	s.network("front", acctest.IsolatedOffering)
	s.network("back", acctest.IsolatedOffering)
	s.address(s.our("network.back", "id"), back.Text("source_nat_ip_id"), back.Text("source_nat_ip_address"))
	s.keyPair("generated")
	s.keyPair("registered")
	custom := s.create("service_offering.custom", "createServiceOffering", "serviceoffering",
		api.Params{"customized": "true"}, "name", "display_text")
	s.deploy("few", nil)
	s.deploy("names", api.Params{
		"rootdisksize": "12", "affinitygroupids": s.affinityGroup("few"),
		"userdata": encoded("#cloud-config\nhostname: names\n"),
	})
	s.deploy("ids", api.Params{
		"affinitygroupids": s.affinityGroup("many"), "userdata": encoded("#cloud-config\nhostname: ids\n"),
	})
	s.deploy("stopped", api.Params{"serviceofferingid": custom, "boottype": "UEFI", "bootmode": "Legacy"})
	s.nic("few")
	s.nic("many")
	s.disk("few", "Small", nil)
	s.disk("many", "Custom", api.Params{"size": "7"})
	s.egress("front", "c0aabaec-c574-45b5-8d72-8dc1490202be", nil)
	s.check()
}

func TestAccOfficialComputeV060(t *testing.T) {
	s := openSample(t, "v0.6.0/compute")
	s.network("front", acctest.IsolatedOffering)
	s.network("back", acctest.IsolatedOffering)
	s.keyPair("a")
	s.keyPair("b")
	data := s.create("user_data.boot", "registerUserData", "userdata", api.Params{"params": "role"}, "name", "userdata")
	s.deploy("few", nil)
	s.deploy("text", api.Params{"userdata": encoded("#cloud-config\nhostname: text\n")})
	s.deploy("many", api.Params{
		"keypairs": "st6-b,st6-a", "userdatadetails[0].role": "worker", "boottype": "UEFI", "bootmode": "Secure",
		"diskofferingid": s.diskOffering("Small"), "overridediskofferingid": s.diskOffering("Medium"),
	})
	s.nic("mac")
	s.Do("registerTemplate", api.Params{
		"name": "st6-cks", "displaytext": "st6-cks", "format": "VHD", "hypervisor": "Simulator",
		"url": s.our("template.cks", "url"), "forcks": "true",
		"zoneid": s.zone.ID(), "ostypeid": s.List("listOsTypes", "ostype",
			api.Params{"description": "Other Linux (64-bit)"})[0].ID(),
	})
	template := s.pair(s.stored["template.cks"].ID(),
		s.One("listTemplates", "template", api.Params{"templatefilter": "self"}).ID())
	s.Do("linkUserDataToTemplate", api.Params{"templateid": template, "userdataid": data, "userdatapolicy": "APPEND"})
	s.check()
}

func TestAccOfficialComputeMain(t *testing.T) {
	s := openSample(t, "main/compute")
	s.network("net", acctest.IsolatedOffering)
	s.network("l2", "DefaultL2NetworkOffering")
	s.deploy("few", nil)
	s.Do("updateVirtualMachine", api.Params{"id": s.deploy("protected", nil), "deleteprotection": "true"})
	s.Do("updateVolume", api.Params{"id": s.disk("protected", "Small", nil), "deleteprotection": "true"})
	s.egress("net", "c3cfb897-4fb6-4f78-8c28-47334da7400e", api.Params{"destcidrlist": "203.0.113.0/24"})
	s.check()
}

func TestAccOfficialProject(t *testing.T) {
	s := openSample(t, "v0.5.0/project")
	s.scope["projectid"] = s.pair(s.stored["disk.data"].Text("project"),
		s.Make("createProject", "project", api.Params{"name": "st-project"}).ID())
	s.network("net", acctest.IsolatedOffering)
	s.network("vlan", "DefaultIsolatedNetworkOffering")
	s.keyPair("key")
	s.affinityGroup("apart")
	vm, nat := s.deploy("vm", nil), s.deploy("nat", nil)
	s.disk("data", "Small", nil)
	address := func(name string) string {
		return s.address(s.our("network.net", "id"), s.stored[name].ID(), s.stored[name].Text("ip_address"))
	}
	s.pair("6449c331-f678-46b3-ad7e-f474c7dcdab4", s.Make("createPortForwardingRule", "portforwardingrule", api.Params{
		"ipaddressid": address("ipaddress.forward"), "virtualmachineid": vm, "protocol": "tcp", "publicport": "2222",
		"privateport": "22", "openfirewall": "false",
	}).ID())
	s.Do("enableStaticNat", api.Params{"ipaddressid": address("ipaddress.nat"), "virtualmachineid": nat})
	s.check()
}
