package image

import (
	"cmp"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var (
	imageFormats = []string{
		"QCOW2", "RAW", "VHD", "VHDX", "OVA", "VMDK", "VDI", "TAR", "ZIP", "DIR", "BAREMETAL", "EXTERNAL",
	}
	userDataPolicies = []string{"ALLOWOVERRIDE", "APPEND", "DENYOVERRIDE"}
)

func templateSchema() tf.Schema {
	osType := tf.Reference("os_type", schema.Schema{
		Required: true,
		Description: "Description or ID of the OS type, such as `Ubuntu 22.04 LTS`. CloudStack also applies a change " +
			"to the template's instances.",
	})
	origins := tf.Merge(
		fromSnapshot.Schema("ID of a snapshot to make the template from, in place of `url`. The snapshot's instance "+
			"may be running. The template is in the snapshot's zone and project unless you set others."),
		fromVolume.Schema("ID of a volume to make the template from, in place of `url`. The volume's instance must "+
			"be stopped. The template is in the volume's zone and project unless you set others."))
	return tf.Merge(imageSchema(templates), osType, origins, tf.Schema{
		"name": tf.RequiredText("Name of the template."),
		"url": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.URL(maxURL),
			DiffSuppressFunc: unreportedURL,
			Description: "URL from which CloudStack downloads the image. The file name must end with the format, as " +
				"in `.qcow2` or `.qcow2.gz`. A new template needs one of `url`, `snapshot_id` and `volume_id`.",
		},
		"format": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.OneOf(imageFormats...),
			DiffSuppressFunc: tf.IgnoreCase,
			Description: "Format of the image at `url`, such as `QCOW2`, `RAW`, `VHD` or `OVA`. A download needs it. " +
				"A change only corrects CloudStack's record, and does not convert the image.",
		},
		"hypervisor": {
			Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
			ValidateDiagFunc: tf.Text(tf.MaxText), DiffSuppressFunc: tf.IgnoreCase,
			Description: "Hypervisor that runs the image at `url`, such as `KVM`, `VMware` or `XenServer`. A " +
				"download needs it.",
		},
		"for_cks": optionalFlag("Whether it is meant for the nodes of Kubernetes clusters."),
		"is_ready_timeout": {
			Type: schema.TypeInt, Optional: true, Default: 300, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Number of seconds to wait for the download. With 0, the provider does not wait. A " +
				"download that fails ends the wait at once. If you leave this out, the state shows the default, but " +
				"the provider waits until the timeout of the create.",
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
						"replaces the template's. With `APPEND`, it is added after the template's. With " +
						"`DENYOVERRIDE`, CloudStack refuses the instance.",
				},
				"userdata_name":   tf.ComputedText("Name of the user data."),
				"userdata_params": tf.ComputedText("Names of its variables, joined by commas."),
			}},
		},
	})
}

// expandRegistration registers the template in these zones, or in all if there are none.
func expandRegistration(d *schema.ResourceData, zoneIDs []string) api.Request {
	name := tf.Get[string](d, "name")
	p := api.SDK.Template.NewRegisterTemplateParams(cmp.Or(tf.Get[string](d, "display_text"), name),
		strings.ToUpper(tf.Get[string](d, "format")), tf.Get[string](d, "hypervisor"), name, tf.Get[string](d, "url"))
	if len(zoneIDs) > 1 {
		p.SetZoneids(zoneIDs)
	} else {
		p.SetZoneid(append(zoneIDs, allZonesID)[0])
	}
	p.SetForcks(tf.Get[bool](d, "for_cks"))
	return api.Build(api.SDK.Template.RegisterTemplate, p).With(expandOptions(d))
}

func flattenTemplate(d *schema.ResourceData, t *image) tf.Values {
	values := tf.Values{
		"format": tf.AsWritten(d, "format", t.Format), "hypervisor": tf.AsWritten(d, "hypervisor", t.Hypervisor),
		"for_cks": t.Forcks, "userdata_link": []tf.Values{},
	}
	if t.Userdataid != "" {
		values["userdata_link"] = []tf.Values{{
			"userdata_id":     t.Userdataid,
			"userdata_policy": tf.AsWritten(d, "userdata_link.0.userdata_policy", t.Userdatapolicy),
			"userdata_name":   t.Userdataname, "userdata_params": t.Userdataparams,
		}}
	}
	return values
}
