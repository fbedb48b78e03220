package simulator

import "cmp"

// registerImageParams is what registerTemplate and registerIso share.
type registerImageParams struct {
	ownerParams
	Name                                   string  `param:",required"`
	URL                                    string  `param:",required,max=2048"`
	DisplayText                            string  `param:",max=4096"`
	OSType                                 *osType `param:"ostypeid"`
	Zone                                   *zone   `param:"zoneid"`
	Zones                                  []*zone `param:"zoneids"`
	IsPublic, IsFeatured, IsExtractable    bool
	PasswordEnabled, IsDynamicallyScalable bool
	DirectDownload                         bool
	Arch                                   string `param:",added=4.20"`
	Checksum                               *string
}

// place gives the image its zones. A zone ID of -1 stands for all.
func (p registerImageParams) place(c *call, t *template) error {
	switch {
	case p.Zone == nil && len(p.Zones) == 0:
		return failure(codeInvalid, "Either zoneid or zoneids is required. Both cannot be null.")
	case p.Zone != nil && len(p.Zones) > 0:
		return failure(codeInvalid, "Both zoneid and zoneids cannot be specified at the same time")
	case p.Zone != nil:
		p.Zones = []*zone{p.Zone}
	}
	if t.zones, t.crossZones = p.Zones, p.Zones[0].Num == -1; !t.crossZones {
		return nil
	}
	if t.account.rank() != rootAdmin {
		return invalid("Template registered for 'All zones' can only be owned a Root Admin account. Please select " +
			"specific zone(s).")
	}
	t.zones = all[*zone](c)
	return nil
}

// image checks the parameters, and returns the image that they describe. It is not stored yet.
func (p registerImageParams) image(c *call, format string) (*template, error) {
	holder, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return nil, err
	}
	ownerIsRoot := holder.account.rank() == rootAdmin
	if p.IsPublic && !ownerIsRoot && !c.settingBool("allow.public.user.templates", holder.account) {
		return nil, invalid("Only private Templates/ISO can be created.")
	}
	t := &template{
		owner: holder, name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), url: p.URL, kind: "USER",
		arch: cmp.Or(p.Arch, "x86_64"), osType: p.OSType, public: p.IsPublic, extractable: p.IsExtractable,
		passwordEnabled: p.PasswordEnabled, dynamicallyScalable: p.IsDynamicallyScalable,
		directDownload: p.DirectDownload,
		// Only a root admin's own image is featured; for other owners the parameter is dropped.
		featured: p.IsFeatured && ownerIsRoot,
	}
	if p.Checksum != nil {
		t.checksum = new(checksumAlgorithm.ReplaceAllString(*p.Checksum, ""))
	}
	t.format, err = imageFormat(format)
	return t, cmp.Or(p.place(c, t), err, checkImageURL(p.URL, t.format),
		c.checkLimits(t.account, amounts{resourceTemplate: 1}))
}

// addImage stores an image. Its download ends at once, with this status unless [Server.BreakLink] has broken its URL.
func (s *Server) addImage(t *template, status string) *template {
	if link := first(s, func(l *brokenLink) bool { return l.url == t.url }); link != nil {
		t.status = link.reason
	} else {
		t.status, t.ready, t.size = status, true, downloadedSize
	}
	return insert(s, t)
}

// downloadDetails describes the image on the secondary storage.
func (t *template) downloadDetails() []map[string]string {
	if t.kind != "USER" {
		return []map[string]string{}
	}
	state, percent := "DOWNLOADED", "100"
	if !t.ready {
		state, percent = "DOWNLOAD_ERROR", "0"
	}
	return []map[string]string{{
		"datastore": "nfs://192.0.2.6:/export/secondary", "datastoreId": imageStoreID, "datastoreRole": "Image",
		"downloadState": state, "downloadPercent": percent,
	}}
}

func registerTemplate(c *call, p struct {
	registerImageParams
	Format, Hypervisor        string `param:",required"`
	SSHKeyEnabled, DeployAsIs bool
	RequiresHVM               *bool
	ForCKS                    bool `param:",added=4.21"`
	TemplateTag               *string
	Details                   paramMap
}) (reply, error) {
	t, err := p.image(c, p.Format)
	hypervisor := c.findHypervisor(p.Hypervisor)
	switch {
	case p.TemplateTag != nil && !c.isRoot():
		return reply{}, denied("Parameter templatetag can only be specified by a Root Admin, permission denied")
	case hypervisor == nil:
		return reply{}, invalid("Hypervisor Type: %s is invalid. Supported Hypervisor types are: %s", p.Hypervisor,
			c.hypervisorNames())
	case p.OSType == nil || p.OSType.Removed:
		return reply{}, failure(codeInvalid, "Please provide a guest OS type")
	case err != nil:
		return reply{}, err
	}
	t.hypervisor, t.hostTag, t.requiresHVM = hypervisor.name, valueOr(p.TemplateTag, ""), valueOr(p.RequiresHVM, true)
	t.sshKeyEnabled, t.deployAsIs, t.forKubernetes = p.SSHKeyEnabled, p.DeployAsIs, p.ForCKS
	if len(p.Details) > 0 {
		t.details = p.Details[0]
	}
	copies := c.addImage(t, downloadComplete).copiesIn(nil)
	return listOf("template", len(copies), each(copies, c.templateReply)), nil
}
