package image

import (
	"cmp"
	"context"
	"strconv"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var templateFilters = []string{"executable", "featured", "community", "self", "selfexecutable", "shared", "sharedexecutable", "all"}

// TemplateSource is the cloudstack_template data source.
func TemplateSource() *schema.Resource {
	text := &schema.Schema{Type: schema.TypeString}
	return datasource.Source[cloudstack.Template]{
		Kind: templates,
		Attributes: tf.Schema{
			"template_id":             tf.Computed(schema.TypeString, "The same as `id`."),
			"name":                    tf.Computed(schema.TypeString, "Name."),
			"display_text":            tf.Computed(schema.TypeString, "Description."),
			"account":                 tf.Computed(schema.TypeString, "Name of the account that owns it."),
			"created":                 tf.Computed(schema.TypeString, "When it was registered."),
			"format":                  tf.Computed(schema.TypeString, "Format of the image, such as `QCOW2`."),
			"hypervisor":              tf.Computed(schema.TypeString, "Hypervisor that runs it, such as `KVM`."),
			"arch":                    tf.Computed(schema.TypeString, "CPU architecture, such as `x86_64`."),
			"os_type":                 tf.Computed(schema.TypeString, "Description of the OS type."),
			"size":                    tf.Computed(schema.TypeString, "Size of the root disk that it gives, in bytes."),
			"is_ready":                tf.Computed(schema.TypeBool, "Whether the download has finished."),
			"is_dynamically_scalable": tf.Computed(schema.TypeBool, "Whether its guests can gain CPUs and memory while running."),
			"password_enabled":        tf.Computed(schema.TypeBool, "Whether its guests take a password from CloudStack."),
			"for_cks":                 tf.Computed(schema.TypeBool, "Whether it is meant for the nodes of Kubernetes clusters."),
			"tags":                    {Type: schema.TypeMap, Elem: text},
		},
		Flatten: func(t *cloudstack.Template) tf.Values {
			return tf.Values{
				"id": t.Id, "template_id": t.Id, "name": t.Name, "display_text": t.Displaytext, "account": t.Account, "created": t.Created,
				"format": t.Format, "hypervisor": t.Hypervisor, "arch": t.Arch, "os_type": t.Ostypename, "size": strconv.FormatInt(t.Size, 10),
				"is_ready": t.Isready, "is_dynamically_scalable": t.Isdynamicallyscalable, "password_enabled": t.Passwordenabled,
				"for_cks": t.Forcks, "tags": tf.TagMap(t.Tags),
			}
		},
		Keys: map[string]string{"name": "name", "hypervisor": "", "arch": "", "is_ready": ""},
		Options: tf.Schema{
			"template_filter": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.OneOf(templateFilters...),
				Description: "Which templates to search: `executable` (public or own; the default), `featured`, `community`, `self`, " +
					"`selfexecutable`, `shared`, `sharedexecutable` or, for admins, `all`.",
			},
			"zone": {Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText), Description: "Name or ID of a zone that must have it."},
			"tags": {Type: schema.TypeMap, Elem: text, Optional: true, Computed: true, Description: "Tags. As an argument, tags that it must all have."},
		},
		Scope: templateScope,
		Keep: func(d *schema.ResourceData, t *cloudstack.Template) bool {
			return datasource.HasWantedTags(d, tf.TagMap(t.Tags))
		},
	}.Singular("Finds one template. For a family of images, combine a `filter` on the name with `most_recent`.")
}

func templateScope(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
	var err error
	scope := api.Params{"templatefilter": tf.Canonical(cmp.Or(tf.Get[string](d, "template_filter"), templateFilters[0]), templateFilters...)}
	if zone := tf.Get[string](d, "zone"); zone != "" {
		scope["zoneid"], err = lookup.ID(ctx, m.Client, kinds.Zone, zone, nil)
	}
	return scope, err
}
