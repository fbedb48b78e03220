package tenancy

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const accountTypes = "Type of the account: 0 for a plain user, 1 for a root admin, 2 for a domain admin, 3 for a " +
	"resource admin."

// Account types, as the API numbers them.
const (
	plainUser = iota
	rootAdmin
	domainAdmin
	resourceAdmin
)

type builtInRole struct{ name, roleType string }

// builtInRoles are indexed by account type.
var builtInRoles = []builtInRole{
	{"User", "User"}, {"Root Admin", "Admin"}, {"Domain Admin", "DomainAdmin"}, {"Resource Admin", "ResourceAdmin"},
}

// RoleSource is the cloudstack_role data source.
func RoleSource() *schema.Resource {
	return datasource.Source[cloudstack.Role]{
		Kind: roles,
		Attributes: tf.Schema{
			"name": tf.ComputedText("Name of the role, such as `User` or `Domain Admin`."),
			"type": tf.ComputedText(
				"Type of the role: `User`, `DomainAdmin`, `ResourceAdmin` or `Admin`."),
			"description": tf.ComputedText("Description of the role."),
			"is_public":   tf.Computed(schema.TypeBool, "Whether users other than root admins can see the role."),
			"is_default":  tf.Computed(schema.TypeBool, "Whether the role comes with CloudStack."),
		},
		Flatten: func(row *cloudstack.Role) tf.Values {
			return tf.Values{
				"id": row.Id, "name": row.Name, "type": row.Type, "description": row.Description,
				"is_public": row.Ispublic, "is_default": row.Isdefault,
			}
		},
		Keys:        map[string]string{"name": "name", "type": ""},
		IfForbidden: "A plain user finds their own role in the cloudstack_account data source",
	}.Singular("Finds a role, for the `role_id` of an account. You must be a root admin or a domain admin.")
}

// planRole keeps an account's role_id and account_type in step: on the server, the role decides the type.
func planRole(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if !tf.Changing(d, "role_id", "account_type") {
		return nil
	}
	config := tf.ConfigOf(d)
	roleID := config.String("role_id")
	if roleID != "" && config.Has("account_type") && config.Known("account_type") && m.Client.Configured() {
		role, err := findRole(ctx, m.Client, roleID)
		if err != nil {
			return tf.UnlessDrifted(ctx, d, fmt.Errorf("role_id: %w", err), "role_id")
		}
		actual := slices.IndexFunc(builtInRoles, func(r builtInRole) bool { return r.roleType == role.Type })
		if written := config.Int("account_type"); written != actual {
			return fmt.Errorf("account_type is %d, but the role %q makes the account type %d (%s). Remove "+
				"account_type, or choose another role",
				written, role.Name, actual, role.Type)
		}
	}
	return recompute(d, "role_id", "account_type")
}

// expandRoleID returns the configured role, or else the built-in one for the account's type.
func expandRoleID(ctx context.Context, d *schema.ResourceData, c *api.Client) (string, error) {
	written := tf.ConfigOf(d).String("role_id")
	builtIn, numbered := numberedRoles[written]
	switch {
	case written == "":
		builtIn = builtInRoles[tf.Get[int](d, "account_type")]
	case !numbered:
		return written, nil
	}
	role, err := builtIn.find(ctx, c)
	if err != nil {
		return "", err
	}
	return role.ID, nil
}
