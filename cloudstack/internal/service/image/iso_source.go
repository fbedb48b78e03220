package image

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ISOSource is the cloudstack_iso data source.
func ISOSource() *schema.Resource {
	tags := tf.Schema{"tags": datasource.TagsOption(
		"Tags of the ISO. If you set this, the ISO must have all of these tags.")}
	return datasource.Source[image]{
		Kind: isos.Lister,
		Attributes: tf.Merge(tags, tf.Schema{
			"name":         tf.ComputedText("Name of the ISO."),
			"display_text": tf.ComputedText("Description of the ISO."),
			"account":      tf.ComputedText("Name of the account that owns the ISO."),
			"created":      tf.ComputedText("When the ISO was registered."),
			"arch":         tf.ComputedText("CPU architecture of the image, such as `x86_64`."),
			"os_type":      tf.ComputedText("Description of the OS type."),
			"bootable":     tf.Computed(schema.TypeBool, "Whether an instance can start from the ISO."),
			"is_ready":     tf.Computed(schema.TypeBool, "Whether the download has finished."),
		}),
		Flatten: func(iso *image) tf.Values {
			return tf.Values{
				"id": iso.Id, "name": iso.Name, "display_text": iso.Displaytext, "account": iso.Account,
				"created": iso.Created, "arch": iso.Arch, "os_type": iso.Ostypename, "bootable": iso.Bootable,
				"is_ready": iso.Isready, "tags": tf.TagMap(iso.Tags),
			}
		},
		Keys: map[string]string{"name": "name", "arch": "", "bootable": "", "is_ready": ""},
		Options: tf.Merge(tags, tf.Schema{
			"iso_filter": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.OneOf(templateFilters...),
				Description: "Which ISOs to search. By default, these are the featured ISOs and those that you or " +
					"your project own or were given. The choices are those of `template_filter` in the " +
					"`cloudstack_template` data source.",
			},
			"zone": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Name or ID of a zone that must have the ISO.",
			},
		}),
		Scope: datasource.ZoneScope, Lists: isoLists, KeepFrom: isUsable,
		Keep: func(d *schema.ResourceData, iso *image) bool {
			return datasource.HasWantedTags(d, tf.TagMap(iso.Tags))
		},
		IfMissing: "Community ISOs are searched only if iso_filter asks for them, or if you give the id",
	}.Singular("Finds one ISO.")
}

func isoLists(d *schema.ResourceData) []api.Params {
	if filter := tf.Get[string](d, "iso_filter"); filter != "" {
		return []api.Params{{"isofilter": tf.Canonical(filter, templateFilters...)}}
	}
	if tf.ConfigOf(d).Given("id") {
		return nil
	}
	return slices.Concat(kinds.ISO.Names.Lists, kinds.ISO.Names.Elsewhere)
}
