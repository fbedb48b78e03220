package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var roleTypes = []string{"User", "DomainAdmin", "ResourceAdmin", "Admin"}

// roleRow tells a private role from one of CloudStack 4.18, where all are public and ispublic is left out.
type roleRow struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	IsDefault   bool   `json:"isdefault"`
	IsPublic    *bool  `json:"ispublic"`
}

var roleRows = api.ListerOf[roleRow](kinds.Role)

var customRoles = []tf.RowTest{tf.Unless("isdefault", "true"), tf.Unless("name", "Project Kubernetes Service Role")}

func (r *roleRow) isPublic() bool { return r.IsPublic == nil || *r.IsPublic }

// Role is the cloudstack_role resource.
func Role() *schema.Resource {
	return tf.Resource{
		Description: "A role, which decides the API commands that its accounts may call. Give it rules with " +
			"`cloudstack_role_permission`. Only a root admin can manage roles.\n\n" +
			"A role that accounts use can neither be deleted nor change its type. The error names those accounts.",
		Kind: kinds.Role, Needs: []tf.Need{roleNeed},
		List: tf.Listing{
			Keep: customRoles, Note: "The roles that come with CloudStack are left out.", NotBy: []string{"role_id"},
		},
		Schema: tf.Schema{
			"name": tf.RequiredText("Name of the role. It must be unique among the roles of its type."),
			"type": {
				Type: schema.TypeString, Optional: true, Computed: true,
				ValidateDiagFunc: tf.OneOf(roleTypes...), DiffSuppressFunc: tf.IgnoreCase,
				Description: "`User`, `DomainAdmin`, `ResourceAdmin` or `Admin`. A new role needs this or `role_id`. " +
					"A role that is made from a type starts without rules, and so may call only a few commands.",
			},
			"role_id": {
				Type: schema.TypeString, Optional: true, ForceNew: true, ValidateDiagFunc: validRoleID,
				DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
					return d.Id() != "" && !tf.ConfigOf(d).Given("role_id")
				},
				Description: "ID of a role whose type and rules are copied once, when this role is created. " +
					roleNumbers + " Removing the argument changes nothing.",
			},
			"description": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				Description: "Description of the role. It can be changed, but not removed.",
			},
			"is_public": {
				Type: schema.TypeBool, Optional: true, Default: true,
				Description: "Whether domain admins can see the role. `false` needs CloudStack 4.19 or later.",
			},
		},
		Create: createRole, Read: readRole, Update: updateRole, Delete: deleteRole,
		Import: importRole, Plan: planRoleResource,
	}.Build()
}

func planRoleResource(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() == "" && !config.Given("type") && !config.Given("role_id") {
		return errors.New("a new role needs type, or role_id to copy another role. Set one of them")
	}
	if !m.Client.Configured() {
		return nil
	}
	if config.Has("is_public") && !config.Given("is_public") {
		if supported, err := m.Client.AtLeast(ctx, "4.19"); !supported {
			return cmp.Or(err, errors.New("is_public = false needs CloudStack 4.19 or later. Remove the argument"))
		}
	}
	switch {
	case d.Id() == "" && config.String("role_id") != "":
		// A role that cannot be found is left to the check of the references.
		if original, err := findRole(ctx, m.Client, config.String("role_id")); err == nil {
			return checkCopiedType(config.String("type"), original)
		}
	case d.Id() != "" && tf.Changing(d, "role_id"):
		// Its rules would be deleted first, and the role would then stay without them.
		return refuseIfUsed(ctx, d, m.Client, "role_id: the role %q cannot be replaced")
	case d.Id() != "" && tf.Changing(d, "type"):
		if refusal := refuseIfUsed(ctx, d, m.Client, "the role %q cannot change its type"); refusal != nil {
			tf.Warn(ctx, "A role that is in use changes its type", "The apply fails unless this is resolved by "+
				"then: %s.", refusal)
		}
	}
	return nil
}

func checkCopiedType(written string, original *roleRow) error {
	if written == "" || strings.EqualFold(written, original.Type) {
		return nil
	}
	return fmt.Errorf("type is %s, but a copy of the role %q has the type %s. Remove type, or remove role_id",
		written, original.Name, original.Type)
}

// accountsWithRole returns the accounts of a role, worded for a message.
func accountsWithRole(ctx context.Context, c *api.Client, roleID string) (names []string, err error) {
	rows, err := accounts.List(ctx, c, nil)
	for _, account := range rows {
		if account.Roleid == roleID {
			names = append(names, fmt.Sprintf("%q in the domain %q", account.Name, account.Domain))
		}
	}
	return names, err
}

// refuseIfUsed returns an error that names the role's accounts, if it has any. problem is formatted with its name.
func refuseIfUsed(ctx context.Context, d tf.Getter, c *api.Client, problem string) error {
	names, err := accountsWithRole(ctx, c, tf.Get[string](tf.Old(d), "id"))
	if len(names) == 0 {
		return err
	}
	return fmt.Errorf("%s, because these accounts use it: %s. Give them another role first",
		fmt.Sprintf(problem, tf.Get[string](tf.Old(d), "name")), tf.Enumerate(names))
}

func createRole(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, roleType := tf.Get[string](d, "name"), tf.Chosen(d, "type", roleTypes...)
	p := api.SDK.Role.NewCreateRoleParams(name)
	p.SetIspublic(tf.Get[bool](d, "is_public"))
	tf.SetGiven(p.SetDescription, tf.Get[string](d, "description"))
	if written := tf.Get[string](d, "role_id"); written == "" {
		p.SetType(roleType)
	} else {
		original, err := findRole(ctx, m.Client, written)
		if err != nil {
			return fmt.Errorf("role_id: %w", err)
		}
		if err := checkCopiedType(roleType, original); err != nil {
			return err
		}
		p.SetRoleid(original.ID)
		roleType = original.Type
	}
	_, err := tf.Create(ctx, d, m, api.Creation[roleRow]{
		Kind: roleRows, Request: api.Build(api.SDK.Role.CreateRole, p),
		Matches: func(r *roleRow) bool { return strings.EqualFold(r.Name, name) && r.Type == roleType },
	})
	return err
}

func readRole(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	r, err := roleRows.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"role_id": ""})
	return tf.Set(d, tf.Values{"name": r.Name, "type": r.Type, "description": r.Description, "is_public": r.isPublic()})
}

// importRole serves the role and its rules alike.
func importRole(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.Role)(ctx, d, m); err != nil {
		return err
	}
	r, err := roleRows.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	return refuseBuiltIn(r)
}

func refuseBuiltIn(r *roleRow) error {
	if !r.IsDefault {
		return nil
	}
	return fmt.Errorf("the role %q comes with CloudStack and cannot be changed. Make a copy of it, with a "+
		"cloudstack_role whose role_id is %q", r.Name, r.ID)
}

func updateRole(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.Role.NewUpdateRoleParams(d.Id())
	p.SetName(tf.Get[string](d, "name"))
	p.SetDescription(tf.Get[string](d, "description"))
	p.SetIspublic(tf.Get[bool](d, "is_public"))
	if d.HasChange("type") { // The server refuses even the same type for a role in use.
		p.SetType(tf.Chosen(d, "type", roleTypes...))
	}
	err := m.Client.Exec(ctx, api.Build(api.SDK.Role.UpdateRole, p).Repeatable())
	if api.Refused(err, 0, "role in use") {
		return cmp.Or(refuseIfUsed(ctx, d, m.Client, "the role %q cannot change its type"), err)
	}
	return err
}

func deleteRole(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	err := m.Client.Exec(ctx, api.Build(api.SDK.Role.DeleteRole, api.SDK.Role.NewDeleteRoleParams(d.Id())))
	if api.Refused(err, 0, "role in use") {
		return restoreRules(ctx, m, d.Id(), cmp.Or(refuseIfUsed(ctx, d, m.Client, "the role %q was not deleted"), err))
	}
	return err
}
