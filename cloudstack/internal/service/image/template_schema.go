package image

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const (
	maxURL         = 2048
	maxDisplayText = 4096
)

var (
	imageFormats = []string{
		"QCOW2", "RAW", "VHD", "VHDX", "OVA", "VMDK", "VDI", "TAR", "ZIP", "DIR", "BAREMETAL", "EXTERNAL",
	}
	userDataPolicies  = []string{"ALLOWOVERRIDE", "APPEND", "DENYOVERRIDE"}
	checksumAlgorithm = regexp.MustCompile(`^\{[^}]*\}`)
)

func templateSchema() tf.Schema {
	flag := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: description}
	}
	osType := tf.Reference("os_type", schema.Schema{
		Required: true,
		Description: "Description or ID of the OS type, such as `Ubuntu 22.04 LTS`. CloudStack also applies a change " +
			"to the template's instances.",
	})
	return tf.Merge(tf.ProjectSchema(), templateZoneSchema(), osType, tf.Schema{
		"name": tf.RequiredText("Name of the template."),
		"display_text": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(maxDisplayText),
			Description: "Description of the template. By default it is the name.",
		},
		"url": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.URL(maxURL)),
			// Servers that do not report it leave an import without one.
			DiffSuppressFunc: func(_, old, _ string, d *schema.ResourceData) bool { return old == "" && d.Id() != "" },
			Description: "URL from which CloudStack downloads the image. The file name must end with the format, as " +
				"in " +
				"`.qcow2` or `.qcow2.gz`.",
		},
		"checksum": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
				return old != "" && sameChecksum(old, planned)
			},
			Description: "Checksum that the download must have. Write an MD5 sum alone, and any other with its " +
				"algorithm " +
				"in front, as in `{SHA-256}9f86...`.",
		},
		"format": {
			Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.OneOf(imageFormats...)),
			DiffSuppressFunc: tf.IgnoreCase,
			Description: "Format of the image, such as `QCOW2`, `RAW`, `VHD` or `OVA`. A change only corrects " +
				"CloudStack's record, and does not convert the image.",
		},
		"hypervisor": {
			Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
			DiffSuppressFunc: tf.IgnoreCase,
			Description:      "Hypervisor that runs the image, such as `KVM`, `VMware` or `XenServer`.",
		},
		"arch": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			DiffSuppressFunc: tf.IgnoreCase,
			Description:      "CPU architecture of the image: `x86_64` (the default) or `aarch64`.",
		},
		"is_dynamically_scalable": flag("Whether its instances can be given more CPUs and memory while they run."),
		"is_extractable":          flag("Whether the image may be downloaded from CloudStack."),
		"is_featured":             flag("Whether a public template is listed as featured."),
		"is_public":               flag("Whether every account may use it."),
		"password_enabled":        flag("Whether its instances take a password from CloudStack."),
		"for_cks":                 flag("Whether it is meant for the nodes of Kubernetes clusters."),
		"is_ready":                tf.Computed(schema.TypeBool, "Whether the download has finished."),
		"is_ready_timeout": {
			Type: schema.TypeInt, Optional: true, Default: 300, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Number of seconds to wait for the download, within the timeout of the create. With 0, the " +
				"provider does not wait.",
		},
		"userdata_link": {
			Type: schema.TypeList, Optional: true, MaxItems: 1,
			Description: "User data for every instance of the template.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"userdata_id": {
					Type: schema.TypeString, Required: true,
					ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_user_data")),
					Description:      "ID of the registered user data.",
				},
				"userdata_policy": {
					Type: schema.TypeString, Optional: true, Default: userDataPolicies[0],
					ValidateDiagFunc: tf.NonZero(tf.OneOf(userDataPolicies...)), DiffSuppressFunc: tf.IgnoreCase,
					Description: "What happens if an instance has user data of its own. With `ALLOWOVERRIDE`, it " +
						"replaces " +
						"the template's. With `APPEND`, it is added after the template's. With `DENYOVERRIDE`, " +
						"CloudStack refuses the instance.",
				},
				"userdata_name":   tf.Computed(schema.TypeString, "Name of the user data."),
				"userdata_params": tf.Computed(schema.TypeString, "Names of its variables, joined by commas."),
			}},
		},
	})
}

// sameChecksum leaves out the algorithm, as the server's replies do.
func sameChecksum(a, b string) bool {
	return strings.EqualFold(checksumAlgorithm.ReplaceAllString(a, ""), checksumAlgorithm.ReplaceAllString(b, ""))
}

func expandRegistration(d *schema.ResourceData, zoneID, osTypeID string) api.Request {
	name := tf.Get[string](d, "name")
	p := api.SDK.Template.NewRegisterTemplateParams(cmp.Or(tf.Get[string](d, "display_text"), name),
		strings.ToUpper(tf.Get[string](d, "format")), tf.Get[string](d, "hypervisor"), name, tf.Get[string](d, "url"))
	p.SetZoneid(zoneID)
	p.SetOstypeid(osTypeID)
	p.SetIspublic(tf.Get[bool](d, "is_public"))
	p.SetIsfeatured(tf.Get[bool](d, "is_featured"))
	p.SetIsextractable(tf.Get[bool](d, "is_extractable"))
	p.SetPasswordenabled(tf.Get[bool](d, "password_enabled"))
	p.SetIsdynamicallyscalable(tf.Get[bool](d, "is_dynamically_scalable"))
	p.SetForcks(tf.Get[bool](d, "for_cks"))
	tf.SetGiven(p.SetArch, strings.ToLower(tf.Get[string](d, "arch")))
	tf.SetGiven(p.SetChecksum, tf.Get[string](d, "checksum"))
	return api.Build(api.SDK.Template.RegisterTemplate, p)
}

// expandTemplateUpdate returns the changes that updateTemplate makes, apart from the OS type.
func expandTemplateUpdate(d *schema.ResourceData) *cloudstack.UpdateTemplateParams {
	p := api.SDK.Template.NewUpdateTemplateParams(d.Id())
	setArch := func(arch string) { p.SetArch(strings.ToLower(arch)) }
	for key, set := range map[string]func(string){
		"name": p.SetName, "display_text": p.SetDisplaytext, "format": p.SetFormat, "arch": setArch,
	} {
		if d.HasChange(key) {
			set(tf.Get[string](d, key))
		}
	}
	for key, set := range map[string]func(bool){
		"password_enabled": p.SetPasswordenabled, "is_dynamically_scalable": p.SetIsdynamicallyscalable,
		"for_cks": p.SetForcks,
	} {
		if d.HasChange(key) {
			set(tf.Get[bool](d, key))
		}
	}
	return p
}

// flattenTemplate keeps the spelling in d of what the server only respells.
func flattenTemplate(d *schema.ResourceData, t *cloudstack.Template) tf.Values {
	asWritten := func(key, value string) string { return tf.Canonical(value, tf.Get[string](d, key)) }
	values := tf.Values{
		"name": t.Name, "display_text": t.Displaytext, "url": cmp.Or(t.Url, tf.Get[string](d, "url")),
		"format": asWritten("format", t.Format), "hypervisor": asWritten("hypervisor", t.Hypervisor),
		"arch":                    asWritten("arch", t.Arch),
		"is_dynamically_scalable": t.Isdynamicallyscalable, "is_extractable": t.Isextractable,
		"is_featured": t.Isfeatured,
		"is_public":   t.Ispublic, "password_enabled": t.Passwordenabled, "for_cks": t.Forcks, "is_ready": t.Isready,
		"userdata_link": []tf.Values{},
	}
	// It was checked at the download, and some storage later reports a checksum of its own.
	values["checksum"] = cmp.Or(tf.Get[string](d, "checksum"), t.Checksum)
	if t.Userdataid != "" {
		values["userdata_link"] = []tf.Values{{
			"userdata_id":     t.Userdataid,
			"userdata_policy": asWritten("userdata_link.0.userdata_policy", t.Userdatapolicy),
			"userdata_name":   t.Userdataname, "userdata_params": t.Userdataparams,
		}}
	}
	return values
}
