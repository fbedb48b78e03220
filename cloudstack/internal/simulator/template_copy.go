package simulator

import (
	"cmp"
	"maps"
	"slices"
)

// templateCopyFamily makes templates from volumes and snapshots, and takes images to other zones and other owners.
var templateCopyFamily = family{commands: []command{
	asyncCommand("createTemplate", anyone, createTemplate).javaClass("user.template.CreateTemplateCmd"),
	jobCommand("copyTemplate", anyone, copyImage).javaClass("user.template.CopyTemplateCmd"),
	jobCommand("copyIso", anyone, copyImage).javaClass("user.iso.CopyIsoCmd").answersAs("copytemplateresponse"),
	syncCommand("listTemplatePermissions", anyone, listTemplatePermissions),
}}

type createTemplateParams struct {
	ownerParams
	Name                                   string    `param:",required"`
	DisplayText                            string    `param:",max=4096"`
	OSType                                 *osType   `param:"ostypeid,required"`
	Volume                                 *volume   `param:"volumeid"`
	Snapshot                               *snapshot `param:"snapshotid"`
	IsPublic, IsFeatured                   bool
	PasswordEnabled, IsDynamicallyScalable bool
}

// source returns the volume that the template is made of, directly or through a snapshot.
func (p createTemplateParams) source(c *call) (*volume, error) {
	switch v := p.Volume; {
	case (v == nil) == (p.Snapshot == nil):
		return nil, invalid("Failed to create private Template record, please specify only one of volume ID and " +
			"Snapshot ID")
	case v == nil:
		return p.Snapshot.volume, c.checkRestorable(p.Snapshot)
	case v.instance != nil && v.instance.state != instanceStopped:
		return nil, internal("Unable to create private Template for volume: %s; volume is attached to a non-stopped "+
			"Instance, please stop the Instance first", v)
	}
	return p.Volume, c.checkSnapshottable(p.Volume)
}

// createTemplate copies the details of the volume's instance, its SSH keys included.
func createTemplate(c *call, p createTemplateParams) (work, error) {
	holder, ownerErr := c.resolveOwner(p.ownerParams)
	v, err := p.source(c)
	if err := cmp.Or(ownerErr, err); err != nil {
		return work{}, err
	}
	if err := c.checkLimits(holder.account, amounts{resourceTemplate: 1}); err != nil {
		return work{}, err
	}
	t := insert(c, &template{
		owner: holder, name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), format: "RAW", kind: "USER",
		hypervisor: v.pool.cluster.hypervisor.name, arch: "x86_64", osType: p.OSType, details: map[string]string{},
		public: p.IsPublic, featured: p.IsFeatured && c.isAdmin(), passwordEnabled: p.PasswordEnabled,
		dynamicallyScalable: p.IsDynamicallyScalable, requiresHVM: true, source: cmp.Or(v.template, v.restoredImage),
	})
	if t.source != nil {
		t.arch, t.extractable = t.source.arch, t.source.extractable
		maps.Copy(t.details, t.source.details)
	}
	if v.instance != nil {
		maps.Copy(t.details, v.instance.details)
	}
	if p.Volume != nil { // The simulator hypervisor reports no size for a template from a snapshot.
		t.size = v.size
	}
	return work{ID: t.ID, InstanceType: "Template", Abort: func() { t.Removed = true }, Run: func() (reply, error) {
		t.zones, t.status, t.ready = []*zone{v.zone}, downloadComplete, true
		return one("template", c.templateReply(templateCopy{t, v.zone})), nil
	}}, nil
}

func copyImage(c *call, p struct {
	Image  *template `param:"id,required"`
	Source *zone     `param:"sourcezoneid"`
	Zone   *zone     `param:"destzoneid,required"`
}) (reply, error) {
	t := p.Image
	switch err := c.checkMayChange(t); {
	case err != nil:
		return reply{}, err
	case p.Source == p.Zone:
		return reply{}, invalid("Please specify different source and destination zones.")
	case p.Zone.Removed:
		return reply{}, invalid("Please specify a valid destination zone.")
	case !t.ready || p.Source != nil && !t.availableIn(p.Source):
		return reply{}, invalid("There is no Template %s ready on image store.", t.ID)
	case !t.availableIn(p.Zone):
		t.zones = append(t.zones, p.Zone)
	}
	return one("template", c.templateReply(templateCopy{t, p.Zone})), nil
}

// removeFrom deletes the image in one zone, or for nil in all. The adapters of two hypervisors always delete it in all.
func (t *template) removeFrom(only *zone) {
	if t.hypervisor == "External" || t.hypervisor == "BareMetal" {
		only = nil
	}
	t.zones = slices.DeleteFunc(slices.Clone(t.zones), func(z *zone) bool { return is(only, z) })
	t.Removed = len(t.zones) == 0
}

type templatePermissionReply struct {
	ID         string   `json:"id"`
	IsPublic   bool     `json:"ispublic"`
	DomainID   string   `json:"domainid,omitempty"`
	Accounts   []string `json:"account,omitempty"`
	ProjectIDs []string `json:"projectids,omitempty"`
}

// listTemplatePermissions names the owner too, unless the template is public.
func listTemplatePermissions(c *call, p struct {
	Template *template `param:"id,required"`
}) (reply, error) {
	t := p.Template
	if t.Removed {
		return reply{}, invalid("unable to find template with id %d", t.Num)
	}
	accounts := t.sharedWith
	if !t.public {
		if err := c.checkAccess(t.account); err != nil {
			return reply{}, err
		}
		accounts = append(slices.Clone(accounts), t.account)
	}
	r := templatePermissionReply{ID: t.ID, IsPublic: t.public}
	if c.isRoot() {
		r.DomainID = t.account.domain.ID
	}
	for _, a := range accounts {
		switch {
		case a.Removed:
		case a.project != nil:
			r.ProjectIDs = append(r.ProjectIDs, a.project.ID)
		default:
			r.Accounts = append(r.Accounts, a.name)
		}
	}
	return one("templatepermission", r), nil
}

// share adds accounts to those that were given the template, or removes them. The owner's domain must have them.
func (c *call) share(t *template, add bool, names []string) error {
	var accounts []*account
	for _, name := range names {
		a := first(c, func(a *account) bool { return a.domain == t.account.domain && sameName(a.name, name) })
		if a == nil && add {
			return invalid("Unable to grant a launch permission to Account %s in domain id=%s, Account not found.  "+
				"No permissions updated, please verify the Account names and retry.", name, t.account.domain.ID)
		}
		if a != c.caller || !add {
			accounts = append(accounts, a)
		}
	}
	t.sharedWith = slices.DeleteFunc(t.sharedWith, func(a *account) bool { return slices.Contains(accounts, a) })
	if add {
		t.sharedWith = append(t.sharedWith, accounts...)
	}
	return nil
}
