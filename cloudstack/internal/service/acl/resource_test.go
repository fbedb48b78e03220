package acl

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// hcl writes a rule block from arguments such as `port = "22"`. Its cidr_list defaults to 10.0.0.0/8.
func hcl(protocol string, arguments ...string) string {
	body := strings.Join(arguments, "\n")
	if !strings.Contains(body, "cidr_list") {
		body += "\ncidr_list = [\"10.0.0.0/8\"]"
	}
	return fmt.Sprintf("rule {\nprotocol = %q\n%s\n}\n", protocol, body)
}

// serverRules returns a list's rules in the order in which they apply, such as "Allow tcp 22", and their IDs.
func serverRules(cloud *acctest.Cloud, listID string) (summaries, ids []string) {
	rows := cloud.List("listNetworkACLs", "networkacl", api.Params{"aclid": listID})
	number := func(row acctest.Row) int {
		n, _ := strconv.Atoi(row.Text("number"))
		return n
	}
	slices.SortFunc(rows, func(a, b acctest.Row) int { return number(a) - number(b) })
	for _, row := range rows {
		summary := fmt.Sprintln(row.Text("action"), row.Text("protocol"),
			cmp.Or(row.Text("startport"), row.Text("icmptype")), row.Text("reason"))
		summaries, ids = append(summaries, strings.Join(strings.Fields(summary), " ")), append(ids, row.ID())
	}
	return summaries, ids
}

func checkRules(t *testing.T, cloud *acctest.Cloud, listID string, want ...string) (ids []string) {
	t.Helper()
	got, ids := serverRules(cloud, listID)
	assert.Equal(t, want, got)
	return ids
}

type attributes = acctest.Attributes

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

// rulesConfig is vpcConfig with the bodies of a rule resource for list a and of a ruleset for list b.
const rulesConfig = vpcConfig + `
resource "cloudstack_network_acl_rule" "r" {
  acl_id = cloudstack_network_acl.a.id
  %[5]s
}
resource "cloudstack_network_acl_ruleset" "s" {
  acl_id = cloudstack_network_acl.b.id
  %[6]s
}`

const (
	ruleAddress    = "cloudstack_network_acl_rule.r"
	rulesetAddress = "cloudstack_network_acl_ruleset.s"
)

func TestAccACLRulesOfAPlainUserInAProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	name, zone, w := acctest.Name(), cloud.Zone().ID(), cloud.Workdir("")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"))
	write := func(rule, ruleset string) *acctest.Workdir {
		return w.Write(rulesConfig, name, zone, "", "cloudstack_network_acl.a.id", rule, ruleset)
	}
	denyAll, ping := hcl("all", `action = "deny"`), hcl("icmp", "icmp_type = 8")
	write(hcl("tcp", `ports = ["22", "8000-8010"]`, `cidr_list = [cloudstack_vpc.v.cidr, "10.9.0.0/16"]`)+ping+denyAll,
		hcl("tcp", "rule_number = 10", `port = "22"`, `description = "SSH"`)+hcl("47", "rule_number = 20")+hcl("icmp",
			"rule_number = 30")).Apply()
	a, b := w.ID(ruleAddress), w.ID(rulesetAddress)
	before := checkRules(t, cloud, a, "Allow tcp 22", "Allow tcp 8000", "Allow icmp 8", "Deny all")
	setBefore := checkRules(t, cloud, b, "Allow tcp 22 SSH", "Allow 47", "Allow icmp -1")
	w.Check(ruleAddress, attributes{"rule.0.uuids.8000-8010": before[1], "rule.2.rule_number": "4",
		"rule_ids.3": before[3], "project_id": project.ID()})

	// No rule takes an ICMP type from the one that was in its position, and an edited deny rule stays one.
	edited := hcl("icmp", `cidr_list = ["192.0.2.0/24"]`) +
		hcl("TCP", `ports = ["443"]`, `port = "22"`, `cidr_list = ["10.9.0.0/16", " 10.82.0.0/16"]`) + ping +
		hcl("all", `action = "Deny"`, `description = "The rest"`)
	editedSet := hcl("tcp", "rule_number = 20", `port = "22"`) +
		hcl("udp", "rule_number = 10", `port = "53"`, `action = "deny"`) + hcl("icmp", "rule_number = 30")
	write(edited, editedSet).Apply()
	assert.Subset(t,
		checkRules(t, cloud, a, "Allow tcp 22", "Allow icmp 8", "Allow tcp 443", "Deny all The rest", "Allow icmp -1"),
		[]string{before[0], before[2], before[3]})
	assert.ElementsMatch(t, setBefore, checkRules(t, cloud, b, "Deny udp 53", "Allow tcp 22", "Allow icmp -1"))
	w.CheckImport(map[string]string{ruleAddress: name + "-a", rulesetAddress: project.ID() + "/" + b})

	// Drift is repaired, and foreign rules go only from the managed list.
	cloud.Do("deleteNetworkACL", api.Params{"id": before[0]})
	cloud.Do("updateNetworkACLItem", api.Params{"id": setBefore[2], "action": "deny", "number": "5"})
	for _, list := range []string{a, b} {
		cloud.Do("createNetworkACL", api.Params{"aclid": list, "protocol": "TCP", "startport": "6443"})
	}
	write(edited, "managed = true\n"+editedSet).Apply()
	checkRules(t, cloud, a, "Allow tcp 22", "Allow icmp 8", "Allow tcp 443", "Deny all The rest", "Allow icmp -1",
		"Allow TCP 6443")
	checkRules(t, cloud, b, "Deny udp 53", "Allow tcp 22", "Allow icmp -1")

	write("", "managed = true").Apply()
	checkRules(t, cloud, a, "Allow TCP 6443")
	checkRules(t, cloud, b)
	w.Destroy()
}

func TestAccACLRulesHonourIgnoreChanges(t *testing.T) {
	cloud := acctest.New(t)
	name, zone, w := acctest.Name(), cloud.Zone().ID(), cloud.Workdir("")
	apply := func(ignoredPort, port, more string) {
		first := hcl("tcp", "rule_number = 1", "port = "+ignoredPort)
		w.Write(rulesConfig, name, zone, "", "null",
			first+hcl("udp", "port = "+port)+"lifecycle { ignore_changes = [rule[0].port] }\n"+more,
			first+"lifecycle { ignore_changes = [rule] }\n"+more).Must("apply", "-auto-approve")
	}
	apply("22", "53", "")
	a, b := w.ID(ruleAddress), w.ID(rulesetAddress)
	cloud.Do("createNetworkACL", api.Params{"aclid": b, "protocol": "all"})

	apply("80", "123", `timeouts { update = "30m" }`)
	checkRules(t, cloud, a, "Allow tcp 22", "Allow udp 123")
	checkRules(t, cloud, b, "Allow tcp 22", "Allow all")
	apply("80", "123", "managed = true")
	checkRules(t, cloud, a, "Allow tcp 22", "Allow udp 123")
	checkRules(t, cloud, b, "Allow tcp 22")
	w.NoChanges()
}

// newList makes a global list, which needs no VPC.
func newList(cloud *acctest.Cloud) string {
	id := cloud.Make("createNetworkACLList", "networkacllist", api.Params{"name": acctest.Name()}).ID()
	cloud.Later("deleteNetworkACLList", api.Params{"id": id})
	return id
}

// onList takes the ID of a list and the rest of the resource's body.
const onList = "resource \"cloudstack_network_acl_rule\" \"r\" {\nacl_id = %q\n%s}"

func TestAccACLRulesDoWhatTheySay(t *testing.T) {
	cloud := acctest.New(t)
	list := newList(cloud)
	https, denyTCP := hcl("6", `port = "443"`), hcl("tcp", `action = "deny"`)
	rest := hcl("17", `action = "deny"`) + hcl("1", "icmp_type = 8")
	w := cloud.Workdir(onList, list, https+denyTCP+rest)
	w.Apply()
	want := []string{"Allow tcp 443", "Deny tcp 1", "Deny udp 1", "Allow icmp 8"}
	ids := checkRules(t, cloud, list, want...)
	cloud.Check(cloud.One("listNetworkACLs", "networkacl", api.Params{"id": ids[1]}), attributes{"endport": "65535"})

	// The server lists each of these edits as harmless, but the router would get another rule.
	cloud.Do("updateNetworkACLItem", api.Params{"id": ids[0], "protocol": "6"})
	cloud.Do("updateNetworkACLItem", api.Params{"id": ids[3], "protocol": "ICMP"})
	cloud.Do("updateNetworkACLItem", api.Params{
		"id": ids[1], "partialupgrade": "false", "protocol": "tcp", "action": "deny", "traffictype": "ingress",
		"cidrlist": "10.0.0.0/8",
	})
	shown := w.Apply()
	assert.Contains(t, shown, `~ port = "1-65535" -> "443"`)
	assert.Contains(t, shown, "(1 unchanged block hidden)")
	assert.Equal(t, ids, checkRules(t, cloud, list, want...))

	assert.Contains(t, w.Write(onList, list, denyTCP+https+rest).Apply(),
		`the apply puts "deny ingress tcp 1-65535 10.0.0.0/8" before "allow ingress tcp 443 10.0.0.0/8"`)
	want[0], want[1] = want[1], want[0]
	assert.ElementsMatch(t, ids, checkRules(t, cloud, list, want...))
	cloud.Do("updateNetworkACLItem", api.Params{"id": ids[1], "number": "99"})
	w.Apply()
	checkRules(t, cloud, list, want...)
}

func TestAccRulesetPlanShowsOnlyWhatChanges(t *testing.T) {
	cloud := acctest.New(t)
	list, config := newList(cloud), strings.Replace(onList, "acl_rule", "acl_ruleset", 1)
	kept := "managed = true\n" + hcl("udp", "rule_number = 10", `port = "5353"`) + hcl("icmp", "rule_number = 20")
	w := cloud.Workdir(config, list, kept+hcl("47", "rule_number = 30", `description = "GRE"`))
	w.Apply()
	cloud.Do("createNetworkACL", api.Params{"aclid": list, "protocol": "tcp", "startport": "9"})
	blocks := func(shown string) []int {
		return []int{strings.Count(shown, "- rule {"), strings.Count(shown, "+ rule {")}
	}
	shown := w.Apply()
	assert.Equal(t, []int{1, 0}, blocks(shown), shown)
	shown = w.Write(config, list, kept+hcl("47", "rule_number = 30")).Apply()
	assert.Equal(t, []int{1, 1}, blocks(shown), shown)
	checkRules(t, cloud, list, "Allow udp 5353", "Allow icmp -1", "Allow 47")
}

func TestAccAFailedCreateKeepsItsRules(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	list := newList(cloud)
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createNetworkACL", Skip: 2})
	w := cloud.Workdir(onList, list, hcl("tcp", "ports = [22, 80, 443]"))
	w.ApplyFails()
	cloud.Sim.ResetRequests()
	w.Apply()
	assert.Equal(t, []string{"createNetworkACL"}, cloud.Writes())
	w.Check(ruleAddress, attributes{"rule_ids.#": "3"})
}

func TestAccACLRulesWaitForTheRouter(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	vpc := cloud.VPC(nil).ID()
	list := cloud.Make("createNetworkACLList", "networkacllist", api.Params{"name": "l", "vpcid": vpc}).ID()
	tier := cloud.Network(api.Params{"vpcid": vpc, "aclid": list})
	cloud.Instance(tier, api.Params{"startvm": "true"})
	finish, err := cloud.Sim.StartRouter(tier.ID())
	require.NoError(t, err)
	cloud.After("listRouters", 2, finish)
	cloud.Workdir(onList, list, hcl("tcp", "rule_number = 5", `port = "22"`)).Apply()
	checkRules(t, cloud, list, "Allow tcp 22")
}

func TestAccACLRulesUnderFaults(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{PageSize: 2})
	w := cloud.Workdir("")
	write := func(rule, ruleset string) *acctest.Workdir {
		return w.Write(rulesConfig, "v", "Sandbox-simulator", "", "null", rule, ruleset)
	}
	first, second := hcl("udp", "rule_number = 1", `port = "53"`), hcl("all", "rule_number = 2")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createNetworkACL", Times: 3})
	write(hcl("tcp", `port = "22"`), first+second).Apply()
	a, b := w.ID(ruleAddress), w.ID(rulesetAddress)

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createNetworkACL", Skip: 1})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "deleteNetworkACL"})
	output := write(hcl("tcp", `ports = ["22", "80", "443"]`), first).ApplyFails()
	assert.Contains(t, output, `creating the rule "allow ingress tcp 443 10.0.0.0/8"`)
	assert.Contains(t, output, `deleting the rule "allow ingress all 10.0.0.0/8"`)
	ids, setIDs := checkRules(t, cloud, a, "Allow tcp 22", "Allow tcp 80"), checkRules(t, cloud, b, "Allow udp 53",
		"Allow all")
	w.Check(ruleAddress, attributes{"rule.0.uuids.%": "2", "rule.0.uuids.80": ids[1]})
	w.Check(rulesetAddress, attributes{"rule_ids.1": setIDs[1]})

	cloud.Sim.ResetRequests()
	w.Apply("-refresh=false")
	assert.ElementsMatch(t, []string{"createNetworkACL", "deleteNetworkACL"}, cloud.Writes())
	checkRules(t, cloud, b, "Allow udp 53")

	cloud.Do("deleteNetworkACLList", api.Params{"id": a})
	assert.Equal(t, acctest.Changes{"cloudstack_network_acl.a": "create", ruleAddress: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccManagedRulesSpareALiveCluster(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir("")
	write := func(ssh string) *acctest.Workdir {
		return w.Write(rulesConfig, "v", "Sandbox-simulator", "", "cloudstack_network_acl.a.id",
			"managed = true\n"+hcl("tcp", ssh, "rule_number = 1", `cidr_list = ["0.0.0.0/0", "::/0"]`)+hcl("icmp"), "")
	}
	write(`ports = ["22"]`).Must("apply", "-auto-approve")
	list := w.ID(ruleAddress)
	cluster := cloud.Make("createKubernetesCluster", "kubernetescluster", api.Params{
		"name": "k", "zoneid": cloud.Zone().ID(), "size": "1", "networkid": w.ID("cloudstack_network.tier"),
		"serviceofferingid":   cloud.One("listServiceOfferings", "serviceoffering", api.Params{"name": "CKS"}).ID(),
		"kubernetesversionid": cloud.List("listKubernetesSupportedVersions", "kubernetessupportedversion", nil)[0].ID(),
	})
	write(`port = "22"`).NoChanges()

	cloud.Do("createNetworkACL", api.Params{"aclid": list, "protocol": "tcp", "startport": "6443"})
	cloud.Sim.ResetRequests()
	w.Apply()
	assert.Equal(t, []string{"deleteNetworkACL"}, cloud.Writes())
	ids := checkRules(t, cloud, list, "Allow TCP 22", "Allow TCP 6443", "Allow tcp 22", "Allow icmp -1")
	w.Check(ruleAddress,
		attributes{"rule.0.rule_number": "3", "rule.0.uuids.22": ids[2], "kubernetes_rule_ids.1": ids[1]})

	cloud.Do("deleteKubernetesCluster", api.Params{"id": cluster.ID()})
	w.Apply()
	assert.Equal(t, ids[2:], checkRules(t, cloud, list, "Allow tcp 22", "Allow icmp -1"))
}

func TestAccACLRuleKeepsItsIDWhenTheWaitEnds(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{JobDuration: time.Hour})
	job, err := cloud.Client.Start(t.Context(), api.Command("createNetworkACLList", api.Params{"name": "slow"}))
	require.NoError(t, err)
	w := cloud.Workdir("resource \"cloudstack_network_acl_rule\" \"r\" {\nacl_id = %q\n%s}", job.ObjectID,
		hcl("tcp", `ports = ["22", "80"]`))
	require.True(t, w.Interrupt("queryAsyncJobResult"))
	ids := checkRules(t, cloud, job.ObjectID, "Allow tcp 22")
	w.Check(ruleAddress, attributes{"(status)": "tainted", "rule_ids.#": "1", "rule.0.uuids.22": ids[0]})
}

func TestAccACLRulesRefuseBadInput(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cases := map[string]string{
		hcl("tcp", `port = "80,443"`):                                  "must be one port up to 65535 or one range",
		hcl("tcp", `ports = ["90-80"]`):                                `write "80-90"`,
		hcl("tcp", `cidr_list = ["10.0.0.1"]`):                         `write "10.0.0.1/32"`,
		hcl("tcp", `cidr_list = [null]`):                               "has a null in cidr_list",
		hcl("tcp", `ports = []`):                                       "an empty list of ports",
		hcl("udp", `port = ""`):                                        `udp 1-65535 10.0.0.0/8" has an empty port`,
		hcl("132", `port = "22"`):                                      `"allow ingress 132 22 10.0.0.0/8" has ports`,
		hcl("icmp", "icmp_code = 3"):                                   "means nothing without a type",
		hcl("all", `action = "deny"`) + hcl("icmp", "rule_number = 1"): "no number is free",
		hcl("gre"):                  "must be tcp, udp, icmp, all or a number",
		hcl("all", `port = "22"`):   "applies only to tcp and udp",
		hcl("udp", "icmp_type = 8"): "has icmp_type or icmp_code",
		strings.Repeat(hcl("udp", "rule_number = 4"), 2): "rule_number 4 is used by both",
	}
	config := ""
	for body := range cases {
		config += fmt.Sprintf("resource \"cloudstack_network_acl_rule\" \"r%d\" {\nacl_id = %q\n%s}\n", len(config),
			cloud.Zone().ID(), body)
	}
	output := cloud.Workdir(config).Fails("validate")
	for _, want := range cases {
		assert.Contains(t, output, want)
	}
	assert.Equal(t, len(cases), strings.Count(output, "Error:"), output)
}
