package fleet

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack"
	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// A listing says how the census counts one kind of object.
type listing struct {
	kind         api.Kind
	command, key string
	params       api.Params
	// name, label and condition are fields of a row. The label defaults to the name.
	name, label, condition string
	// nested are lists inside a row, or lists that take the row's ID as the parameter parent.
	nested []listing
	parent string
	// single marks a nested command that answers with one object, and not with a list.
	single bool
	// shows names the resource types without a kind of their own whose effect this listing or its nested ones see.
	shows string
}

// particular are the listings that count more than names, and those of objects that no resource type has as its kind.
var particular = []listing{
	{kind: kinds.Cluster, condition: "allocationstate cpuovercommitratio", shows: "configuration"},
	{kind: kinds.DedicatedHost, label: "hostname"},
	{kind: kinds.VGPUProfile, label: "gpucardname name"},
	{kind: kinds.GPUDevice, label: "gpucardname vgpuprofilename", condition: "managedstate", shows: "gpu_discovery"},
	{kind: kinds.ServiceOffering, condition: "vgpuprofilename gpucount"},
	{kind: kinds.Domain, condition: "gpulimit vmlimit", shows: "limits"},
	{kind: kinds.Account, shows: "ssl_certificate", nested: []listing{
		{command: "listSslCerts", key: "sslcert", parent: "accountid", name: "name", label: "name"},
	}},
	{kind: kinds.User, shows: "user_keys", nested: []listing{
		{command: "listUserKeys", key: "userapikey", parent: "userid"},
	}},
	{kind: kinds.Project, condition: "state", shows: "project_member", nested: []listing{{
		command: "listProjectAccounts", key: "projectaccount", parent: "projectid", label: "account", condition: "role",
	}}},
	{kind: kinds.PhysicalNetwork, condition: "state vlan", shows: "traffic_type", nested: []listing{
		{command: "listTrafficTypes", key: "traffictype", parent: "physicalnetworkid", label: "traffictype"},
	}},
	{kind: kinds.ServiceProvider, condition: "state", shows: "network_service_provider_state"},
	{kind: kinds.Template, condition: "isready", shows: "template_permission", nested: []listing{
		{
			command: "listTemplatePermissions", key: "templatepermission", parent: "id", single: true,
			condition: "account",
		},
	}},
	{kind: kinds.SnapshotPolicy, label: "volumename intervaltype"},
	{kind: kinds.Network, condition: "aclname", shows: "ipv6_firewall", nested: []listing{
		{
			command: "listIpv6FirewallRules", key: "firewallrule", parent: "networkid",
			label: "startport", condition: "state",
		},
	}},
	{kind: kinds.VPC, condition: "state"},
	{kind: kinds.RemoteAccessVPN, label: "iprange"}, // Which address it has is chance.
	{kind: kinds.ACLList, shows: "network_acl_rule network_acl_ruleset", nested: []listing{
		{command: "listNetworkACLs", key: "networkacl", parent: "aclid", label: "protocol startport"},
	}},
	{kind: kinds.SecurityGroup, label: "name account", shows: "security_group_rule", nested: []listing{
		{key: "ingressrule", label: "startport"}, {key: "egressrule", label: "startport"},
	}},
	{
		kind: kinds.Instance, condition: "state vgpuprofilename gpucount isoname backupofferingname",
		shows: "nic secondary_ipaddress attach_iso instance_backup instance_schedule",
		nested: []listing{
			{key: "nic", label: "networkname", nested: []listing{{key: "secondaryip"}}},
			{command: "listVMSchedule", key: "vmschedule", parent: "virtualmachineid", label: "action"},
		},
	},
	{kind: kinds.Volume, condition: "vmname", shows: "attach_volume"},
	{
		kind: kinds.PublicAddress, label: "issourcenat", condition: "associatednetworkname virtualmachinename",
		shows: "static_nat",
	},
	{kind: kinds.FirewallRule, label: "startport", condition: "state", shows: "firewall"},
	{kind: kinds.EgressRule, label: "startport", condition: "state", shows: "egress_firewall"},
	{kind: kinds.Role, shows: "role_permission", nested: []listing{
		{
			command: "listRolePermissions", key: "rolepermission", parent: "roleid",
			label: "rule", condition: "permission",
		},
	}},
	{kind: kinds.QuotaTariff, params: api.Params{"listall": "false"}}, // With listall, removed ones are listed too.
	{kind: kinds.SharedFilesystem, condition: "state size"},
	{kind: kinds.PortForward, label: "publicport", condition: "virtualmachinename", shows: "port_forward"},
	{kind: kinds.LoadBalancerRule, nested: []listing{
		{command: "listLoadBalancerRuleInstances", key: "loadbalancerruleinstance", parent: "id", label: "name"},
	}},
	{kind: kinds.AutoScaleGroup, condition: "state"},
	{kind: kinds.KubernetesCluster, condition: "state size"},
	{kind: api.Kind{Command: "listTags", Key: "tag", Owned: true}, label: "resourcetype key"},
}

// listings returns the particular ones, and one by name for every other kind that the provider makes.
func listings() []listing {
	all := slices.Clone(particular)
	for _, kind := range acctest.ManagedKinds() {
		counted := func(l listing) bool { return l.kind.Command == kind.Command }
		// Certificates can be listed only for one account, and are counted there.
		if !slices.ContainsFunc(all, counted) && kind.Command != kinds.Certificate.Command {
			all = append(all, listing{kind: kind})
		}
	}
	for i := range all {
		l := &all[i]
		l.command, l.key, l.params = l.kind.Command, l.kind.Key, acctest.Everywhere(l.kind).With(l.params)
		if names := l.kind.Names.Fields; len(names) > 0 {
			l.name, l.label = names[0], cmp.Or(l.label, names[0])
		}
	}
	return all
}

func TestCensusSeesEveryResourceType(t *testing.T) {
	for name, resource := range cloudstack.Provider().ResourcesMap {
		seen := slices.ContainsFunc(listings(), func(l listing) bool {
			return l.kind.Command == tf.Describe(resource).Kind.Command ||
				slices.Contains(strings.Fields(l.shows), strings.TrimPrefix(name, "cloudstack_"))
		})
		assert.True(t, seen, "%s needs a Kind that names a Resource, or a listing that shows it", name)
	}
}
