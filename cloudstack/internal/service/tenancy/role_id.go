package tenancy

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const roleNumbers = "The built-in roles can also be written by number: `1` is Root Admin, `2` Resource Admin, " +
	"`3` Domain Admin and `4` User."

// numberedRoles are the roles whose row numbers are the same on every server.
var numberedRoles = map[string]builtInRole{
	"1": builtInRoles[rootAdmin], "2": builtInRoles[resourceAdmin], "3": builtInRoles[domainAdmin],
	"4": builtInRoles[plainUser],
}

func validRoleID(value any, path cty.Path) diag.Diagnostics {
	if text, _ := value.(string); numberedRoles[text].name != "" {
		return nil
	}
	return tf.UUID(`Only the built-in roles 1 to 4 can be written by number. Look up any other with `+
		`data "cloudstack_role" "this" { name = "NAME" }, and write data.cloudstack_role.this.id`)(value, path)
}

// roleNeed checks a role_id that [validRoleID] accepts.
var roleNeed = tf.Need{
	Path: "role_id", Kind: kinds.Role,
	Check: func(ctx context.Context, m *tf.Meta, _ tf.Config, written string, _ api.Params) error {
		// A role may use an ID that it may not list.
		if _, err := findRole(ctx, m.Client, written); !api.Refused(err, api.CodeForbidden) {
			return err
		}
		return nil
	},
}

// findRole returns the role with this ID or number.
func findRole(ctx context.Context, c *api.Client, written string) (*roleRow, error) {
	if builtIn, numbered := numberedRoles[written]; numbered {
		return builtIn.find(ctx, c)
	}
	return roleRows.Get(ctx, c, written)
}

func (b builtInRole) find(ctx context.Context, c *api.Client) (*roleRow, error) {
	rows, err := roleRows.ListOnce(ctx, c, api.Params{"name": b.name})
	for _, row := range rows {
		if row.Name == b.name && row.Type == b.roleType {
			return row, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%w role named %q that the caller may see. Set role_id to another role",
		lookup.ErrMissing, b.name)
}

// flattenRoleID keeps a number in role_id for as long as it stands for the role. An import accepts that number too.
func flattenRoleID(ctx context.Context, d tf.Getter, id string, role builtInRole) tf.Values {
	for number, builtIn := range numberedRoles {
		if builtIn.name != role.name || !strings.EqualFold(builtIn.roleType, role.roleType) {
			continue
		}
		if tf.Adopt(ctx, map[string]string{"role_id": number}); tf.Get[string](d, "role_id") == number {
			id = number
		}
	}
	return tf.Values{"role_id": id}
}
