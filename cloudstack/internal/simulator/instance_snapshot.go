package simulator

import (
	"cmp"
	"slices"
)

var instanceSnapshotFamily = family{
	commands: []command{
		asyncCommand("createVMSnapshot", anyone, createVMSnapshot).javaClass("user.vmsnapshot.CreateVMSnapshotCmd"),
		syncCommand("listVMSnapshot", anyone, listVMSnapshot),
		jobCommand("deleteVMSnapshot", anyone, deleteVMSnapshot).javaClass("user.vmsnapshot.DeleteVMSnapshotCmd"),
	},
	taggable: []tagKind{taggable[*instanceSnapshot]("VMSnapshot")},
}

// An instanceSnapshot goes when its instance is expunged.
type instanceSnapshot struct {
	record
	owner
	tagged
	instance *instance
	// name is the server's own, and displayName the one that the user gave.
	name, displayName, description, state string
	withMemory, current                   bool
	parent                                *instanceSnapshot
}

func (s *Server) snapshotsOf(vm *instance) []*instanceSnapshot {
	return where(s, func(snapshot *instanceSnapshot) bool { return snapshot.instance == vm })
}

type instanceSnapshotReply struct {
	ID             string     `json:"id"`
	Name           string     `json:"name"`
	DisplayName    string     `json:"displayname"`
	Description    string     `json:"description,omitempty"`
	State          string     `json:"state"`
	Type           string     `json:"type"`
	Current        bool       `json:"current"`
	Created        string     `json:"created"`
	ParentID       string     `json:"parent,omitempty"`
	ParentName     string     `json:"parentName,omitempty"`
	InstanceID     string     `json:"virtualmachineid"`
	InstanceName   string     `json:"virtualmachinename"`
	Hypervisor     string     `json:"hypervisor"`
	ZoneID         string     `json:"zoneid"`
	ZoneName       string     `json:"zonename"`
	Tags           []tagReply `json:"tags"`
	HasAnnotations bool       `json:"hasannotations"`
	ownerFields
}

func (s *instanceSnapshot) reply() instanceSnapshotReply {
	vm := s.instance
	r := instanceSnapshotReply{
		ID: s.ID, Name: s.name, DisplayName: s.displayName, Description: s.description, State: s.state, Type: "Disk",
		Current: s.current, Created: date(s.Created), InstanceID: vm.ID, InstanceName: cmp.Or(vm.displayName, vm.name),
		Hypervisor: vm.hypervisor(), ZoneID: vm.zone.ID, ZoneName: vm.zone.name,
		Tags: tagsWithPath("VMSnapshot", s), ownerFields: s.ownerFields(),
	}
	if s.withMemory {
		r.Type = "DiskAndMemory"
	}
	if s.parent != nil {
		r.ParentID, r.ParentName = s.parent.ID, s.parent.displayName
	}
	return r
}

func createVMSnapshot(c *call, p struct {
	VM                *instance `param:"virtualmachineid,required"`
	Name, Description string
	SnapshotMemory    bool
}) (work, error) {
	vm := p.VM
	if err := c.checkInstance(vm); err != nil {
		return work{}, err
	}
	others := c.snapshotsOf(vm)
	switch root := c.rootVolume(vm); {
	case vm.state != instanceRunning && vm.state != instanceStopped:
		return work{}, invalid("Creating Instance Snapshot failed because Instance:%d is not in Running or Stopped "+
			"state", vm.Num)
	case p.SnapshotMemory && vm.state != instanceRunning:
		return work{}, invalid("Can not Snapshot memory when the Instance is not in Running state")
	case root == nil || root.state != volumeReady:
		return work{}, internal("Unable to find root volume for the user Instance:%s", vm.ID)
	case first(c, func(s *snapshot) bool { return s.volume.instance == vm && s.state == "Creating" }) != nil:
		return work{}, internal("There are other active volume Snapshot tasks on the Instance to which the volume " +
			"is attached, please try again later.")
	case slices.ContainsFunc(others, func(s *instanceSnapshot) bool { return s.state == "Creating" }):
		return work{}, internal("There are other active Instance Snapshot tasks on the Instance, please " +
			"try again later")
	}
	name := vm.instanceName() + "_VS_" + c.Now().UTC().Format("20060102150405")
	s := insert(c, &instanceSnapshot{
		owner: vm.owner, instance: vm, name: name, displayName: cmp.Or(p.Name, name), description: p.Description,
		state: "Creating", withMemory: p.SnapshotMemory,
	})
	return work{ID: s.ID, InstanceType: "VmSnapshot", Abort: func() { s.state = "Error" }, Run: func() (reply, error) {
		for _, other := range others {
			if other.current {
				s.parent, other.current = other, false
			}
		}
		s.state, s.current = "Ready", true
		return one("vmsnapshot", s.reply()), nil
	}}, nil
}

func listVMSnapshot(c *call, p struct {
	scopeParams
	ID   *instanceSnapshot `param:"vmsnapshotid"`
	VM   *instance         `param:"virtualmachineid"`
	Name *string
	Tags paramMap
}) (reply, error) {
	visible, err := c.scope(p.scopeParams, p.ID != nil)
	if err != nil {
		return reply{}, err
	}
	rows := narrow(c, p.ID, func(s *instanceSnapshot) bool {
		return !s.instance.Removed && visible(s.account) && is(p.VM, s.instance) && nameIs(p.Name, s.displayName) &&
			s.hasAnyTag(p.Tags)
	})
	return page(c, "vmSnapshot", newestFirst(rows), (*instanceSnapshot).reply), nil
}

func deleteVMSnapshot(c *call, p struct {
	Snapshot *instanceSnapshot `param:"vmsnapshotid,required"`
}) (reply, error) {
	s := p.Snapshot
	if s.Removed || s.instance.Removed {
		return reply{}, invalid("Unable to find the Instance Snapshot with id %d", s.Num)
	}
	if err := c.checkAccess(s.account); err != nil {
		return reply{}, err
	}
	s.Removed = true
	for _, other := range c.snapshotsOf(s.instance) {
		if other.parent == s {
			other.parent = s.parent
		}
		other.current = other.current || s.current && other == s.parent
	}
	return success, nil
}
