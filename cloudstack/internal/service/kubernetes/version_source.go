package kubernetes

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// VersionSource is the data source cloudstack_kubernetes_version.
func VersionSource() *schema.Resource {
	attributes := datasource.Redescribe(versionSchema(), map[string]string{
		"name":    "Name of the version, such as `v1.33.1`.",
		"arch":    "CPU architecture of the binaries, such as `x86_64`.",
		"min_cpu": "Number of CPUs that a node needs.", "min_memory": "Memory that a node needs, in MiB.",
		"url": "URL of the ISO. Only root admins see it, and older releases of CloudStack do not report it.",
	})
	delete(attributes, "zone")
	delete(attributes, "checksum")
	return datasource.Source[version]{
		Kind:       versions,
		Attributes: attributes,
		Flatten:    flattenVersion,
		Keys:       map[string]string{"name": "keyword", "semantic_version": "", "state": "", "arch": "arch"},
		Options: tf.Schema{"zone": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Name or ID of a zone. Only the versions that can be used in that zone match.",
		}},
		Scope: datasource.ZoneScope,
	}.Singular("Finds one Kubernetes version. It also finds disabled versions, unless you set `state`. " +
		"`most_recent` takes the version that was added last, which may not be the highest one.")
}
