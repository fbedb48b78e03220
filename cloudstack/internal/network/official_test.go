package network

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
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
	s := &sample{Cloud: acctest.Simulated(t, simulator.Options{}), dir: filepath.Join("../../testdata/official", version, "vpc")}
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
		"name": v["name"], "displaytext": v["display_text"], "cidr": v["cidr"], "networkdomain": v["network_domain"], "zoneid": s.zone,
		"vpcofferingid": s.named("listVPCOfferings", "vpcoffering", v["vpc_offering"]),
	}))
}

func (s *sample) list(name, vpcID string) string {
	l := s.state["cloudstack_network_acl."+name]
	return s.create(l["id"], "createNetworkACLList", "networkacllist", api.Params{"name": l["name"], "description": l["description"], "vpcid": vpcID})
}

// rule makes the server rule behind a block of the state. uuid is the path of its ID in the block.
func (s *sample) rule(address, listID string, index int, uuid string) {
	at := func(path string) string { return s.state[address][fmt.Sprintf("rule.%d.%s", index, path)] }
	params := api.Params{
		"aclid": listID, "protocol": at("protocol"), "action": at("action"), "traffictype": at("traffic_type"), "number": at("rule_number"),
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

func TestAccOfficialV060State(t *testing.T) {
	s := openSample(t, "v0.6.0")
	vpc := s.vpc("main", nil)
	s.rule("cloudstack_network_acl_rule.few", s.list("few", vpc), 0, "uuids.22")
	many := s.list("many", vpc)
	for i, key := range []string{"8000-8010", "all_ports", "icmp", "all"} {
		s.rule("cloudstack_network_acl_rule.many", many, i, "uuids."+key)
	}
	s.open().OpensUnchanged()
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
	s.open().OpensUnchanged()
}

func TestOmittedICMPFieldsMatchTheOfficialZeros(t *testing.T) {
	omitted := written("allow icmp")
	stored := func(icmpType int) []*rule {
		b := omitted[0]
		b.icmpType, b.icmpCode, b.ids = &icmpType, new(0), map[string]string{"icmp": "id"}
		return rulesOf([]block{b})
	}
	assert.True(t, settled(rulesOf(omitted), stored(0), 0))
	assert.False(t, settled(rulesOf(omitted), stored(8), 0))
	explicit := slices.Clone(omitted)
	explicit[0].icmpType = new(anyICMP)
	assert.False(t, settled(rulesOf(explicit), stored(0), 0), "writing -1 opens every type")
}
