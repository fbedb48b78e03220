package simulator

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

// An instanceView says which optional parts of an instance a reply has.
type instanceView struct {
	// parts holds values of the details parameter. None means all.
	parts []string
	// restricted withholds from the root admin what only it could see, as some commands do.
	restricted bool
	userData   bool
}

func (v instanceView) has(parts ...string) bool {
	return len(v.parts) == 0 ||
		slices.ContainsFunc(v.parts, func(part string) bool { return part == "all" || slices.Contains(parts, part) })
}

type instanceReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	DisplayName string `json:"displayname"`
	ownerFields
	UserID           string `json:"userid,omitempty"`
	UserName         string `json:"username,omitempty"`
	Created          string `json:"created"`
	LastUpdated      string `json:"lastupdated,omitempty"`
	State            string `json:"state"`
	HAEnable         bool   `json:"haenable"`
	ZoneID           string `json:"zoneid"`
	ZoneName         string `json:"zonename"`
	HostID           string `json:"hostid,omitempty"`
	HostName         string `json:"hostname,omitempty"`
	HostControlState string `json:"hostcontrolstate,omitempty"`
	*instanceGroupFields
	*instanceTemplateFields
	*instanceSizeFields
	isoFields
	BackupOfferingID    string       `json:"backupofferingid,omitempty"`
	BackupOfferingName  string       `json:"backupofferingname,omitempty"`
	BackupProvider      string       `json:"backupprovider,omitempty"`
	ISOs                []driveReply `json:"isos,omitzero"`
	ISOMaxCount         int          `json:"isomaxcount,omitempty"`
	ServiceOfferingID   string       `json:"serviceofferingid,omitempty"`
	ServiceOfferingName string       `json:"serviceofferingname,omitempty"`
	DiskOfferingID      string       `json:"diskofferingid,omitempty"`
	DiskOfferingName    string       `json:"diskofferingname,omitempty"`
	GuestOSID           string       `json:"guestosid"`
	RootDeviceID        *int         `json:"rootdeviceid,omitempty"`
	RootDeviceType      string       `json:"rootdevicetype,omitempty"`
	instanceLists
	Hypervisor string `json:"hypervisor"`
	IPAddress  string `json:"ipaddress,omitempty"`
	staticNATFields
	InstanceName    string            `json:"instancename,omitempty"`
	Details         map[string]string `json:"details"`
	ReadOnlyDetails string            `json:"readonlydetails,omitempty"`
	KeyPairs        string            `json:"keypairs,omitempty"`
	Password        string            `json:"password,omitempty"`
	DisplayVM       *bool             `json:"displayvm,omitempty"`
	Scalable        bool              `json:"isdynamicallyscalable"`
	OSTypeID        string            `json:"ostypeid"`
	OSDisplayName   string            `json:"osdisplayname"`
	BootMode        string            `json:"bootmode,omitempty"`
	BootType        string            `json:"boottype,omitempty"`
	PoolType        string            `json:"pooltype,omitempty"`
	ReceivedBytes   int               `json:"receivedbytes"`
	SentBytes       int               `json:"sentbytes"`
	UserData        string            `json:"userdata,omitempty"`
	UserDataID      string            `json:"userdataid,omitempty"`
	UserDataName    string            `json:"userdataname,omitempty"`
	UserDataDetails string            `json:"userdatadetails,omitempty"`
	UserDataPolicy  string            `json:"userdatapolicy,omitempty"`
	ScaleGroupID    string            `json:"autoscalevmgroupid,omitempty"`
	ScaleGroupName  string            `json:"autoscalevmgroupname,omitempty"`
	VMType          string            `json:"vmtype,omitempty"`
	Arch            string            `json:"arch,omitempty"`
	HasAnnotations  bool              `json:"hasannotations"`
	JobID           string            `json:"jobid,omitempty"`
	JobStatus       *int              `json:"jobstatus,omitempty"`
}

// instanceLists is all that is left of an instance in the reply to its expunge.
type instanceLists struct {
	SecurityGroups   []membershipReply `json:"securitygroup"`
	NICs             []nicReply        `json:"nic"`
	AffinityGroups   []membershipReply `json:"affinitygroup"`
	DeleteProtection bool              `json:"deleteprotection"`
	Tags             []tagReply        `json:"tags"`
}

func emptyInstanceLists() instanceLists {
	return instanceLists{
		SecurityGroups: []membershipReply{}, NICs: []nicReply{}, AffinityGroups: []membershipReply{},
		Tags: []tagReply{},
	}
}

type membershipReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Account     string `json:"account,omitempty"`
}

type instanceGroupFields struct {
	GroupID string `json:"groupid"`
	Group   string `json:"group"`
}

type instanceTemplateFields struct {
	TemplateID          string `json:"templateid"`
	TemplateName        string `json:"templatename"`
	TemplateType        string `json:"templatetype"`
	TemplateFormat      string `json:"templateformat"`
	TemplateDisplayText string `json:"templatedisplaytext"`
	PasswordEnabled     bool   `json:"passwordenabled"`
}

type instanceSizeFields struct {
	CPUNumber   int    `json:"cpunumber"`
	CPUSpeed    int    `json:"cpuspeed"`
	Memory      int    `json:"memory"`
	CardID      string `json:"gpucardid,omitempty"`
	CardName    string `json:"gpucardname,omitempty"`
	ProfileID   string `json:"vgpuprofileid,omitempty"`
	ProfileName string `json:"vgpuprofilename,omitempty"`
	VGPU        string `json:"vgpu,omitempty"`
	GPUCount    *int   `json:"gpucount,omitempty"`
	gpuDisplay
}

// instanceAnswer answers a command with the instance, in the given parts or else whole.
func (c *call) instanceAnswer(vm *instance, parts ...string) reply {
	return one("virtualmachine", c.instanceInJob(vm, parts...))
}

// instanceInJob renders an instance that names the running job, if there is one, as still pending.
func (c *call) instanceInJob(vm *instance, parts ...string) instanceReply {
	r := c.instanceReply(vm, instanceView{parts: parts})
	if c.JobID != "" {
		r.JobID, r.JobStatus = c.JobID, new(engine.JobPending)
	}
	return r
}

func (c *call) instanceReply(vm *instance, view instanceView) instanceReply {
	t := vm.template
	r := instanceReply{
		ID: vm.ID, Name: vm.name, DisplayName: cmp.Or(vm.displayName, vm.name), ownerFields: vm.ownerFields(),
		Created: date(vm.Created),
		State:   vm.state, HAEnable: vm.highlyAvailable, ZoneID: vm.zone.ID, ZoneName: vm.zone.name,
		Hypervisor: vm.hypervisor(),
		GuestOSID:  t.osType.ID, OSTypeID: t.osType.ID, OSDisplayName: t.osType.name, Scalable: vm.scalable,
		VMType: vm.vmType, instanceLists: vm.lists(view),
	}
	if c.isRoot() {
		r.DisplayVM = new(!vm.hidden)
	}
	if g := vm.scaleGroup; g != nil {
		r.ScaleGroupID, r.ScaleGroupName = g.ID, g.name
	}
	if vm.creator != nil {
		r.UserID, r.UserName = vm.creator.ID, vm.creator.name
	}
	if !vm.updated.IsZero() {
		r.LastUpdated = date(vm.updated)
	}
	if vm.host != nil {
		r.HostControlState = "Enabled"
	}
	if c.isRoot() && !view.restricted {
		r.InstanceName, r.Arch = vm.instanceName(), t.arch
		if vm.host != nil {
			r.HostID, r.HostName = vm.host.ID, vm.host.name
		}
	}
	c.addStaticNAT(&r, vm)
	if !view.has("nics") && len(vm.nics) > 0 {
		// The server reads a row for each combination of NIC, volume and tag, and heeds the parts only in the first.
		if r.NICs = each(vm.nics, (*nic).reply); len(c.volumesOf(vm)) <= 1 && len(vm.tags) <= 1 {
			r.NICs = r.NICs[1:]
		}
	}
	if len(r.NICs) > 0 {
		r.IPAddress = r.NICs[0].IPAddress
	}
	c.addInstanceParts(&r, vm, view)
	c.addInstanceVolumes(&r, vm, view)
	c.addInstanceDetails(&r, vm)
	return r
}

func (vm *instance) lists(view instanceView) instanceLists {
	lists := emptyInstanceLists()
	lists.DeleteProtection, lists.Tags = vm.isProtected, tagReplies("UserVm", vm)
	if view.has("nics") {
		lists.NICs = each(vm.nics, (*nic).reply)
	}
	for _, g := range vm.affinityGroups {
		if view.has("affgrp") && !g.Removed {
			lists.AffinityGroups = append(lists.AffinityGroups,
				membershipReply{g.ID, g.name, g.description, vm.account.name})
		}
	}
	for _, g := range vm.securityGroups {
		if view.has("secgrp") && !g.Removed {
			lists.SecurityGroups = append(lists.SecurityGroups,
				membershipReply{g.ID, g.name, valueOr(g.description, ""), vm.ownerFields().Account})
		}
	}
	return lists
}

func (c *call) addInstanceParts(r *instanceReply, vm *instance, view instanceView) {
	if view.has("group") && vm.group != nil {
		r.instanceGroupFields = &instanceGroupFields{vm.group.ID, vm.group.name}
	}
	if t := vm.template; view.has("tmpl") {
		r.instanceTemplateFields = &instanceTemplateFields{
			t.ID, t.name, t.kind, t.format, t.displayText, t.passwordEnabled,
		}
	}
	if view.has("iso") {
		c.addDrives(r, vm)
	}
	if o := vm.backupOffering; o != nil && view.has("backoff") {
		r.BackupOfferingID, r.BackupOfferingName, r.BackupProvider = o.ID, o.name, o.provider
	}
	if view.has("servoff") {
		r.ServiceOfferingID, r.ServiceOfferingName = vm.offering.ID, vm.offering.name
	}
	if view.has("servoff", "stats") {
		r.instanceSizeFields = c.instanceSizeFields(vm)
	}
	if view.userData {
		r.UserData = vm.userData
	}
	if u := vm.registered; u != nil {
		r.UserDataID, r.UserDataName, r.UserDataDetails = u.ID, u.name, vm.variables
	}
}

func (c *call) instanceSizeFields(vm *instance) *instanceSizeFields {
	size := vm.size()
	fields := &instanceSizeFields{
		CPUNumber: size.cpuNumber, CPUSpeed: size.cpuSpeed, Memory: size.memory, GPUCount: vm.offering.gpuCount,
	}
	if p := vm.offering.profile; p != nil {
		fields.CardName, fields.ProfileName, fields.VGPU, fields.gpuDisplay = p.card.name, p.name, p.name, p.gpuDisplay
		if c.isRoot() {
			fields.CardID, fields.ProfileID = p.card.ID, p.ID
		}
	}
	return fields
}

// addInstanceVolumes reports the disk offering of whichever volume first has a listed one, even a disk attached later.
func (c *call) addInstanceVolumes(r *instanceReply, vm *instance, view instanceView) {
	if view.has("volume") { // Even the destroyed root volume of a failed deploy counts.
		r.RootDeviceID, r.RootDeviceType = new(0), "ROOT"
	}
	for _, v := range c.volumesOf(vm) {
		if view.has("diskoff") && r.DiskOfferingID == "" && !v.offering.computeOnly {
			r.DiskOfferingID, r.DiskOfferingName = v.offering.ID, v.offering.name
		}
		if v.pool != nil {
			r.PoolType = "NetworkFilesystem"
		}
	}
}

func (c *call) addInstanceDetails(r *instanceReply, vm *instance) {
	r.Details, r.KeyPairs = maps.Clone(vm.details), vm.details[detailKeyPairs]
	if mode, ok := vm.details[detailUEFI]; ok {
		r.BootType, r.BootMode = "Uefi", strings.ToLower(mode)
	} else if len(vm.details) == 0 {
		r.BootType, r.BootMode = "Bios", "legacy"
	}
	if !c.isRoot() {
		r.ReadOnlyDetails = c.setting("user.vm.readonly.details")
		for _, key := range c.detailKeys("user.vm.denied.details") {
			delete(r.Details, key)
		}
	}
}

// detailKeys returns the keys that a setting lists.
func (s *Server) detailKeys(setting string) []string {
	return each(strings.Split(s.setting(setting), ","), strings.TrimSpace)
}
