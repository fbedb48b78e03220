package simulator

import (
	"cmp"
	"slices"
)

// isoFamily has the ISOs that tenants register. As on the server, they are rows of the table of templates. Its
// listIsos takes the place of the Kubernetes family's.
var isoFamily = family{
	commands: []command{
		syncCommand("registerIso", anyone, registerISO),
		syncCommand("listIsos", anyone, listISOs),
		syncCommand("updateIso", anyone, updateTemplate),
		syncCommand("updateIsoPermissions", anyone, updateTemplatePermissions),
		jobCommand("deleteIso", anyone, deleteISO).javaClass("user.iso.DeleteIsoCmd"),
		jobCommand("attachIso", anyone, attachISO).javaClass("user.iso.AttachIsoCmd"),
		jobCommand("detachIso", anyone, detachISO).javaClass("user.iso.DetachIsoCmd"),
	},
	taggable: []tagKind{imageTags("ISO", true)},
}

func (t *template) isISO() bool { return t.format == "ISO" }

// imageTags declares either the ISOs or the templates taggable.
func imageTags(resourceType string, isos bool) tagKind {
	kind := taggable[*template](resourceType)
	kind.all = func(s *Server) []taggableRow {
		rows := where(s, func(t *template) bool { return t.isISO() == isos })
		return each(rows, func(t *template) taggableRow { return t })
	}
	return kind
}

func (c *call) tenantISOReply(t templateCopy) isoReply {
	r := isoReply{
		ID: t.ID, Name: t.name, DisplayText: t.displayText, IsPublic: t.public, Created: date(t.Created),
		IsReady: t.ready, PasswordEnabled: t.passwordEnabled, Format: t.format, Bootable: t.bootable,
		IsFeatured: t.featured, CrossZones: t.crossZones, OSTypeID: t.osType.ID, OSTypeName: t.osType.name,
		ownerFields: t.ownerFields(), ZoneID: t.zone.ID, ZoneName: t.zone.name, Size: t.size, PhysicalSize: t.size,
		IsExtractable: t.extractable, Checksum: t.checksum, Bits: 64, DynamicallyScalable: t.dynamicallyScalable,
		Tags: tagsWithPath("ISO", t.template),
	}
	if c.AtLeast("4.20") {
		r.Arch = t.arch
	}
	// Unlike a template, an ISO hides these from the members of its project.
	if c.isAdmin() || c.caller == t.account {
		r.Status, r.URL, r.DownloadDetails = t.status, t.url, t.downloadDetails()
	}
	return r
}

func registerISO(c *call, p struct {
	registerImageParams
	Bootable *bool
}) (reply, error) {
	t, err := p.image(c, "ISO")
	if err != nil {
		return reply{}, err
	}
	t.hypervisor, t.bootable = "None", valueOr(p.Bootable, true)
	if !t.bootable {
		t.osType = &osType{record: record{ID: noOSTypeID}, name: "None"}
	} else if t.osType == nil {
		return reply{}, invalid("Please pass a valid GuestOS ID")
	}
	copies := c.addImage(t, "Successfully Installed").copiesIn(nil)
	return listOf("iso", len(copies), each(copies, c.tenantISOReply)), nil
}

func listISOs(c *call, p struct {
	imageFilters
	ID        string
	ISOFilter string
	Bootable  *bool
}) (reply, error) {
	only := find[*template](c, p.ID)
	if p.ID != "" && only == nil {
		return listKubernetesISOs(c, struct{ ID string }{p.ID})
	}
	copies, err := p.copies(c, cmp.Or(p.ISOFilter, "selfexecutable"), only,
		func(t *template) bool { return t.isISO() && equals(p.Bootable, t.bootable) })
	if err != nil {
		return reply{}, err
	}
	rows := each(copies, c.tenantISOReply)
	if only == nil && slices.Contains([]string{"all", "executable", "community"}, p.ISOFilter) {
		versions := where(c, func(v *kubernetesVersion) bool { return nameIs(p.Name, v.isoName()) })
		rows = append(rows, each(versions, c.isoReply)...)
	}
	return page(c, "iso", rows, func(r isoReply) isoReply { return r }), nil
}

func deleteISO(c *call, p struct {
	ISO  *template `param:"id,required"`
	Zone *zone     `param:"zoneid"`
}) (reply, error) {
	if err := c.checkMayChange(p.ISO); err != nil {
		return reply{}, err
	}
	if first(c, func(vm *instance) bool { return vm.iso == p.ISO }) != nil {
		return reply{}, invalid("Unable to delete ISO, as it's used by other instances")
	}
	p.ISO.removeFrom(p.Zone)
	return success, nil
}

// attachISO exchanges the ISO in the drive before 4.23.
func attachISO(c *call, p struct {
	ISO *template `param:"id,required"`
	VM  *instance `param:"virtualmachineid,required"`
}) (reply, error) {
	iso, vm := p.ISO, p.VM
	switch err := c.checkInstance(vm); {
	case err != nil:
		return reply{}, err
	case iso.Removed:
		return reply{}, invalid("Unable to find an ISO with id %d", iso.Num)
	case !iso.availableIn(vm.zone):
		return reply{}, invalid("ISO is not available in the zone the instance is in.")
	case !iso.usableBy(vm.account) && vm.account.rank() != rootAdmin:
		return reply{}, denied("%s does not have permission to launch instances from template %s", vm.account, iso.ID)
	case vm.state != instanceRunning && vm.state != instanceStopped:
		return reply{}, invalid("Please specify an instance that is either Stopped or Running.")
	case !c.AtLeast("4.23"):
	case vm.iso == iso:
		return reply{}, invalid("The specified ISO is already attached to this Instance.")
	case vm.iso != nil:
		return reply{}, invalid("Instance has reached the maximum of 1 attached CD-ROM(s); detach one before " +
			"attaching another.")
	}
	if err := c.chooseGPUsAgain(vm); err != nil {
		return reply{}, err
	}
	vm.iso = iso
	return c.instanceAnswer(vm), nil
}

func detachISO(c *call, p struct {
	ISO *template `param:"id,added=4.23"`
	VM  *instance `param:"virtualmachineid,required"`
}) (reply, error) {
	if err := c.checkInstance(p.VM); err != nil {
		return reply{}, err
	}
	if p.VM.iso == nil || !is(p.ISO, p.VM.iso) {
		return reply{}, invalid("The specified ISO is not attached to this Instance.")
	}
	if err := c.chooseGPUsAgain(p.VM); err != nil {
		return reply{}, err
	}
	p.VM.iso = nil
	return c.instanceAnswer(p.VM), nil
}

// isoFields name the ISO of an instance, or the one that a root volume was installed from.
type isoFields struct {
	ISOID          string `json:"isoid,omitempty"`
	ISOName        string `json:"isoname,omitempty"`
	ISODisplayText string `json:"isodisplaytext,omitempty"`
}

func (t *template) isoFields() isoFields { return isoFields{t.ID, t.name, t.displayText} }

type driveReply struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	DisplayText string `json:"displaytext"`
	Device      int    `json:"deviceseq"`
	Bootable    bool   `json:"bootable"`
}

func (c *call) addDrives(r *instanceReply, vm *instance) {
	drives := []driveReply{}
	if iso := vm.iso; iso != nil {
		r.isoFields, drives = iso.isoFields(), []driveReply{{iso.ID, iso.name, iso.displayText, cdDevice, iso.bootable}}
	}
	if c.AtLeast("4.23") {
		r.ISOs, r.ISOMaxCount = drives, 1
	}
}

// hypervisor is that of the instance's template. An ISO has none, so the deploy named it.
func (vm *instance) hypervisor() string { return cmp.Or(vm.isoHypervisor, vm.template.hypervisor) }

// installFromISO adapts a deploy to an ISO, with which the parameters of the data disk describe the root disk.
func (p *deployParams) installFromISO(c *call) error {
	hypervisor := c.findHypervisor(p.Hypervisor)
	switch {
	case hypervisor == nil:
		return invalid("Hypervisor parameter is needed to deploy VM or the hypervisor parameter value " +
			"passed is invalid")
	case p.DataOffering == nil && !p.Offering.Removed && p.Offering.disk.computeOnly:
		return invalid("Installing from ISO requires a disk offering to be specified for the root disk.")
	case !p.Template.bootable:
		return invalid(`Installing from ISO requires an ISO that is bootable: Template {"format":"ISO","id":%d,`+
			`"name":%q,"uniqueName":"%[1]d-%[3]d-%[4]s","uuid":%[4]q}`,
			p.Template.Num, p.Template.name, p.Template.account.Num, p.Template.ID)
	}
	p.Hypervisor, p.RootDiskSize = hypervisor.name, cmp.Or(p.RootDiskSize, p.Size)
	p.RootOffering, p.DataOffering = cmp.Or(p.RootOffering, p.DataOffering), nil
	return nil
}
