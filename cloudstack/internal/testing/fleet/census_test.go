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
type object struct{ id, name, label, condition string }

// serial matches what the server appends to the names of root disks, cluster nodes, file servers and hosts.
var serial = regexp.MustCompile(
	`(ROOT|DATA|control|node|sharedfs-models)-[0-9a-f]+|(SimulatedAgent)\.[0-9a-f-]+`)

func fields(row acctest.Row, names string) string {
	var values []string
	for name := range strings.FieldsSeq(names) {
		values = append(values, row.Text(name))
	}
	return serial.ReplaceAllString(strings.Join(values, " "), "$1$2")
}

// A census is everything in a cloud.
type census []object

func takeCensus(cloud *acctest.Cloud) (all census) {
	for _, l := range listings() {
		all = append(all, l.count(cloud, "", cloud.ListIfKnown(l.command, l.key, l.params))...)
	}
	return all
}

func (l listing) count(cloud *acctest.Cloud, within string, rows []acctest.Row) (all census) {
	for _, row := range rows {
		if strings.HasSuffix(row.Text("username"), "-kubeadmin") {
			continue // The server makes this user for an account's first cluster, and keeps it.
		}
		label := within + l.key + " " + fields(row, l.label)
		id := row.ID() + row.Text("ruleid") + row.Text("uuid")
		all = append(all, object{id, row.Text(l.name), label, fields(row, l.condition)})
		for _, inner := range l.nested {
			all = append(all, inner.count(cloud, label+": ", inner.rowsOf(cloud, row))...)
		}
	}
	return all
}

func (l listing) rowsOf(cloud *acctest.Cloud, outer acctest.Row) (rows []acctest.Row) {
	if l.single {
		return []acctest.Row{cloud.Make(l.command, l.key, api.Params{l.parent: outer.ID()})}
	}
	if l.command != "" {
		return cloud.ListIfKnown(l.command, l.key, api.Params{l.parent: outer.ID(), "listall": "true"})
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
var holding = regexp.MustCompile(
	`^(id|keypair_id|tariff_id|permission\.\d+\.id|rule_ids\.\d+|rule\.\d+\.uuids?(\..+)?)$`)

// adopting matches the resources whose objects the server makes with a physical network, and deletes with it.
var adopting = regexp.MustCompile(`^cloudstack_network_service_provider(_state)?\.`)

func isManaged(address string) bool {
	return address != "output" && !strings.Contains("."+address, ".data.")
}

// outside returns the objects that no resource in the state owns, apart from those of the cloud's inventory.
func (c census) outside(state acctest.State, inventory census) census {
	held := map[string]bool{}
	for _, o := range inventory {
		held[o.id] = o.id != ""
	}
	for address, attributes := range state {
		for path, value := range attributes {
			if holding.MatchString(path) && isManaged(address) && !adopting.MatchString(address) {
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
