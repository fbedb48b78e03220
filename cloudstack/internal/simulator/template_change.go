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

func (c *call) checkMayChange(t *template) error {
	return c.checkOwned(t, "Unable to find Template with id %d")
}

func updateTemplate(c *call, p struct {
	Template                                                           *template `param:"id,required"`
	Name, Format, TemplateTag                                          *string
	DisplayText                                                        *string `param:",max=4096"`
	Arch                                                               *string `param:",added=4.20"`
	OSType                                                             *osType `param:"ostypeid"`
	PasswordEnabled, SSHKeyEnabled, IsDynamicallyScalable, RequiresHVM *bool
	Bootable                                                           *bool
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
	assign(&t.bootable, p.Bootable)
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
	if len(p.Accounts) > 0 && len(p.Projects) > 0 {
		return reply{}, invalid("Accounts and projectIds can't be specified together")
	}
	for _, to := range p.Projects {
		if to.Removed || !c.canAccess(to.account) {
			return reply{}, invalid("Account %s can't access project id=%s", c.caller, to.ID)
		}
		p.Accounts = append(p.Accounts, to.account.name)
	}
	assign(&t.public, p.IsPublic)
	assign(&t.featured, p.IsFeatured)
	assign(&t.extractable, p.IsExtractable)
	switch op := strings.ToLower(p.Op); op {
	case "add", "remove":
		return success, c.share(t, op == "add", p.Accounts)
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
	Zone     *zone     `param:"zoneid"`
	Forced   bool
}) (reply, error) {
	t := p.Template
	if err := c.checkMayChange(t); err != nil {
		return reply{}, err
	}
	users := where(c, func(vm *instance) bool { return vm.template == t && is(p.Zone, vm.zone) })
	if len(users) > 0 && !p.Forced {
		return reply{},
			invalid(`Unable to delete template [Template {"format":%q,"id":%d,"name":%q,"uuid":%q}] `+
				`because there are [%d] VM instances using it.`,
				t.format, t.Num, t.name, t.ID, len(users))
	}
	t.removeFrom(p.Zone)
	return success, nil
}
