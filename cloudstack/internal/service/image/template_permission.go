package image

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// An audience is those with whom a template is shared.
type audience struct {
	Accounts   []string `json:"account"`
	ProjectIDs []string `json:"projectids"`
}

func (a audience) all() []string { return slices.Concat(a.Accounts, a.ProjectIDs) }

func (a audience) without(others audience) audience {
	isOther := func(name string) bool {
		return slices.ContainsFunc(others.all(), func(other string) bool { return strings.EqualFold(name, other) })
	}
	return audience{
		slices.DeleteFunc(slices.Clone(a.Accounts), isOther), slices.DeleteFunc(slices.Clone(a.ProjectIDs), isOther),
	}
}

// TemplatePermission is the cloudstack_template_permission resource. Its ID is the template's.
func TemplatePermission() *schema.Resource {
	listing := templateListing()
	listing.Note = "Only the templates that are shared with someone are listed."
	listing.KeepState = func(state tf.Config) bool { return state.Given("accounts") || state.Given("project_ids") }
	return tf.Resource{
		Description: "Shares a template with accounts and projects, which can then deploy instances from it. It " +
			"holds all the shares of its template, so write one for each template. The accounts and projects must " +
			"be in the domain of the template's owner. Only an admin can share a project's template. Ending a " +
			"share does not affect the instances that exist.",
		Schema: tf.Schema{
			"template_id": {
				Type: schema.TypeString, Required: true, ForceNew: true, Description: "ID of the template.",
				ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_template")),
			},
			"accounts": {
				Type: schema.TypeSet, Optional: true, Description: "Names of the accounts that may use the template.",
				Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(accountProblem))},
			},
			"project_ids": {
				Type: schema.TypeSet, Optional: true, Description: "IDs of the projects that may use the template.",
				Elem: &schema.Schema{
					Type:             schema.TypeString,
					ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_project")),
				},
			},
		},
		Needs:  []tf.Need{{Path: "template_id", Kind: kinds.Template}, {Path: "project_ids", Kind: kinds.Project}},
		Create: createPermission, Read: readPermission, Update: writePermission, Delete: deletePermission,
		Import: tf.Import(templates.own()), List: listing,
	}.Build()
}

func accountProblem(name string) string {
	switch {
	case api.IsUUID(name):
		return "takes the names of accounts, and not their IDs. Use the account argument of a cloudstack_account"
	case strings.Contains(name, ","):
		return fmt.Sprintf("has %q, and CloudStack reads a comma as the end of a name. Write one name in each item",
			name)
	}
	return tf.TextProblem(name, tf.MaxText)
}

func expandAudience(d tf.Getter) audience {
	return audience{tf.Strings(d, "accounts"), tf.Strings(d, "project_ids")}
}

// audienceOf returns those with whom a template is shared, and its owner.
func audienceOf(ctx context.Context, c *api.Client, id string) (shared, owner audience, err error) {
	t, err := templates.Get(ctx, c, id)
	if err != nil {
		return shared, owner, err
	}
	if owner = (audience{ProjectIDs: []string{t.Projectid}}); t.Projectid == "" {
		owner = audience{Accounts: []string{t.Account}}
	}
	request := api.Build(api.SDK.Template.ListTemplatePermissions,
		api.SDK.Template.NewListTemplatePermissionsParams(id))
	listed, err := api.Share(ctx, c, "shares of template "+id, func() (*audience, error) {
		return api.Query[audience](ctx, c, request, "templatepermission")
	})
	if err != nil {
		return shared, owner, err
	}
	return listed.without(owner), owner, nil
}

func createPermission(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	id := tf.Get[string](d, "template_id")
	unlock, err := m.Client.Lock(ctx, "shares of template "+id)
	if err != nil {
		return err
	}
	defer unlock()
	shared, _, err := audienceOf(ctx, m.Client, id)
	if err != nil {
		return err
	}
	if others := shared.without(expandAudience(d)).all(); len(others) > 0 {
		return fmt.Errorf("the template is shared already with %s, and this resource would end that. Add them here, "+
			"or import the shares, with this resource's name for NAME:\n\n"+
			"  terraform import cloudstack_template_permission.NAME %s", tf.Enumerate(others), id)
	}
	d.SetId(id)
	return writePermission(ctx, d, m)
}

func writePermission(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	wanted := expandAudience(d)
	shared, owner, err := audienceOf(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if err := changeAudience(ctx, m.Client, d.Id(), "remove", shared.without(wanted)); err != nil {
		return err
	}
	if err := changeAudience(ctx, m.Client, d.Id(), "add", wanted.without(shared).without(owner)); err != nil {
		return err
	}
	if shared, _, err = audienceOf(ctx, m.Client, d.Id()); err != nil {
		return err
	}
	if skipped := wanted.without(shared).without(owner).all(); len(skipped) > 0 {
		return fmt.Errorf("the server did not share the template with %s. It passes over the caller's own account. "+
			"Remove it from accounts", tf.Enumerate(skipped))
	}
	return nil
}

// changeAudience sends the accounts and the projects apart, since the server refuses them together.
func changeAudience(ctx context.Context, c *api.Client, id, operation string, a audience) (err error) {
	p := api.SDK.Template.NewUpdateTemplatePermissionsParams(id)
	p.SetOp(operation)
	request := api.Build(api.SDK.Template.UpdateTemplatePermissions, p).Repeatable().Changes(kinds.Template)
	if len(a.Accounts) > 0 {
		err = c.Exec(ctx, request.With(api.Params{"accounts": strings.Join(a.Accounts, ",")}))
	}
	if len(a.ProjectIDs) > 0 && err == nil {
		err = c.Exec(ctx, request.With(api.Params{"projectids": strings.Join(a.ProjectIDs, ",")}))
	}
	switch {
	case api.Refused(err, api.CodeInvalid, "Account not found"):
		return errors.Join(err, errors.New("the accounts and projects must be in the domain of the template's owner"))
	case api.Refused(err, api.CodeInvalid, "neither admin nor owner"):
		return fmt.Errorf("%w. Only an admin can share a project's template", err)
	}
	return err
}

// readPermission keeps the written spelling of a name, and the owner if it is written.
func readPermission(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	shared, owner, err := audienceOf(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	written := expandAudience(d)
	kept, more := written.without(written.without(shared).without(owner)), shared.without(written)
	return tf.Set(d, tf.Values{
		"template_id": d.Id(), "accounts": append(kept.Accounts, more.Accounts...),
		"project_ids": append(kept.ProjectIDs, more.ProjectIDs...),
	})
}

// deletePermission does not use the server's reset, which would also make a public template private.
func deletePermission(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	shared, _, err := audienceOf(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	// A project that has been deleted meanwhile would make the request fail.
	return changeAudience(ctx, m.Client, d.Id(), "remove", shared.without(shared.without(expandAudience(d))))
}
