package kubernetes

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func templateSchema() tf.Schema {
	return tf.Merge(nodeRefsSchema("node_template", "the template in `node_templates`"), tf.Schema{
		"node_templates": {
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true, ForceNew: true,
			ValidateDiagFunc: validateByNodeType, DiffSuppressFunc: sameTemplates,
			Description: "Name or ID of the template for the `worker`, `control` or `etcd` nodes. Node types that " +
				"you leave out boot the system VM template. Use this to give GPU workers an image that has the " +
				"drivers.",
		},
	})
}

func sameTemplates(_, _, _ string, d *schema.ResourceData) bool {
	config, stored := tf.ConfigOf(d), expandNodeRefs(tf.Old(d), "node_template")
	return d.Id() != "" && len(stored) > 0 && stored.are(byNodeType(config.StringMap("node_templates")))
}

// expandTemplates resolves node_templates. The server never reports them, so both forms are kept from here on.
func expandTemplates(ctx context.Context, d tf.Getter, c *api.Client, scope api.Params) (nodeRefs, error) {
	templates := api.ListerOf[lookup.Row](kinds.Template.With(scope))
	refs := nodeRefs{}
	for nodeType, written := range byNodeType(tf.StringMap(d, "node_templates")) {
		id, err := lookup.ID(ctx, c, kinds.Template, written, scope)
		if err != nil {
			return nil, fmt.Errorf("node_templates.%s: %w", nodeType, err)
		}
		template, err := templates.Get(ctx, c, id)
		if err != nil {
			return nil, fmt.Errorf("node_templates.%s: %w", nodeType, err)
		}
		refs[nodeType] = lookup.Ref{ID: template.ID, Name: template.Name}
	}
	return refs, nil
}

type rootDisk struct {
	Bytes        int64  `json:"size"`
	TemplateID   string `json:"templateid"`
	TemplateName string `json:"templatename"`
}

var rootDisks = api.ListerOf[rootDisk](kinds.Volume.With(api.Params{"type": "ROOT", "listall": "true"}))

// importCluster also learns the templates and the disk size, from the root disk of one node of each type.
func importCluster(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.KubernetesCluster)(ctx, d, m); err != nil {
		return err
	}
	k, err := getCluster(ctx, d, m.Client)
	if err != nil {
		return err
	}
	if k.Type == "ExternalManaged" {
		return fmt.Errorf("cannot import the Kubernetes cluster %q: it is managed outside CloudStack, which only "+
			"keeps a record of it", k.Name)
	}
	samples := map[string]string{}
	for _, n := range k.Nodes {
		if !n.External {
			samples[n.nodeType()] = n.ID
		}
	}
	values, templates := tf.Values{}, nodeRefs{}
	for nodeType, id := range samples {
		disks, err := rootDisks.List(ctx, m.Client, tf.InProject(k.ProjectID).With(api.Params{"virtualmachineid": id}))
		if err != nil {
			return err
		}
		for _, disk := range disks {
			templates[nodeType] = lookup.Ref{ID: disk.TemplateID, Name: disk.TemplateName}
			if nodeType == control {
				values["noderootdisksize"] = max(int(disk.Bytes>>30), minRootDisk)
			}
		}
	}
	maps.DeleteFunc(templates, func(_ string, template lookup.Ref) bool {
		return template.ID == "" || template.ID == k.TemplateID
	})
	refs := flattenNodeRefs("node_template", templates)
	return tf.Set(d, tf.Merge(values, refs, tf.Values{"node_templates": refs["node_template_names"]}))
}
