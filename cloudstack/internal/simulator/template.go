package simulator

import (
	"cmp"
	"maps"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var templateFamily = family{
	seed: seedTemplates,
	commands: []command{
		syncCommand("listOsTypes", anyone, listOsTypes),
		syncCommand("listTemplates", anyone, listTemplates),
		syncCommand("registerTemplate", anyone, registerTemplate),
		syncCommand("updateTemplate", anyone, updateTemplate),
		syncCommand("updateTemplatePermissions", anyone, updateTemplatePermissions),
		syncCommand("linkUserDataToTemplate", anyone, linkUserDataToTemplate).addedIn("4.18"),
		jobCommand("deleteTemplate", anyone, deleteTemplate).javaClass("user.template.DeleteTemplateCmd"),
	},
	settings: []setting{{name: "allow.public.user.templates", value: "true"}},
	usage: func(s *Server, a *account, total *amounts) {
		total[resourceTemplate] += int64(len(ownedRows[*template](s, a)))
	},
	owned:    ownedAs[*template]("templates"),
	cleanUp:  removeOwned[*template],
	taggable: []tagKind{imageTags("Template", false)},
}

const downloadComplete = "Download Complete"

// seedTemplates adds the built-in template and a few of the real server's hundreds of OS types.
func seedTemplates(s *Server) {
	for _, names := range [][]string{
		{"CentOS", "CentOS 5.6 (32-bit)", "CentOS 5.6 (64-bit)"},
		{"Debian", "Debian GNU/Linux 11 (64-bit)", "Debian GNU/Linux 12 (64-bit)"},
		{"Windows", "Windows Server 2022 (64-bit)"},
		{"Other", "Other Linux (32-bit)", "Other Linux (64-bit)", "Other (64-bit)"},
		{"Ubuntu", "Ubuntu 20.04 LTS", "Ubuntu 22.04 LTS", "Ubuntu 24.04 LTS"},
		{"Rocky Linux", "Rocky Linux 8", "Rocky Linux 9"},
		{"AlmaLinux", "AlmaLinux 9"},
	} {
		category := insert(s, &osCategory{name: names[0]})
		for _, name := range names[1:] {
			insert(s, &osType{name: name, category: category})
		}
	}
	const name = "CentOS 5.6 (64-bit) no GUI (Simulator)"
	insert(s, &template{
		owner: owner{s.systemAccount()}, name: name, displayText: name, format: "VHD", hypervisor: hypervisorName,
		url:  "http://nfs1.lab.vmops.com/templates/centos53-x86_64/latest/" + newUUID() + ".vhd.bz2",
		kind: "BUILTIN", arch: "x86_64", checksum: new(""), size: 2 * gibibyte, zones: all[*zone](s),
		crossZones: true,
		osType:     first(s, func(o *osType) bool { return o.name == "CentOS 5.6 (64-bit)" }),
		status:     downloadComplete, ready: true, public: true, featured: true,
	})
}

type osTypeReply struct {
	ID            string `json:"id"`
	CategoryID    string `json:"oscategoryid"`
	CategoryName  string `json:"oscategoryname"`
	Name          string `json:"name"`
	Description   string `json:"description"`
	IsUserDefined bool   `json:"isuserdefined"`
	ForDisplay    bool   `json:"fordisplay"`
}

func listOsTypes(c *call, p struct {
	ID                   *osType
	Category             *osCategory `param:"oscategoryid"`
	Description, Keyword string
}) (reply, error) {
	description, keyword := like(p.Description), like(p.Keyword)
	rows := narrow(c, p.ID,
		func(o *osType) bool { return is(p.Category, o.category) && description(o.name) && keyword(o.name) })
	slices.SortFunc(rows, func(a, b *osType) int { return cmp.Compare(fold(a.name), fold(b.name)) })
	return page(c, "ostype", rows, func(o *osType) osTypeReply {
		return osTypeReply{o.ID, o.category.ID, o.category.name, o.name, o.name, false, true}
	}), nil
}

// templateSummary is what the replies to updates hold. They leave the readiness and the featured and cross-zone flags
// false.
type templateSummary struct {
	ID                  string            `json:"id"`
	Name                string            `json:"name"`
	DisplayText         string            `json:"displaytext"`
	IsPublic            bool              `json:"ispublic"`
	Created             string            `json:"created"`
	IsReady             bool              `json:"isready"`
	Format              string            `json:"format"`
	Bootable            *bool             `json:"bootable,omitempty"`
	IsFeatured          bool              `json:"isfeatured"`
	CrossZones          bool              `json:"crossZones"`
	OSTypeID            string            `json:"ostypeid"`
	OSTypeName          string            `json:"ostypename"`
	Kind                string            `json:"templatetype,omitempty"`
	Hypervisor          string            `json:"hypervisor"`
	Details             map[string]string `json:"details,omitzero"`
	Bits                int               `json:"bits"`
	DynamicallyScalable bool              `json:"isdynamicallyscalable"`
	UserDataID          string            `json:"userdataid,omitempty"`
	UserDataName        string            `json:"userdataname,omitempty"`
	UserDataPolicy      string            `json:"userdatapolicy,omitempty"`
	UserDataParams      string            `json:"userdataparams,omitempty"`
	Tags                []tagReply        `json:"tags"`
	ownerFields
}

func (t *template) summary() templateSummary {
	r := templateSummary{
		ID: t.ID, Name: t.name, DisplayText: t.displayText, IsPublic: t.public, Created: date(t.Created),
		Format:   t.format,
		OSTypeID: t.osType.ID, OSTypeName: t.osType.name, Kind: t.kind, Hypervisor: t.hypervisor,
		Details: t.details, DynamicallyScalable: t.dynamicallyScalable, Tags: tagReplies("Template", t),
		ownerFields: t.ownerFields(),
	}
	if u := t.userData; u != nil {
		r.UserDataID, r.UserDataName, r.UserDataPolicy, r.UserDataParams = u.ID, u.name, t.userDataPolicy, u.params
	}
	return r
}

func (t *template) updateReply() reply {
	r := t.summary()
	if t.isISO() {
		r.Bootable, r.Kind, r.Tags = &t.bootable, "", tagsWithPath("ISO", t)
		return one("iso", r)
	}
	r.Bootable, r.Tags = new(true), tagsWithPath("Template", t)
	return one("template", r)
}

type templateReply struct {
	templateSummary
	PasswordEnabled bool                `json:"passwordenabled"`
	ZoneID          string              `json:"zoneid"`
	ZoneName        string              `json:"zonename"`
	Status          string              `json:"status,omitempty"`
	Size            int64               `json:"size,omitempty"`
	PhysicalSize    int64               `json:"physicalsize,omitempty"`
	IsExtractable   bool                `json:"isextractable"`
	Checksum        *string             `json:"checksum,omitempty"`
	DownloadDetails []map[string]string `json:"downloaddetails"`
	Arch            string              `json:"arch,omitempty"`
	HostTag         string              `json:"templatetag,omitempty"`
	SSHKeyEnabled   bool                `json:"sshkeyenabled"`
	DirectDownload  bool                `json:"directdownload"`
	DeployAsIs      bool                `json:"deployasis"`
	ForKubernetes   bool                `json:"forcks"`
	RequiresHVM     bool                `json:"requireshvm"`
	URL             string              `json:"url,omitempty"`
	SourceID        string              `json:"sourcetemplateid,omitempty"`
	HasAnnotations  bool                `json:"hasannotations"`
}

// A templateCopy is one row of a list: a template in one zone.
type templateCopy struct {
	*template
	zone *zone
}

func (c *call) templateReply(t templateCopy) templateReply {
	r := templateReply{
		templateSummary: t.summary(), PasswordEnabled: t.passwordEnabled, ZoneID: t.zone.ID, ZoneName: t.zone.name,
		Status: t.status,
		Size:   t.size, PhysicalSize: t.size, IsExtractable: t.extractable, Checksum: t.checksum, Arch: t.arch,
		HostTag:       t.hostTag,
		SSHKeyEnabled: t.sshKeyEnabled, DirectDownload: t.directDownload, DeployAsIs: t.deployAsIs,
		ForKubernetes: t.forKubernetes,
		RequiresHVM:   t.requiresHVM, URL: t.url, DownloadDetails: t.downloadDetails(),
	}
	if t.source != nil {
		r.SourceID, r.PhysicalSize = t.source.ID, 0
	}
	r.IsReady, r.IsFeatured, r.CrossZones, r.Details = t.ready, t.featured, t.crossZones, map[string]string{}
	maps.Copy(r.Details, t.details)
	if !c.AtLeast("4.20") {
		r.Arch = ""
	}
	if !c.isRoot() && t.account != c.caller && t.account.project == nil {
		r.Status, r.URL = "", ""
	}
	return r
}

// copiesIn returns the template's rows, in one zone or, for nil, in all.
func (t *template) copiesIn(only *zone) (copies []templateCopy) {
	for _, z := range t.zones {
		if is(only, z) {
			copies = append(copies, templateCopy{t, z})
		}
	}
	return copies
}

// templateFilter returns the test for which templates a value of templatefilter shows.
func (c *call) templateFilter(name string, p scopeParams) (func(*template) bool, error) {
	// The listall parameter counts for nothing.
	if p.ListAll = name == "all"; p.ListAll && !c.isAdmin() {
		return nil, invalid("Filter all can be specified by admin only")
	}
	own, err := c.scope(p, false)
	filter := map[string]func(*template) bool{
		"featured":         func(t *template) bool { return t.ready && t.public && t.featured },
		"community":        func(t *template) bool { return t.ready && t.public && !t.featured },
		"self":             func(t *template) bool { return own(t.account) },
		"selfexecutable":   func(t *template) bool { return t.ready && own(t.account) },
		"executable":       func(t *template) bool { return t.public || own(t.account) },
		"all":              func(t *template) bool { return t.public || own(t.account) },
		"shared":           func(t *template) bool { return slices.ContainsFunc(t.sharedWith, own) },
		"sharedexecutable": func(t *template) bool { return t.ready && slices.ContainsFunc(t.sharedWith, own) },
	}[name]
	if filter == nil {
		return nil, failure(codeInvalid, "No enum constant com.cloud.template.VirtualMachineTemplate.TemplateFilter.%s",
			name)
	}
	return filter, err
}

// imageFilters is what the parameters of listTemplates and listIsos embed.
type imageFilters struct {
	scopeParams
	Zone       *zone `param:"zoneid"`
	Name, Arch *string
	Keyword    string
	ShowUnique bool
	Tags       paramMap
}

// copies returns the rows of the images that a filter shows and that match. With an ID, the filter counts for nothing.
func (p imageFilters) copies(c *call, filter string, id *template, match func(*template) bool) ([]templateCopy, error) {
	shown, err := c.templateFilter(filter, p.scopeParams)
	if err == nil && id != nil && id.account != nil && !id.usableBy(c.caller) {
		err = c.checkAccess(id.account)
	}
	if err != nil {
		return nil, err
	}
	keyword := like(p.Keyword)
	var rows []templateCopy
	for _, t := range narrow(c, id, func(t *template) bool {
		return match(t) && (id != nil || shown(t)) && nameIs(p.Name, t.name) && nameIs(p.Arch, t.arch) &&
			keyword(t.name, t.displayText) && t.hasAnyTag(p.Tags)
	}) {
		copies := t.copiesIn(p.Zone)
		if p.ShowUnique {
			copies = copies[:min(len(copies), 1)]
		}
		rows = append(rows, copies...)
	}
	return rows, nil
}

func listTemplates(c *call, p struct {
	imageFilters
	TemplateFilter string `param:",required"`
	ID             *template
	IDs            []*template `param:",since"`
	Hypervisor     *string
	ForCKS         *bool `param:",added=4.21"`
}) (reply, error) {
	if p.ID != nil && p.ID.isISO() {
		return reply{}, engine.Citing(invalid("Incorrect format ISO of the specified template id"),
			p.ID.ID, "templateId")
	}
	rows, err := p.copies(c, p.TemplateFilter, p.ID, func(t *template) bool {
		// A template for a hypervisor that no cluster has is never listed.
		return !t.isISO() && c.runs(t.hypervisor) && (p.ID != nil || len(p.IDs) == 0 || slices.Contains(p.IDs, t)) &&
			nameIs(p.Hypervisor, t.hypervisor) && equals(p.ForCKS, t.forKubernetes)
	})
	if err != nil {
		return reply{}, err
	}
	return page(c, "template", rows, c.templateReply), nil
}
