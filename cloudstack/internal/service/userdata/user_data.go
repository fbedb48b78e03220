// Package userdata manages registered user data, and the CNI configurations that CloudStack stores in the same way.
package userdata

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const timeout = 15 * time.Minute

var userData = api.ListerOf[cloudstack.UserData](kinds.UserData)

// UserData is the cloudstack_user_data resource.
func UserData() *schema.Resource {
	return tf.Resource{
		Description: "User data that is registered once, so that instances and templates can refer to it.\n\n" +
			"CloudStack cannot change user data, and refuses to delete it while it is in use. Both the name and the " +
			"content must be unique in the account or project. To replace user data that is in use, also give it a " +
			"new `name`, and set `create_before_destroy`.",
		Kind:  kinds.UserData,
		Needs: ownerNeeds,
		Schema: tf.Merge(ownerSchema(), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)),
				Description:      "Name of the user data. It must be unique in the account or project.",
			},
			"userdata": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.ValidateUserData),
				DiffSuppressFunc: tf.SameUserData,
				Description: "The content, as plain text or in Base64. By default, CloudStack accepts up to 32 KiB, " +
					"measured after Base64 encoding.",
			},
			"params": {
				Type: schema.TypeSet, Optional: true, ForceNew: true,
				Elem: &schema.Schema{Type: schema.TypeString, ValidateDiagFunc: tf.NonZero(tf.Check(paramProblem))},
				Description: "Names of the variables in the content. An instance gives their values in " +
					"`userdata_details`.",
			},
		}),
		Create: createUserData, Read: readUserData, Delete: deleteUserData, Import: importUserData,
		Plan: planUserData, Timeout: timeout,
	}.Build()
}

func paramProblem(name string) string {
	if strings.Contains(name, ",") || name != strings.TrimSpace(name) {
		return fmt.Sprintf("holds %q, with a comma or an outer space. Give each name as an item of its own", name)
	}
	return tf.TextProblem(name, tf.MaxText)
}

func planUserData(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if problem := tf.TextProblem(strings.Join(tf.ConfigOf(d).Strings("params"), ","), tf.MaxText); problem != "" {
		return errors.New("params, joined by commas, " + problem)
	}
	return planOwner(ctx, d, m)
}

func createUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	name, content := tf.Get[string](d, "name"), tf.EncodeUserData(tf.Get[string](d, "userdata"))
	p := api.SDK.User.NewRegisterUserDataParams(name, content)
	if params := tf.Strings(d, "params"); len(params) > 0 {
		p.SetParams(strings.Join(params, ","))
	}
	_, err = tf.Create(api.WithSecrets(ctx, content), d, m, api.Creation[cloudstack.UserData]{
		Kind: userData, Request: api.Build(api.SDK.User.RegisterUserData, p).With(owner.Params()),
		Matches: func(u *cloudstack.UserData) bool { return u.Name == name && u.Userdata == content },
	})
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{"project_id": owner.ProjectID})
}

func readUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	projectID := tf.Get[string](d, "project_id")
	u, err := userData.GetIn(ctx, m.Client, d.Id(), projectID)
	if err != nil {
		return err
	}
	if err := fillProject(ctx, m.Client, u, projectID); err != nil {
		return err
	}
	return tf.Set(d, flattenStored(d, u, "userdata"))
}

// flattenStored gives the state of user data or a CNI configuration. Content that has not changed keeps the form in
// which it was written.
func flattenStored(d *schema.ResourceData, u *cloudstack.UserData, contentKey string) tf.Values {
	values := tf.Values{
		"name": u.Name, "params": tf.SplitList(u.Params),
		"account": u.Account, "domain_id": u.Domainid, "project_id": u.Projectid,
	}
	if u.Userdata != tf.EncodeUserData(tf.Get[string](d, contentKey)) {
		values[contentKey] = u.Userdata
	}
	return values
}

// importUserData stores the content itself, because the CLI writes to its log what the following refresh changes.
func importUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := tf.Import(kinds.UserData)(ctx, d, m); err != nil {
		return err
	}
	u, err := tf.Fetch(ctx, d, m, userData)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Values{"userdata": u.Userdata})
}

func deleteUserData(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.User.NewDeleteUserDataParams(d.Id())
	err := m.Client.Exec(ctx, api.Build(api.SDK.User.DeleteUserData, p).Repeatable())
	if api.Refused(err, api.CodeInternal) { // Only a root admin is told the reason.
		return fmt.Errorf("%w. CloudStack keeps user data while a template or an instance, even a destroyed one, "+
			"refers to it. To replace it, change its name too and set create_before_destroy", err)
	}
	return err
}

// Source is the cloudstack_user_data data source.
func Source() *schema.Resource {
	return datasource.Source[cloudstack.UserData]{
		Kind: userData,
		Attributes: tf.Schema{
			"name":        tf.ComputedText("Name of the user data."),
			"project":     tf.ComputedText("Name of the project."),
			"userdata_id": tf.ComputedText("The same as `id`."),
			"userdata":    tf.ComputedText("The content as plain text, or in Base64 if it is not text."),
			"params":      tf.ComputedText("Names of the variables in the content, joined by commas."),
			"account":     tf.ComputedText("Name of the account that owns it."),
			"account_id": tf.ComputedText(
				"ID of that account. Only CloudStack 4.19 and older report it."),
			"domain":     tf.ComputedText("Name of the owner's domain."),
			"domain_id":  tf.ComputedText("ID of the owner's domain."),
			"project_id": tf.ComputedText("ID of the project that owns it."),
		},
		Flatten: func(u *cloudstack.UserData) tf.Values {
			return tf.Values{
				"id": u.Id, "name": u.Name, "userdata_id": u.Id, "userdata": readable(u.Userdata),
				"params": u.Params, "account": u.Account, "account_id": u.Accountid,
				"domain": u.Domain, "domain_id": u.Domainid, "project_id": u.Projectid,
			}
		},
		Keys: map[string]string{"name": "name"},
		Complete: func(
			ctx context.Context, d *schema.ResourceData, m *tf.Meta, u *cloudstack.UserData,
		) (tf.Values, error) {
			err := fillProject(ctx, m.Client, u, "")
			project := tf.FlattenProject(d, u.Projectid, u.Project)["project"]
			return tf.Values{"project": project, "project_id": u.Projectid, "account": u.Account}, err
		},
	}.Singular("Finds registered user data.")
}

// readable decodes user data, unless it is binary, such as gzip, which a Terraform string cannot hold.
func readable(encoded string) string {
	if decoded, err := base64.StdEncoding.DecodeString(encoded); err == nil && utf8.Valid(decoded) {
		return string(decoded)
	}
	return encoded
}
