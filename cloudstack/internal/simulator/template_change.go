package simulator

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	imageFormats = strings.Fields("QCOW2 RAW VHD ISO OVA VHDX BAREMETAL VMDK VDI TAR ZIP DIR EXTERNAL")
	// imageEndings tells how the path of a URL must end for a format.
	imageEndings = map[string]*regexp.Regexp{
		"QCOW2": imageEnding("qcow2|img"), "RAW": imageEnding("img|raw"), "VHD": imageEnding("vhd"),
		"VHDX": imageEnding("vhdx"),
		"OVA":  imageEnding("ova"), "TAR": imageEnding("tar"), "VMDK": imageEnding("vmdk"), "ISO": imageEnding("iso"),
	}
	checksumAlgorithm = regexp.MustCompile(`^\{[^}]*\}`)
)

// downloadedSize is what the simulator hypervisor reports for every image.
const downloadedSize = 5 << 20

func imageEnding(extensions string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(` + extensions + `)(\.(zip|bz2|gz|xz))?$`)
}

func imageFormat(sent string) (string, error) {
	if !slices.Contains(imageFormats, strings.ToUpper(sent)) {
		return "", invalid("Image format: %s is incorrect. Supported formats are %s", sent,
			strings.Join(imageFormats, ", "))
	}
	return strings.ToUpper(sent), nil
}

func checkImageURL(sent, format string) error {
	address, err := url.Parse(sent)
	switch ending := imageEndings[format]; {
	case err != nil:
		return failure(codeInvalid, "Invalid URL: %s", sent)
	case address.Scheme != "http" && address.Scheme != "https":
		return failure(codeInvalid, "Unsupported scheme for url: %s", sent)
	case ending != nil && !ending.MatchString(address.Path):
		return failure(codeInvalid, "Please specify a valid URL. URL:%s is an invalid for the format %s", address.Path,
			strings.ToLower(format))
	}
	return nil
}

type registerTemplateParams struct {
	ownerParams
	Name, Format, Hypervisor                          string  `param:",required"`
	URL                                               string  `param:",required,max=2048"`
	DisplayText                                       string  `param:",max=4096"`
	OSType                                            *osType `param:"ostypeid"`
	Zone                                              *zone   `param:"zoneid"`
	Zones                                             []*zone `param:"zoneids"`
	IsPublic, IsFeatured, IsExtractable               bool
	PasswordEnabled, SSHKeyEnabled                    bool
	IsDynamicallyScalable, DirectDownload, DeployAsIs bool
	RequiresHVM                                       *bool
	ForCKS                                            bool   `param:",added=4.21"`
	Arch                                              string `param:",added=4.20"`
	Checksum, TemplateTag                             *string
	Details                                           paramMap
}

// place gives the template its zones. A zone ID of -1 stands for all.
func (p registerTemplateParams) place(c *call, t *template) error {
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

func registerTemplate(c *call, p registerTemplateParams) (reply, error) {
	holder, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	ownerIsRoot := holder.account.rank() == rootAdmin
	hypervisor := c.findHypervisor(p.Hypervisor)
	switch {
	case p.TemplateTag != nil && !c.isRoot():
		return reply{}, denied("Parameter templatetag can only be specified by a Root Admin, permission denied")
	case hypervisor == nil:
		return reply{}, invalid("Hypervisor Type: %s is invalid. Supported Hypervisor types are: %s", p.Hypervisor,
			c.hypervisorNames())
	case p.OSType == nil || p.OSType.Removed:
		return reply{}, failure(codeInvalid, "Please provide a guest OS type")
	case p.IsPublic && !ownerIsRoot && !c.settingBool("allow.public.user.templates", holder.account):
		return reply{}, invalid("Only private Templates/ISO can be created.")
	}
	t := &template{
		owner: holder, name: p.Name, displayText: cmp.Or(p.DisplayText, p.Name), url: p.URL,
		hypervisor: hypervisor.name,
		kind:       "USER", arch: cmp.Or(p.Arch, "x86_64"), hostTag: valueOr(p.TemplateTag, ""), osType: p.OSType,
		size: downloadedSize, status: downloadComplete, ready: true,
		// Only a root admin's own template is featured; for other owners the parameter is dropped.
		public: p.IsPublic, featured: p.IsFeatured && ownerIsRoot, extractable: p.IsExtractable,
		passwordEnabled: p.PasswordEnabled, sshKeyEnabled: p.SSHKeyEnabled,
		dynamicallyScalable: p.IsDynamicallyScalable,
		requiresHVM:         valueOr(p.RequiresHVM, true), directDownload: p.DirectDownload, forKubernetes: p.ForCKS,
		deployAsIs: p.DeployAsIs,
	}
	if p.Checksum != nil {
		t.checksum = new(checksumAlgorithm.ReplaceAllString(*p.Checksum, ""))
	}
	if len(p.Details) > 0 {
		t.details = p.Details[0]
	}
	t.format, err = imageFormat(p.Format)
	if err := cmp.Or(p.place(c, t), err, checkImageURL(p.URL, t.format),
		c.checkLimits(t.account, amounts{resourceTemplate: 1})); err != nil {
		return reply{}, err
	}
	copies := insert(c, t).copiesIn(nil)
	return listOf("template", len(copies), each(copies, c.templateReply)), nil
}

func (c *call) checkMayChange(t *template) error {
	if t.Removed {
		return invalid("Unable to find Template with id %d", t.Num)
	}
	return c.checkAccess(t.account)
}

func updateTemplate(c *call, p struct {
	Template                                                           *template `param:"id,required"`
	Name, Format, TemplateTag                                          *string
	DisplayText                                                        *string `param:",max=4096"`
	Arch                                                               *string `param:",added=4.20"`
	OSType                                                             *osType `param:"ostypeid"`
	PasswordEnabled, SSHKeyEnabled, IsDynamicallyScalable, RequiresHVM *bool
	ForCKS                                                             *bool `param:",added=4.21"`
	Details                                                            paramMap
	CleanUpDetails                                                     bool
}) (reply, error) {
	t := p.Template
	if err := c.checkMayChange(t); err != nil {
		return reply{}, err
	}
	format, err := imageFormat(valueOr(p.Format, t.format))
	if err != nil {
		return reply{}, err
	}
	t.format, t.osType = format, cmp.Or(p.OSType, t.osType)
	t.hostTag = strings.TrimSpace(valueOr(p.TemplateTag, t.hostTag))
	assign(&t.name, p.Name)
	assign(&t.displayText, p.DisplayText)
	assign(&t.arch, p.Arch)
	assign(&t.passwordEnabled, p.PasswordEnabled)
	assign(&t.sshKeyEnabled, p.SSHKeyEnabled)
	assign(&t.dynamicallyScalable, p.IsDynamicallyScalable)
	assign(&t.requiresHVM, p.RequiresHVM)
	assign(&t.forKubernetes, p.ForCKS)
	if p.CleanUpDetails {
		t.details = nil
	} else if len(p.Details) > 0 {
		t.details = p.Details[0]
	}
	return t.updateReply(), nil
}

func updateTemplatePermissions(c *call, p struct {
	Template                            *template `param:"id,required"`
	IsPublic, IsFeatured, IsExtractable *bool
	Op                                  string
	Accounts                            []string
	Projects                            []*project `param:"projectids"`
}) (reply, error) {
	t := p.Template
	switch err := c.checkMayChange(t); {
	case err != nil:
		return reply{}, err
	case c.isAdmin():
	case valueOr(p.IsPublic, false) && !c.settingBool("allow.public.user.templates", t.account):
		return reply{}, invalid("Only private templates can be created.")
	case c.caller != t.account: // Even for a member of the project that owns it.
		return reply{}, invalid("Unable to grant permission to Account %s as it is neither admin nor owner or the "+
			"Template", c.caller.name)
	}
	assign(&t.public, p.IsPublic)
	assign(&t.featured, p.IsFeatured)
	assign(&t.extractable, p.IsExtractable)
	accounts := each(p.Projects, func(to *project) *account { return to.account })
	for _, name := range p.Accounts {
		a := c.findAccount(name, t.account.domain)
		if a == nil {
			return reply{}, invalid("Unable to grant a launch permission to Account %s in domain id=%s, "+
				"Account not found.  No permissions updated, please verify the Account names and retry.",
				name, t.account.domain.ID)
		}
		accounts = append(accounts, a)
	}
	switch strings.ToLower(p.Op) {
	case "add":
		t.sharedWith = append(t.sharedWith, accounts...)
	case "remove":
		t.sharedWith = slices.DeleteFunc(t.sharedWith, func(a *account) bool { return slices.Contains(accounts, a) })
	case "reset":
		t.public, t.featured, t.sharedWith = false, false, nil
	}
	return success, nil
}

func linkUserDataToTemplate(c *call, p struct {
	Template *template `param:"templateid"`
	UserData *userData `param:"userdataid"`
	Policy   *string   `param:"userdatapolicy"`
}) (reply, error) {
	// The command rewraps every refusal.
	const failed = "Failed to link userdata to Template, due to: "
	policy := strings.ToUpper(valueOr(p.Policy, "ALLOWOVERRIDE"))
	switch {
	case !slices.Contains([]string{"ALLOWOVERRIDE", "APPEND", "DENYOVERRIDE"}, policy):
		return reply{}, internal(failed+"No enum constant com.cloud.user.UserData.UserDataOverridePolicy.%s", policy)
	case p.Template == nil:
		return reply{}, internal(failed + "At least one of Template ID or ISO ID needs to be passed")
	}
	if err := c.checkMayChange(p.Template); err != nil {
		return reply{}, internal(failed+"%v", err)
	}
	if p.UserData == nil {
		policy = ""
	}
	p.Template.userData, p.Template.userDataPolicy = p.UserData, policy
	return p.Template.updateReply(), nil
}

func deleteTemplate(c *call, p struct {
	Template *template `param:"id,required"`
	Forced   bool
}) (reply, error) {
	t := p.Template
	if err := c.checkMayChange(t); err != nil {
		return reply{}, err
	}
	if users := where(c, func(vm *instance) bool { return vm.template == t }); len(users) > 0 && !p.Forced {
		return reply{},
			invalid(`Unable to delete template [Template {"format":%q,"id":%d,"name":%q,"uuid":%q}] `+
				`because there are [%d] VM instances using it.`,
				t.format, t.Num, t.name, t.ID, len(users))
	}
	t.Removed = true
	return success, nil
}
