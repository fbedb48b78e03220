package fleet

import (
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// An object is something that exists on the server. Its label is the same in every run and all through its life; its
// condition is the same once an apply has succeeded.
type object struct{ id, label, condition string }

// A listing says how to count one kind of object. label and condition name fields of a row.
type listing struct {
	command, key     string
	label, condition string
	// nested are lists inside a row, or lists that take the row's ID as the parameter parent.
	nested []listing
	parent string
}

var listings = []listing{
	{command: "listGpuCards", key: "gpucard", label: "name"},
	{command: "listVgpuProfiles", key: "vgpuprofile", label: "gpucardname name"},
	{command: "listGpuDevices", key: "gpudevice", label: "gpucardname vgpuprofilename", condition: "managedstate"},
	{command: "listServiceOfferings", key: "serviceoffering", label: "name", condition: "vgpuprofilename gpucount"},
	{command: "listDiskOfferings", key: "diskoffering", label: "name"},
	{command: "listDomains", key: "domain", label: "name", condition: "gpulimit"},
	{command: "listAccounts", key: "account", label: "name"},
	{command: "listUsers", key: "user", label: "username", nested: []listing{
		{command: "listUserKeys", key: "userapikey", parent: "userid"},
	}},
	{command: "listProjects", key: "project", label: "name", condition: "state", nested: []listing{
		{command: "listProjectAccounts", key: "projectaccount", parent: "projectid", label: "account", condition: "role"},
	}},
	{command: "listTemplates", key: "template", label: "name", condition: "isready"},
	{command: "listSSHKeyPairs", key: "sshkeypair", label: "name"},
	{command: "listUserData", key: "userdata", label: "name"},
	{command: "listAffinityGroups", key: "affinitygroup", label: "name"},
	{command: "listNetworks", key: "network", label: "name", condition: "aclname"},
	{command: "listVPCs", key: "vpc", label: "name", condition: "state"},
	{command: "listNetworkACLLists", key: "networkacllist", label: "name", nested: []listing{
		{command: "listNetworkACLs", key: "networkacl", parent: "aclid", label: "protocol startport"},
	}},
	{command: "listSecurityGroups", key: "securitygroup", label: "name account", nested: []listing{
		{key: "ingressrule", label: "startport"}, {key: "egressrule", label: "startport"},
	}},
	{command: "listVirtualMachines", key: "virtualmachine", label: "name", condition: "state vgpuprofilename gpucount", nested: []listing{
		{key: "nic", label: "networkname", nested: []listing{{key: "secondaryip"}}},
	}},
	{command: "listVolumes", key: "volume", label: "name", condition: "vmname"},
	{command: "listPublicIpAddresses", key: "publicipaddress", label: "issourcenat", condition: "associatednetworkname virtualmachinename"},
	{command: "listFirewallRules", key: "firewallrule", label: "startport", condition: "state"},
	{command: "listEgressFirewallRules", key: "firewallrule", label: "startport", condition: "state"},
	{command: "listPortForwardingRules", key: "portforwardingrule", label: "publicport", condition: "virtualmachinename"},
	{command: "listLoadBalancerRules", key: "loadbalancerrule", label: "name", nested: []listing{
		{command: "listLoadBalancerRuleInstances", key: "loadbalancerruleinstance", parent: "id", label: "name"},
	}},
	{command: "listKubernetesSupportedVersions", key: "kubernetessupportedversion", label: "name"},
	{command: "listKubernetesClusters", key: "kubernetescluster", label: "name", condition: "state size"},
	{command: "listTags", key: "tag", label: "resourcetype key"},
}

// serial matches what the server appends to the names of root disks and cluster nodes.
var serial = regexp.MustCompile(`(ROOT|control|node)-[0-9a-f]+`)

func fields(row acctest.Row, names string) string {
	var values []string
	for name := range strings.FieldsSeq(names) {
		values = append(values, row.Text(name))
	}
	return serial.ReplaceAllString(strings.Join(values, " "), "$1")
}

// A census is everything in a cloud.
type census []object

func takeCensus(cloud *acctest.Cloud) (all census) {
	for _, l := range listings {
		everywhere := api.Params{"listall": "true", "templatefilter": "all"}
		if !slices.Contains([]string{"serviceoffering", "diskoffering", "template", "networkacllist"}, l.key) {
			everywhere["projectid"] = "-1"
		}
		all = append(all, l.count(cloud, "", cloud.List(l.command, l.key, everywhere))...)
	}
	return all
}

func (l listing) count(cloud *acctest.Cloud, within string, rows []acctest.Row) (all census) {
	for _, row := range rows {
		if strings.HasSuffix(row.Text("username"), "-kubeadmin") {
			continue // The server makes this user for an account's first cluster, and keeps it.
		}
		label := within + l.key + " " + fields(row, l.label)
		all = append(all, object{row.ID() + row.Text("ruleid"), label, fields(row, l.condition)})
		for _, inner := range l.nested {
			all = append(all, inner.count(cloud, label+": ", inner.rowsOf(cloud, row))...)
		}
	}
	return all
}

func (l listing) rowsOf(cloud *acctest.Cloud, outer acctest.Row) (rows []acctest.Row) {
	if l.command != "" {
		return cloud.List(l.command, l.key, api.Params{l.parent: outer.ID(), "listall": "true"})
	}
	items, _ := outer[l.key].([]any)
	for _, item := range items {
		row, _ := item.(map[string]any)
		rows = append(rows, row)
	}
	return rows
}

func (c census) labels() (labels []string) {
	for _, o := range c {
		labels = append(labels, o.label)
	}
	return labels
}

func (c census) conditions() (lines []string) {
	for _, o := range c {
		lines = append(lines, o.label+" = "+o.condition)
	}
	return lines
}

// holding matches the attributes by which a resource owns an object, as opposed to referring to one.
var holding = regexp.MustCompile(`^(id|keypair_id|rule_ids\.\d+|rule\.\d+\.uuids?(\..+)?)$`)

// outside returns the objects that no resource in the state owns.
func (c census) outside(state acctest.State) census {
	held := map[string]bool{}
	for address, attributes := range state {
		for path, value := range attributes {
			if holding.MatchString(path) && !strings.HasPrefix(address, "data.") {
				held[value] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c), func(o object) bool { return held[o.id] })
}

// surplus returns what is left of got once each item of allowed has cancelled one equal item.
func surplus(got, allowed []string) (extra []string) {
	room := map[string]int{}
	for _, item := range allowed {
		room[item]++
	}
	for _, item := range got {
		if room[item]--; room[item] < 0 {
			extra = append(extra, item)
		}
	}
	return extra
}
