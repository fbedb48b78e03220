package rulelist

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ParentSchema is the argument with the ID of an object that a resource cannot leave.
func ParentSchema(noun, resource string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true, Description: "The ID of the " + noun + ".",
		ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a " + resource)),
	}
}

// StringSet is the schema of an optional set whose items are not empty and have no problem.
func StringSet(problem func(string) string, description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeSet, Optional: true, Description: description,
		Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(problem))},
	}
}

// EmptyText is the DefaultFunc of an optional string in a set of blocks. The SDK stores "" for an omitted string but
// would plan null, and so show every unchanged block as replaced.
func EmptyText() (any, error) { return "", nil }

// ParallelismSchema is the official provider's limit on concurrent requests.
func ParallelismSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeInt, Optional: true, Default: 2,
		DiffSuppressFunc: tf.AfterCreation,
		Description: "This argument has no effect, because rules are written one at a time. " +
			"It is accepted for compatibility with the official provider.",
	}
}

// ManagedSchema is the argument that puts every rule of the parent under the resource.
func ManagedSchema(what string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, Default: false,
		Description: "If true, every " + what + " that is not in this resource shows in the plan and is deleted, " +
			"whoever made it. The rules of an existing Kubernetes cluster stay. If false, other rules are ignored.",
	}
}
