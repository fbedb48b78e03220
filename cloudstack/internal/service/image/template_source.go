package image

import (
	"slices"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var templateFilters = []string{
	"featured", "community", "self", "selfexecutable", "shared", "sharedexecutable", "executable", "all",
}

// TemplateSource is the cloudstack_template data source.
func TemplateSource() *schema.Resource {
	return datasource.Source[cloudstack.Template]{
		Kind: templates.Lister, Attributes: templateAttributes(), Flatten: flattenTemplateAttributes,
		Keys:    map[string]string{"name": "name", "hypervisor": "", "arch": "", "is_ready": ""},
		Options: templateOptions(), Scope: datasource.ZoneScope, Lists: templateLists, KeepFrom: isUsable,
		Keep: func(d *schema.ResourceData, t *cloudstack.Template) bool {
			return datasource.HasWantedTags(d, tf.TagMap(t.Tags))
		},
		IfMissing: "Community templates are searched only if template_filter asks for them, or if you give the id",
	}.Singular("Finds one template. To follow a series of images, combine a `filter` on the name with `most_recent`.")
}

func templateAttributes() tf.Schema {
	flag := func(description string) *schema.Schema { return tf.Computed(schema.TypeBool, description) }
	return tf.Schema{
		"template_id":             tf.ComputedText("ID of the template. It is the same as `id`."),
		"name":                    tf.ComputedText("Name of the template."),
		"display_text":            tf.ComputedText("Description of the template."),
		"account":                 tf.ComputedText("Name of the account that owns the template."),
		"created":                 tf.ComputedText("When the template was registered."),
		"format":                  tf.ComputedText("Format of the image, such as `QCOW2`."),
		"hypervisor":              tf.ComputedText("Hypervisor that runs the image, such as `KVM`."),
		"arch":                    tf.ComputedText("CPU architecture of the image, such as `x86_64`."),
		"os_type":                 tf.ComputedText("Description of the OS type."),
		"size":                    tf.ComputedText("Size of the root disk that the template gives, in bytes."),
		"is_ready":                flag("Whether the download has finished."),
		"is_dynamically_scalable": flag("Whether its instances can be given more CPUs and memory while they run."),
		"password_enabled":        flag("Whether its instances take a password from CloudStack."),
		"for_cks":                 flag("Whether it is meant for the nodes of Kubernetes clusters."),
		"tags":                    {Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}},
	}
}

func flattenTemplateAttributes(t *cloudstack.Template) tf.Values {
	return tf.Values{
		"id": t.Id, "template_id": t.Id, "name": t.Name, "display_text": t.Displaytext, "account": t.Account,
		"created": t.Created, "format": t.Format, "hypervisor": t.Hypervisor, "arch": t.Arch, "os_type": t.Ostypename,
		"size": strconv.FormatInt(t.Size, 10), "is_ready": t.Isready,
		"is_dynamically_scalable": t.Isdynamicallyscalable,
		"password_enabled":        t.Passwordenabled, "for_cks": t.Forcks, "tags": tf.TagMap(t.Tags),
	}
}

func templateOptions() tf.Schema {
	return tf.Schema{
		"template_filter": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.OneOf(templateFilters...),
			Description: "Which templates to search. By default, these are the featured templates and those that you " +
				"or your project own or were given. The choices are `featured`, `community`, `self`, " +
				"`selfexecutable`, `shared`, `sharedexecutable`, `executable` and, for admins, `all`. With " +
				"`community`, `executable` or `all`, the search also finds templates that other tenants have made " +
				"public under any name they like.",
		},
		"zone": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name or ID of a zone that must have the template.",
		},
		"tags": datasource.TagsOption(
			"Tags of the template. If you set this, the template must have all of these tags."),
	}
}

// templateLists returns the lists to search. By default, these are the lists in which a resource searches a name.
func templateLists(d *schema.ResourceData) []api.Params {
	if filter := tf.Get[string](d, "template_filter"); filter != "" {
		return []api.Params{{"templatefilter": tf.Canonical(filter, templateFilters...)}}
	}
	// The server ignores the filter beside an ID.
	if tf.ConfigOf(d).Given("id") {
		return nil
	}
	return slices.Concat(kinds.Template.Names.Lists, kinds.Template.Names.Elsewhere)
}

// isUsable drops the private images from the list of the caller's own, which a search for a project also reads.
func isUsable(list api.Params, t *image) bool {
	_, leavesProject := list["projectid"]
	return !leavesProject || t.Ispublic
}
