package kubernetes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// Node types.
const (
	control = "control"
	worker  = "worker"
	etcd    = "etcd"
)

// nodeTypes returns the types of node that a cluster has.
func nodeTypes(etcdNodes int) []string {
	if etcdNodes > 0 {
		return []string{control, worker, etcd}
	}
	return []string{control, worker}
}

type node struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Etcd     bool   `json:"isetcdnode"`
	External bool   `json:"isexternalnode"`
}

// nodeType tells control nodes from workers by their names, <cluster>-control-<hex> and <cluster>-node-<hex>.
func (n node) nodeType() string {
	switch {
	case n.Etcd:
		return etcd
	case strings.HasSuffix(strings.TrimRight(n.Name, "0123456789abcdef"), "-control-"):
		return control
	}
	return worker
}

// byNodeType returns a map as written under the server's spelling of the node types.
func byNodeType(written map[string]string) map[string]string {
	typed := make(map[string]string, len(written))
	for key, value := range written {
		typed[strings.ToLower(key)] = value
	}
	return typed
}

func validateByNodeType(value any, path cty.Path) diag.Diagnostics {
	entries, _ := value.(map[string]any)
	return tf.EachEntry(func(key, value string) string {
		lower := strings.ToLower(key)
		_, hasLower := entries[lower]
		switch {
		case !slices.Contains(nodeTypes(1), lower):
			return "is not a node type. Use control, worker or etcd"
		case key != lower && hasLower:
			return fmt.Sprintf("repeats %q. Remove one", lower)
		case strings.TrimSpace(value) == "":
			return "is empty. Give a name or an ID, or leave it out"
		}
		return ""
	})(value, path)
}

// nodeRefs holds an offering or a template for each node type. The state keeps it as <prefix>_ids and <prefix>_names.
type nodeRefs map[string]lookup.Ref

func nodeRefsSchema(prefix, what string) tf.Schema {
	computed := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: description,
		}
	}
	return tf.Schema{
		prefix + "_ids":   computed("For each node type, the ID of " + what + "."),
		prefix + "_names": computed("For each node type, the name of " + what + "."),
	}
}

func expandNodeRefs(d tf.Getter, prefix string) nodeRefs {
	refs, names := nodeRefs{}, tf.StringMap(d, prefix+"_names")
	for nodeType, id := range tf.StringMap(d, prefix+"_ids") {
		refs[nodeType] = lookup.Ref{ID: id, Name: names[nodeType]}
	}
	return refs
}

func flattenNodeRefs(prefix string, refs nodeRefs) tf.Values {
	names := make(map[string]string, len(refs))
	for nodeType, ref := range refs {
		names[nodeType] = ref.Name
	}
	return tf.Values{prefix + "_ids": refs.ids(), prefix + "_names": names}
}

func (refs nodeRefs) ids() map[string]string {
	ids := make(map[string]string, len(refs))
	for nodeType, ref := range refs {
		ids[nodeType] = ref.ID
	}
	return ids
}

// are reports whether the names or IDs stand for these very objects, node type by node type.
func (refs nodeRefs) are(written map[string]string) bool {
	return maps.EqualFunc(refs, written, lookup.Ref.Is)
}
