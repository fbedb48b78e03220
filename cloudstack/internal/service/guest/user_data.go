package guest

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var userData = api.ListerOf[cloudstack.UserData](kinds.UserData)

// UserData is the cloudstack_user_data resource.
func UserData() *schema.Resource {
	return tf.Resource{
		Description: "User data that is registered once, for instances and templates to refer to. CloudStack cannot change it, " +
			"refuses to delete it while it is in use, and wants both name and content unique in the account. So to replace user data " +
			"that is in use, change its name too and set `create_before_destroy`. Needs CloudStack 4.18.",
		Schema: tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description: "Name, unique in the account or project.",
			},
			"userdata": {
				Type: schema.TypeString, Required: true, ForceNew: true, ValidateDiagFunc: tf.NonZero(tf.ValidateUserData),
				DiffSuppressFunc: func(_, old, planned string, _ *schema.ResourceData) bool {
					return old != "" && tf.EncodeUserData(old) == tf.EncodeUserData(planned)
				},
				Description: "The content, as plain text or in Base64. By default CloudStack takes 32 KiB, counted in Base64.",
			},
			"params": {
				Type: schema.TypeSet, Optional: true, ForceNew: true,
				Elem:        &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(paramProblem))},
				Description: "Names of the variables in the content, which an instance fills in with `userdata_details`.",
			},
			"account": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.Text(tf.MaxText),
				DiffSuppressFunc: tf.IgnoreCase, Description: "Name of the account that owns it, with `domain_id`. Defaults to the caller's.",
			},
			"domain_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true,
				ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"), Description: "ID of the domain of `account`.",
				DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
					return d.Id() != "" && !tf.ConfigOf(d).Given("account")
				},
			},
			"project_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_project"),
				Description: "ID of the project that owns it. Without `account`, it defaults to the provider's `project`.",
			},
		},
		Create:   createUserData,
		Read:     readUserData,
		Delete:   deleteUserData,
		Import:   tf.Import(userData.Kind),
		Plan:     planUserData,
		Validate: validateUserData,
		Timeout:  timeout,
	}.Build()
}

func paramProblem(name string) string {
	if strings.Contains(name, ",") || name != strings.TrimSpace(name) {
		return fmt.Sprintf("holds %q, with a comma or an outer space. Give each name as an item of its own", name)
	}
	return tf.TextProblem(name, tf.MaxText)
}

func validateUserData(config tf.Config) diag.Diagnostics {
	if !config.Given("domain_id") || config.Given("account") || config.Given("project_id") {
		return nil
	}
	return diag.Diagnostics{tf.Warning("domain_id", "domain_id has no effect", "It only says in which domain to find account. Set account too.")}
}

func planUserData(_ context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	switch problem := tf.TextProblem(strings.Join(config.Strings("params"), ","), tf.MaxText); {
	case problem != "":
		return errors.New("params, joined by commas, " + problem)
	case config.String("account") == "":
	case config.String("project_id") != "":
		return errors.New("account and project_id both name an owner. Remove one")
	case !config.Given("domain_id"):
		return errors.New("account is found only within a domain. Set domain_id")
	}
	return nil
}

// expandUserDataOwner returns the parameters that name the owner.
func expandUserDataOwner(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
	if account := tf.Get[string](d, "account"); account != "" {
		return api.Params{"account": account, "domainid": tf.Get[string](d, "domain_id")}, nil
	}
	if projectID := tf.Get[string](d, "project_id"); projectID != "" {
		return tf.InProject(projectID), nil
	}
	projectID, err := m.ProjectID(ctx, d)
	return tf.InProject(projectID), err
}

func createUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := expandUserDataOwner(ctx, d, m)
	if err != nil {
		return err
	}
	name, content := tf.Get[string](d, "name"), tf.EncodeUserData(tf.Get[string](d, "userdata"))
	p := api.SDK.User.NewRegisterUserDataParams(name, content)
	if params := tf.Strings(d, "params"); len(params) > 0 {
		p.SetParams(strings.Join(params, ","))
	}
	u, err := api.Creation[cloudstack.UserData]{
		Kind: userData, Request: api.Build(api.SDK.User.RegisterUserData, p).With(owner), Name: name,
		Filters: owner.With(api.Params{"name": name}),
		Matches: func(u *cloudstack.UserData) bool { return u.Name == name && u.Userdata == content },
		ID:      func(u *cloudstack.UserData) string { return u.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(u.Id)
	return nil
}

func readUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	u, err := userData.GetIn(ctx, m.Client, d.Id(), tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	values := tf.Values{"name": u.Name, "params": tf.SplitList(u.Params), "account": u.Account, "domain_id": u.Domainid, "project_id": u.Projectid}
	if u.Userdata != tf.EncodeUserData(tf.Get[string](d, "userdata")) {
		values["userdata"] = u.Userdata
	}
	return tf.Set(d, values)
}

func deleteUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	request := api.Build(api.SDK.User.DeleteUserData, api.SDK.User.NewDeleteUserDataParams(d.Id()))
	switch err := m.Client.Exec(ctx, request); {
	case api.Refused(err, api.CodeInvalid, "does not exist for account"):
		return nil
	case api.Refused(err, api.CodeInternal): // Only a root admin is told why.
		return fmt.Errorf("%w. CloudStack keeps user data while a template or an instance, even a destroyed one, refers to it. "+
			"To replace it, change its name too and set create_before_destroy", err)
	default:
		return err
	}
}

// UserDataSource is the cloudstack_user_data data source.
func UserDataSource() *schema.Resource {
	options := tf.ProjectOption()
	options["project"].Computed = true
	return tf.Source[cloudstack.UserData]{
		Kind: userData,
		Attributes: tf.Schema{
			"name":        tf.Computed(schema.TypeString, "Name."),
			"userdata_id": tf.Computed(schema.TypeString, "The same as `id`."),
			"userdata":    tf.Computed(schema.TypeString, "The content as plain text, or in Base64 if it is not text."),
			"params":      tf.Computed(schema.TypeString, "Names of the variables in the content, joined by commas."),
			"account":     tf.Computed(schema.TypeString, "Name of the account that owns it."),
			"account_id":  tf.Computed(schema.TypeString, "ID of that account, where the server reports it."),
			"domain":      tf.Computed(schema.TypeString, "Name of the owner's domain."),
			"domain_id":   tf.Computed(schema.TypeString, "ID of the owner's domain."),
			"project_id":  tf.Computed(schema.TypeString, "ID of the project that owns it."),
		},
		Flatten: func(u *cloudstack.UserData) tf.Values {
			return tf.Values{
				"id": u.Id, "name": u.Name, "userdata_id": u.Id, "userdata": readable(u.Userdata), "params": u.Params,
				"account": u.Account, "account_id": u.Accountid, "domain": u.Domain, "domain_id": u.Domainid, "project_id": u.Projectid,
			}
		},
		Keys:    map[string]string{"name": "name"},
		Options: options,
		Scope:   tf.ProjectScope,
		Complete: func(_ context.Context, d *schema.ResourceData, _ *tf.Meta, u *cloudstack.UserData) (tf.Values, error) {
			return tf.Values{"project": tf.FlattenReference(d, "project", lookup.Ref{ID: u.Projectid, Name: u.Project})["project"]}, nil
		},
	}.Singular("Finds registered user data. Needs CloudStack 4.18.")
}

// readable decodes user data, unless it is binary, such as gzip, which a Terraform string cannot hold.
func readable(encoded string) string {
	if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil && utf8.Valid(decoded) {
		return string(decoded)
	}
	return encoded
}
