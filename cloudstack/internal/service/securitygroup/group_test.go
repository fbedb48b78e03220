package securitygroup_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const config = `
resource "cloudstack_security_group" "peer" {
  name    = "%[1]s-peer"
  project = %[2]q
}
resource "cloudstack_security_group" "web" {
  name        = %[1]q
  description = "Web"
  project     = %[2]q
  timeouts { delete = "5m" }
}
resource "cloudstack_security_group_rule" "web" {
  security_group_id = cloudstack_security_group.web.id
  rule {
    cidr_list                = ["203.0.113.0/24"]
    user_security_group_list = [cloudstack_security_group.peer.name]
    protocol                 = "TCP"
    ports                    = [%[3]s]
  }
  rule {
    cidr_list = ["2001:DB8::/32"]
    protocol  = "icmp"
  }
  rule {
    cidr_list    = ["0.0.0.0/0"]
    protocol     = "all"
    traffic_type = "Egress"
  }
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "047"
  }
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "17"
    ports     = ["53"]
  }
}`

// rulesOf maps a description of each of the group's rules to its ID.
func rulesOf(cloud *acctest.Cloud, scope api.Params, id string) map[string]string {
	group, found := cloud.One("listSecurityGroups", "securitygroup",
		scope.With(api.Params{"id": id})), map[string]string{}
	for _, direction := range []string{"ingress", "egress"} {
		rows, _ := group[direction+"rule"].([]any)
		for _, row := range rows {
			fields, _ := row.(map[string]any)
			words := []string{direction}
			for _, name := range []string{"protocol", "startport", "endport", "icmptype", "icmpcode", "cidr",
				"securitygroupname"} {
				words = append(words, strings.Fields(acctest.Row(fields).Text(name))...)
			}
			found[strings.Join(words, " ")] = acctest.Row(fields).Text("ruleid")
		}
	}
	return found
}

func wantedRules(name string, ports ...string) []string {
	wanted := []string{"ingress icmp -1 -1 2001:db8::/32", "egress all 0 0 0.0.0.0/0", "ingress 47 0 0 10.0.0.0/8",
		"ingress udp 53 53 10.0.0.0/8"}
	for _, port := range ports {
		wanted = append(wanted, "ingress tcp "+port+" 203.0.113.0/24", "ingress tcp "+port+" "+name+"-peer")
	}
	return wanted
}

func TestAccSecurityGroupAsRootAdmin(t *testing.T) { testLifeCycle(t, acctest.New(t), nil, "") }

func TestAccSecurityGroupInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	testLifeCycle(t, cloud, api.Params{"projectid": project.ID()}, project.Text("name"))
}

func testLifeCycle(t *testing.T, cloud *acctest.Cloud, scope api.Params, project string) {
	t.Helper()
	name := acctest.Name()
	w := cloud.Workdir(config, name, project, `"22", "8000-8010"`)
	w.Apply()
	id := w.ID("cloudstack_security_group.web")
	before := rulesOf(cloud, scope, id)
	assert.ElementsMatch(t, wantedRules(name, "22 22", "8000 8010"), slices.Collect(maps.Keys(before)))
	w.Check("cloudstack_security_group.peer", acctest.Attributes{"description": name + "-peer"})
	w.Check("cloudstack_security_group_rule.web", acctest.Attributes{
		"project": project, "rule_ids.#": "8",
		"rule.4.uuids.203.0.113.0/2422": before["ingress tcp 22 22 203.0.113.0/24"],
	})
	w.CheckImport(map[string]string{"cloudstack_security_group.web": project + "/" + name,
		"cloudstack_security_group_rule.web": id})

	cloud.Do("revokeSecurityGroupIngress", api.Params{"id": before["ingress tcp 22 22 "+name+"-peer"]})
	cloud.Do("authorizeSecurityGroupEgress", api.Params{"securitygroupid": id, "cidrlist": "192.0.2.0/24"})
	assert.Equal(t, acctest.Changes{"cloudstack_security_group_rule.web": "update"}, w.Plan())
	shown := w.Write(config, name, project, `"443", "22"`).Apply()
	assert.Contains(t, shown, "(4 unchanged blocks hidden)")
	after := rulesOf(cloud, scope, id)
	assert.ElementsMatch(t, append(wantedRules(name, "22 22", "443 443"), "egress all 0 0 192.0.2.0/24"),
		slices.Collect(maps.Keys(after)))
	for _, kept := range append(wantedRules(name), "ingress tcp 22 22 203.0.113.0/24") {
		assert.Equal(t, before[kept], after[kept], kept)
	}
	w.Destroy()
	assert.Empty(t, cloud.List("listSecurityGroups", "securitygroup", scope.With(api.Params{"keyword": name})))
}

func TestAccSecurityGroupFaults(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createSecurityGroup"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "authorizeSecurityGroupEgress"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "authorizeSecurityGroupIngress", Skip: 2})
	w := cloud.Workdir(config, "web", "", `"22"`)
	w.ApplyFails()
	id := w.ID("cloudstack_security_group.web")
	w.Check("cloudstack_security_group_rule.web",
		acctest.Attributes{"rule_ids.#": strconv.Itoa(len(rulesOf(cloud, nil, id)))})
	cloud.Sim.ResetRequests()
	w.Apply()
	assert.NotContains(t, cloud.Writes(), "revokeSecurityGroupIngress", "the rules that were made stay")
	assert.ElementsMatch(t, wantedRules("web", "22 22"), slices.Collect(maps.Keys(rulesOf(cloud, nil, id))))

	cloud.Do("deleteSecurityGroup", api.Params{"id": id})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "deleteSecurityGroup", Times: 2})
	w.Destroy("-refresh=false")
	assert.Empty(t, cloud.List("listSecurityGroups", "securitygroup", nil))

	refused := w.Write(`
resource "cloudstack_security_group_rule" "bad" {
  security_group_id = %q
  rule {
    protocol = "all"
  }
  rule {
    protocol  = "132"
    ports     = ["22"]
    cidr_list = ["0.0.0.0/0"]
  }
  rule {
    protocol  = "gre"
    cidr_list = ["0.0.0.0/0"]
  }
}`, id).Fails("validate")
	for _, message := range []string{
		"the rule would allow nothing", `a number up to 255, not "gre"`, `ports cannot be used with protocol "132"`,
	} {
		assert.Contains(t, refused, message)
	}
}

// newGroup returns the ID of an empty group, which is deleted after the test.
func newGroup(cloud *acctest.Cloud) string {
	id := cloud.Make("createSecurityGroup", "securitygroup", api.Params{"name": acctest.Name()}).ID()
	cloud.Later("deleteSecurityGroup", api.Params{"id": id})
	return id
}

func TestAccARuleWithAProtocolNumberKeepsToItsPorts(t *testing.T) {
	cloud := acctest.New(t)
	id := newGroup(cloud)
	const config = `
resource "cloudstack_security_group_rule" "r" {
  security_group_id = %q
  rule {
    protocol  = "6"
    cidr_list = ["10.0.0.0/8"]
    ports     = %s
  }
}`
	w := cloud.Workdir(config, id, "null")
	assert.Contains(t, w.Fails("plan"), "Error: rule.ports is missing or empty")

	// The server drops the ports of such a rule.
	cloud.Do("authorizeSecurityGroupIngress", api.Params{
		"securitygroupid": id, "protocol": "6", "startport": "443", "endport": "443", "cidrlist": "10.0.0.0/8",
	})
	w.Write(config, id, "[443]").Must("import", "cloudstack_security_group_rule.r", id)
	assert.Contains(t, w.Apply(), `- "1-65535"`)
	assert.Equal(t, []string{"ingress tcp 443 443 10.0.0.0/8"}, slices.Collect(maps.Keys(rulesOf(cloud, nil, id))))
}

func TestAccAnICMPTypeHasOneCode(t *testing.T) {
	cloud := acctest.New(t)
	id := newGroup(cloud)
	const config = `
resource "cloudstack_security_group_rule" "r" {
  security_group_id = %q
  rule {
    cidr_list = ["10.0.0.0/8"]
    protocol  = "icmp"
    icmp_type = 8
    icmp_code = %s
  }
}`
	w := cloud.Workdir(config, id, "-1")
	assert.Contains(t, w.Fails("validate"), "cannot allow every code of the type 8")
	w.Write(config, id, "null").Apply()
	assert.Equal(t, []string{"ingress icmp 8 0 10.0.0.0/8"}, slices.Collect(maps.Keys(rulesOf(cloud, nil, id))))
}

const namedGroup = "resource \"cloudstack_security_group\" \"g\" {\nname = %q\ndescription = %q\n}"

func TestAccOnlyAUsersRenameReplacesAGroup(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	w := admin.Workdir(namedGroup, name, "Old")
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_security_group.g")
	assert.Contains(t, w.Write(namedGroup, name+"-2", "New").Apply(), "keeps its description")
	w.Check("cloudstack_security_group.g", acctest.Attributes{"id": id, "name": name + "-2", "description": "Old"})

	user, _ := admin.Account(admin.Domain(), acctest.PlainUser)
	w = user.Workdir(namedGroup, name, "Old")
	w.Must("apply", "-auto-approve")
	w.Write(namedGroup, name+"-2", "New").Apply()
	w.Check("cloudstack_security_group.g", acctest.Attributes{"name": name + "-2", "description": "New"})
}

func TestAccAGroupWithInstancesIsNotReplaced(t *testing.T) {
	admin := acctest.Simulated(t, simulator.Options{})
	admin.EnableSecurityGroups()
	offering := admin.Named("listNetworkOfferings", "networkoffering", "DefaultSharedNetworkOfferingWithSGService")
	network := admin.Network(api.Params{
		"networkofferingid": offering.ID(), "vlan": "900", "startip": "10.1.1.10", "endip": "10.1.1.99",
	})
	user, _ := admin.Account(admin.Domain(), acctest.PlainUser)
	w := user.Workdir(namedGroup, "web", "Web")
	w.Must("apply", "-auto-approve")
	user.Instance(network, api.Params{"securitygroupnames": "web"})
	assert.Contains(t, w.Write(namedGroup, "www", "Web").Fails("plan"),
		"cannot delete while it has instances. It has 1")
	assert.Contains(t, w.Write(namedGroup, "web", "Web").Fails("destroy", "-auto-approve"),
		"in use by virtual machines. A destroyed instance counts until it is expunged")
}

func TestAccOfficialSecurityGroupState(t *testing.T) {
	const dir = "../../../testdata/official/v0.5.0/security-group"
	cloud := acctest.Simulated(t, simulator.Options{})
	var file struct {
		Resources []struct {
			Instances []struct {
				Attributes struct {
					ID, Name, Description string
					Rule                  []storedRule
				}
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(acctest.ReadFile(t, dir, "terraform.tfstate")), &file))
	var oldNew []string
	for _, resource := range file.Resources {
		stored := resource.Instances[0].Attributes
		if stored.Name != "" {
			made := cloud.Make("createSecurityGroup", "securitygroup",
				api.Params{"name": stored.Name, "description": stored.Description})
			oldNew = append(oldNew, stored.ID, made.ID())
		}
		for _, rule := range stored.Rule {
			oldNew = append(oldNew, rule.authorize(t, cloud, strings.NewReplacer(oldNew...).Replace(stored.ID))...)
		}
	}
	cloud.Official(dir, oldNew...).OpensUnchanged()
}

type storedRule struct {
	Protocol  string
	Direction string   `json:"traffic_type"`
	CIDRs     []string `json:"cidr_list"`
	Groups    []string `json:"user_security_group_list"`
	ICMPType  int      `json:"icmp_type"`
	Ports     []string
	UUIDs     map[string]string
}

// authorize makes a stored block's rules, and returns pairs of their stored and their new IDs.
func (r storedRule) authorize(t *testing.T, cloud *acctest.Cloud, groupID string) (oldNew []string) {
	t.Helper()
	if r.Protocol == "icmp" {
		r.Ports = []string{"icmp"}
	}
	for _, peer := range slices.Concat(r.CIDRs, r.Groups) {
		for _, port := range r.Ports {
			params, ends := api.Params{"securitygroupid": groupID, "protocol": r.Protocol}, strings.Split(port, "-")
			if r.Protocol == "icmp" {
				params["icmptype"], params["icmpcode"] = strconv.Itoa(r.ICMPType), "0"
			} else {
				params["startport"], params["endport"] = ends[0], ends[len(ends)-1]
			}
			if slices.Contains(r.CIDRs, peer) {
				params["cidrlist"] = peer
			} else {
				params["usersecuritygrouplist[0].group"], params["usersecuritygrouplist[0].account"] = peer, "admin"
			}
			command := map[string]string{"ingress": "authorizeSecurityGroupIngress",
				"egress": "authorizeSecurityGroupEgress"}[r.Direction]
			added, _ := cloud.Make(command, "securitygroup", params)[r.Direction+"rule"].([]any)
			require.Len(t, added, 1)
			row, _ := added[0].(map[string]any)
			oldNew = append(oldNew, r.UUIDs[peer+port], acctest.Row(row).Text("ruleid"))
		}
	}
	return oldNew
}
