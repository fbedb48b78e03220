package acl

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/rules"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A sample is an official state, with its objects made anew through the API.
type sample struct {
	*acctest.Cloud
	dir   string
	state acctest.State
	zone  string
	// oldNew pairs the sample's IDs with those of the new objects.
	oldNew []string
}

func openSample(t *testing.T, version string) *sample {
	s := &sample{Cloud: acctest.Simulated(t, simulator.Options{}),
		dir: filepath.Join("../../../testdata/official", version, "vpc")}
	s.state, s.zone = s.Official(s.dir).State(), s.Zone().ID()
	s.oldNew = []string{"ee4d69ad-295c-46cf-a553-c0af428e9747", s.zone}
	return s
}

func (s *sample) create(oldID, command, key string, params api.Params) string {
	id := s.Make(command, key, params).ID()
	s.oldNew = append(s.oldNew, oldID, id)
	return id
}

func (s *sample) named(command, key, name string) string {
	return s.One(command, key, api.Params{"name": name}).ID()
}

func (s *sample) vpc(name string, more api.Params) string {
	v := s.state["cloudstack_vpc."+name]
	return s.create(v["id"], "createVPC", "vpc", more.With(api.Params{
		"name": v["name"], "displaytext": v["display_text"], "cidr": v["cidr"], "networkdomain": v["network_domain"],
		"zoneid":        s.zone,
		"vpcofferingid": s.named("listVPCOfferings", "vpcoffering", v["vpc_offering"]),
	}))
}

func (s *sample) list(name, vpcID string) string {
	l := s.state["cloudstack_network_acl."+name]
	return s.create(l["id"], "createNetworkACLList", "networkacllist",
		api.Params{"name": l["name"], "description": l["description"], "vpcid": vpcID})
}

// rule makes the server rule behind a block of the state. uuid is the path of its ID in the block.
func (s *sample) rule(address, listID string, index int, uuid string) {
	at := func(path string) string { return s.state[address][fmt.Sprintf("rule.%d.%s", index, path)] }
	params := api.Params{
		"aclid": listID, "protocol": at("protocol"), "action": at("action"), "traffictype": at("traffic_type"),
		"number":   at("rule_number"),
		"cidrlist": strings.Trim(at("cidr_list.0")+","+at("cidr_list.1"), ","), "reason": at("description"),
	}
	port := at("port")
	if at("ports.0") != "" {
		port = strings.TrimPrefix(uuid, "uuids.")
	}
	params["startport"], params["endport"], _ = strings.Cut(port, "-")
	if at("protocol") == "icmp" {
		params["icmptype"], params["icmpcode"] = at("icmp_type"), at("icmp_code")
	}
	s.create(at(uuid), "createNetworkACL", "networkacl", params)
}

func (s *sample) open() *acctest.Workdir { return s.Official(s.dir, s.oldNew...) }

// repairsTheDenyRuleAlone is for a sample with a deny rule without a port, which blocks nothing on the router.
func (s *sample) repairsTheDenyRuleAlone(t *testing.T) {
	t.Helper()
	w := s.open()
	s.Sim.ResetRequests()
	w.NoChanges("-refresh=false")
	assert.Contains(t, w.Apply(), `- port = "0" -> null`)
	assert.Equal(t, []string{"updateNetworkACLItem"}, s.Writes())
}

func TestAccOfficialV050State(t *testing.T) {
	s := openSample(t, "v0.5.0")
	s.vpc("few", nil)
	vpc := s.vpc("many", nil)
	s.Do("createTags",
		api.Params{"resourceids": vpc, "resourcetype": "Vpc", "tags[0].key": "env", "tags[0].value": "test"})
	few, many := s.list("few", vpc), s.list("many", vpc)
	s.rule("cloudstack_network_acl_rule.few", few, 0, "uuids.22")
	// The server's order is neither the state's nor the configuration's.
	for i, key := range []string{"icmp", "80", "53", "all", "8000-8010", "icmp", "443"} {
		s.rule("cloudstack_network_acl_rule.many", many, []int{2, 3, 4, 0, 3, 1, 3}[i], "uuids."+key)
	}
	tier := func(name string, more api.Params) string {
		n := s.state["cloudstack_network."+name]
		return s.create(n["id"], "createNetwork", "network", more.With(api.Params{
			"name": n["name"], "gateway": n["gateway"], "netmask": "255.255.255.0", "vpcid": vpc, "zoneid": s.zone,
			"networkofferingid": s.named("listNetworkOfferings", "networkoffering", n["network_offering"]),
		}))
	}
	tier("tier_no_acl", nil)
	web := tier("tier", api.Params{"aclid": many})
	vm := s.create(s.state["cloudstack_instance.web"]["id"], "deployVirtualMachine", "virtualmachine", api.Params{
		"name": "st5-web", "displayname": "st5-web", "zoneid": s.zone, "networkids": web, "ipaddress": "10.54.1.249",
		"serviceofferingid": s.named("listServiceOfferings", "serviceoffering", "Small Instance"),
		"templateid":        s.List("listTemplates", "template", api.Params{"templatefilter": "featured"})[0].ID(),
	})
	ip := s.create(s.state["cloudstack_ipaddress.vpc"]["id"], "associateIpAddress", "ipaddress",
		api.Params{"vpcid": vpc})
	balancer := s.create(s.state["cloudstack_loadbalancer_rule.vpc"]["id"], "createLoadBalancerRule", "loadbalancer",
		api.Params{
			"name": "st5-vpc", "publicipid": ip, "networkid": web, "algorithm": "source", "publicport": "80",
			"privateport": "8000",
		})
	s.Do("assignToLoadBalancerRule", api.Params{"id": balancer, "virtualmachineids": vm})
	w := s.open()
	s.Sim.ResetRequests()
	unrefreshed := w.Plan("-refresh=false")
	// Until a refresh, Terraform itself plans to mark its password as sensitive.
	delete(unrefreshed, "cloudstack_instance.web")
	assert.Empty(t, unrefreshed)
	w.NoChanges()

	// Edits start from the state as the official provider left it.
	change := func(old, changed string) {
		config := acctest.ReadFile(t, w.Dir, "main.tf")
		require.Contains(t, config, old)
		w.Write(strings.Replace(config, old, changed, 1))
	}
	change(`ports     = ["22"]`, `port = "22"`)
	w.NoChanges()
	change(`["80", "443", "8000-8010"]`, `["80", "8000-8010"]`)
	change(`ports        = ["53"]`, `ports = ["53", "123"]`)
	w.Apply()
	assert.Equal(t, []string{"createNetworkACL", "moveNetworkAclItem", "updateNetworkACLItem", "deleteNetworkACL"},
		s.Writes())
	checkRules(t, s.Cloud, many, "Allow icmp -1", "Allow tcp 80", "Deny udp 53", "Deny udp 123", "Allow all",
		"Allow tcp 8000", "Allow icmp 8")
}

func TestAccOfficialV060State(t *testing.T) {
	s := openSample(t, "v0.6.0")
	vpc := s.vpc("main", nil)
	s.rule("cloudstack_network_acl_rule.few", s.list("few", vpc), 0, "uuids.22")
	many := s.list("many", vpc)
	for i, key := range []string{"8000-8010", "all_ports", "icmp", "all"} {
		s.rule("cloudstack_network_acl_rule.many", many, i, "uuids."+key)
	}
	s.repairsTheDenyRuleAlone(t)
	checkRules(t, s.Cloud, many, "Deny udp 1", "Allow tcp 8000 Web", "Allow icmp -1", "Allow all")
}

func TestAccOfficialMainState(t *testing.T) {
	s := openSample(t, "main")
	project := s.Make("createProject", "project", api.Params{"name": "st-project"})
	vpc := s.vpc("main", api.Params{"projectid": project.ID()})
	s.rule("cloudstack_network_acl_ruleset.few", s.list("few", vpc), 0, "uuid")
	many := s.list("many", vpc)
	for i := range 5 {
		s.rule("cloudstack_network_acl_ruleset.many", many, i, "uuid")
	}
	s.repairsTheDenyRuleAlone(t)
	checkRules(t, s.Cloud, many, "Deny udp 1", "Allow icmp 8", "Allow icmp -1", "Allow tcp 8000 Web", "Allow all")
}

func TestOmittedICMPFieldsMatchTheOfficialZeros(t *testing.T) {
	omitted := written("allow icmp")
	stored := func(icmpType int) storedRules {
		b := omitted[0]
		b.icmpType, b.icmpCode, b.ids = &icmpType, new(0), map[string]string{"icmp": "id"}
		return storedRules{rules: rulesOf([]block{b})}
	}
	assert.True(t, stored(0).settled(rulesOf(omitted)))
	assert.False(t, stored(8).settled(rulesOf(omitted)))
	explicit := slices.Clone(omitted)
	explicit[0].icmpType = new(rules.AnyICMP)
	assert.False(t, stored(0).settled(rulesOf(explicit)), "writing -1 opens every type")
}

// denyFirstState is how v0.5.0 stores a deny rule that is written first: sorted, so last. It takes the IDs of the list
// and of the ICMP, SSH and deny rules.
const denyFirstState = `{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "deny-first",
  "resources": [{
  "mode": "managed", "type": "cloudstack_network_acl_rule", "name": "r",
  "provider": "provider[\"localdomain/provider/cloudstack\"]",
  "instances": [{"schema_version": 0, "attributes": {"id": %[1]q, "acl_id": %[1]q, "managed": false,
    "parallelism": 2, "project": null, "rule": [
    {"action": "allow", "cidr_list": ["10.0.0.0/8"], "icmp_code": 0, "icmp_type": 0, "ports": [],
     "protocol": "icmp", "traffic_type": "ingress", "uuids": {"icmp": %[2]q}},
    {"action": "allow", "cidr_list": ["10.0.0.0/8"], "icmp_code": 0, "icmp_type": 0, "ports": ["22"],
     "protocol": "tcp", "traffic_type": "ingress", "uuids": {"22": %[3]q}},
    {"action": "deny", "cidr_list": ["10.9.0.0/16"], "icmp_code": 0, "icmp_type": 0, "ports": ["22"],
     "protocol": "tcp", "traffic_type": "ingress", "uuids": {"22": %[4]q}}
  ]}}]}]}`

func TestAccEditsOfADenyFirstListInV050State(t *testing.T) {
	cloud := acctest.New(t)
	list := cloud.Make("createNetworkACLList", "networkacllist", api.Params{"name": acctest.Name()}).ID()
	cloud.Later("deleteNetworkACLList", api.Params{"id": list})
	create := func(params api.Params) string {
		return cloud.Make("createNetworkACL", "networkacl",
			api.Params{"aclid": list, "protocol": "tcp", "cidrlist": "10.0.0.0/8"}.With(params)).ID()
	}
	deny := create(api.Params{"action": "deny", "startport": "22", "cidrlist": "10.9.0.0/16"})
	ssh, ping := create(api.Params{"startport": "22"}), create(api.Params{"protocol": "icmp", "icmptype": "0",
		"icmpcode": "0"})
	added := create(api.Params{"protocol": "TCP", "startport": "22", "cidrlist": "0.0.0.0/0,::/0"})
	cloud.Do("moveNetworkAclItem", api.Params{"id": added, "nextaclruleid": deny})

	w := cloud.Workdir("")
	write := func(denied, allowed string) *acctest.Workdir {
		return w.Write("resource \"cloudstack_network_acl_rule\" \"r\" {\nacl_id = %q\n%s}", list,
			hcl("tcp", `action = "deny"`, denied, `cidr_list = ["10.9.0.0/16"]`)+hcl("tcp", allowed)+hcl("icmp"))
	}
	w.WriteFile("terraform.tfstate", fmt.Sprintf(denyFirstState, list, ping, ssh, deny))
	write(`ports = ["22"]`, `port = "22"`).NoChanges("-refresh=false")
	w.NoChanges()

	write(`ports = ["22", "1-21"]`, `ports = ["22", "20-21"]`).Apply()
	ids := checkRules(t, cloud, list, "Allow TCP 22", "Deny tcp 22", "Allow tcp 22", "Allow icmp 0", "Deny tcp 1",
		"Allow tcp 20")
	assert.Subset(t, ids, []string{added, deny, ssh, ping})
	write(`ports = ["1-22", "80"]`, `ports = ["22", "80"]`).Apply()
	checkRules(t, cloud, list, "Allow TCP 22", "Deny tcp 1", "Allow tcp 22", "Allow icmp 0", "Deny tcp 80",
		"Allow tcp 80")
}
