package rulelist

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ParentSchema is the argument with the ID of an object that a resource cannot leave.
func ParentSchema(noun, resource string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the " + noun + ".",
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

// ParallelismSchema is the official provider's limit on concurrent requests.
func ParallelismSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeInt, Optional: true, Default: 2,
		DiffSuppressFunc: tf.AfterCreation,
		Description:      "Has no effect: the rules of one parent are written one at a time.",
	}
}

// ManagedSchema is the argument that puts every rule of the parent under the resource.
func ManagedSchema(what string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeBool, Optional: true, Default: false,
		Description: "Delete every " + what + " that is not in this resource, whoever made it. Defaults to `false`, which leaves those alone.",
	}
}
