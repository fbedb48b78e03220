package sweep

import (
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// A sweeper removes the objects of one kind.
type sweeper struct {
	kind    api.Kind
	filters api.Params
	// remove defaults to the kind's usual delete command, with the object's ID.
	remove removal
	// namedAfter is the field that names an object without a name of its own.
	namedAfter string
}

type removal func(acctest.Row) []api.Request

// ordered are the kinds that need a particular place or command. A kind that is not here is swept before them.
// Addresses and rules go with their network or VPC.
var ordered = []sweeper{
	{kind: kinds.AutoScaleGroup, remove: removeGroup},
	{kind: kinds.AutoScalePolicy, remove: removePolicy},
	{kind: kinds.KubernetesCluster},
	{kind: kinds.KubernetesVersion},
	{kind: kinds.ObjectStore},
	{kind: kinds.InstanceSnapshot, remove: func(row acctest.Row) []api.Request {
		return []api.Request{api.Command("deleteVMSnapshot", api.Params{"vmsnapshotid": row.ID()})}
	}},
	{kind: kinds.SharedFilesystem, remove: func(row acctest.Row) []api.Request {
		requests := byID("destroySharedFileSystem", api.Params{"forced": "true", "expunge": "true"})(row)
		if row.Text("state") == "Destroyed" {
			requests = byID("expungeSharedFileSystem", nil)(row)
		}
		if volume := row.Text("volumeid"); volume != "" {
			requests = append(requests, api.Command("deleteVolume", api.Params{"id": volume}))
		}
		return requests
	}},
	{
		kind: kinds.Instance, namedAfter: "serviceofferingname",
		remove: unprotected("updateVirtualMachine", byID("destroyVirtualMachine", api.Params{"expunge": "true"})),
	},
	{kind: kinds.Volume, remove: unprotected("updateVolume", byID("deleteVolume", nil))},
	{kind: kinds.Template, remove: byID("deleteTemplate", api.Params{"forced": "true"})},
	{kind: kinds.ISO},
	{kind: kinds.BackupOffering},
	{kind: kinds.AffinityGroup},
	{kind: kinds.SecurityGroup},
	{kind: kinds.KeyPair, remove: func(row acctest.Row) []api.Request {
		return []api.Request{api.Command("deleteSSHKeyPair", ownerOf(row).With(api.Params{"name": row.Text("name")}))}
	}},
	{kind: kinds.UserData, remove: func(row acctest.Row) []api.Request {
		return byID("deleteUserData", ownerOf(row))(row)
	}},
	{kind: kinds.Network},
	{kind: kinds.VPC},
	{kind: kinds.VPNCustomerGateway},
	{kind: kinds.VPNUser, remove: func(row acctest.Row) []api.Request {
		params := ownerOf(row).With(api.Params{"username": row.Text("username")})
		return []api.Request{api.Command("removeVpnUser", params)}
	}},
	{kind: kinds.RemoteAccessVPN, remove: func(row acctest.Row) []api.Request {
		return []api.Request{api.Command("deleteRemoteAccessVpn", api.Params{"publicipid": row.Text("publicipid")})}
	}},
	{kind: kinds.PublicAddress, remove: byID("disassociateIpAddress", nil)},
	{kind: kinds.ACLList},
	{kind: kinds.NetworkOffering},
	{kind: kinds.VPCOffering},
	{kind: kinds.ServiceOffering},
	{kind: kinds.ServiceOffering, filters: api.Params{"issystem": "true"}},
	{kind: kinds.DiskOffering},
	{kind: kinds.Project, remove: byID("deleteProject", api.Params{"cleanup": "true"})},
	{
		kind: kinds.Domain, filters: api.Params{"level": "1"},
		remove: byID("deleteDomain", api.Params{"cleanup": "true"}),
	},
	{kind: kinds.Account},
	{kind: kinds.User},
	{kind: kinds.Role},
	{kind: kinds.QuotaTariff, filters: api.Params{"listall": "false"}, remove: byID("quotaTariffDelete", nil)},
	{kind: kinds.StoragePool, remove: func(row acctest.Row) []api.Request {
		requests := byID("deleteStoragePool", nil)(row)
		if row.Text("state") != "Maintenance" {
			requests = append(byID("enableStorageMaintenance", nil)(row), requests...)
		}
		return requests
	}},
	{
		kind: namedBy(kinds.Host, "clustername"), filters: api.Params{"details": "all"},
		remove: byID("deleteHost", api.Params{"forced": "true"}),
	},
	{kind: namedBy(kinds.ImageStore, "zonename")},
	{kind: kinds.Cluster},
	// A device that is deleted while in service stays in its host's totals.
	{kind: kinds.GPUDevice, namedAfter: "gpucardname", remove: func(row acctest.Row) []api.Request {
		device := api.Params{"ids": row.ID()}
		return []api.Request{api.Command("unmanageGpuDevice", device), api.Command("deleteGpuDevice", device)}
	}},
	{kind: kinds.VGPUProfile},
	{kind: kinds.GPUCard},
}

// sweepers returns one or more for each kind that the provider makes.
func sweepers() (all []sweeper) {
	for _, kind := range acctest.ManagedKinds() {
		if !slices.ContainsFunc(ordered, func(w sweeper) bool { return w.kind.Command == kind.Command }) {
			all = append(all, sweeper{kind: kind})
		}
	}
	all = append(all, ordered...)
	for i, w := range all {
		if w.remove == nil {
			all[i].remove = byID(acctest.CommandOf("delete", w.kind), nil)
		}
	}
	return all
}

func (w sweeper) nameOf(row acctest.Row) string {
	name := row.Text("name")
	switch {
	case w.namedAfter != "" && (name == "" || name == "VM-"+row.ID()):
		return row.Text(w.namedAfter)
	case len(w.kind.Names.Fields) > 0:
		return row.Text(w.kind.Names.Fields[0])
	}
	return name
}

// namedBy returns the kind with another field as its name, for objects that the server names itself.
func namedBy(kind api.Kind, field string) api.Kind {
	kind.Names.Fields = []string{field}
	return kind
}

func byID(command string, more api.Params) removal {
	return func(row acctest.Row) []api.Request {
		return []api.Request{api.Command(command, more.With(api.Params{"id": row.ID()}))}
	}
}

// unprotected lifts delete protection before it removes.
func unprotected(update string, remove removal) removal {
	return func(row acctest.Row) []api.Request {
		if row.Text("deleteprotection") != "true" {
			return remove(row)
		}
		return append(byID(update, api.Params{"deleteprotection": "false"})(row), remove(row)...)
	}
}

func ownerOf(row acctest.Row) api.Params {
	if project := row.Text("projectid"); project != "" {
		return api.Params{"projectid": project}
	}
	return api.Params{"account": row.Text("account"), "domainid": row.Text("domainid")}
}
