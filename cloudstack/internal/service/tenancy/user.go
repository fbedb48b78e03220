package tenancy

import (
	"context"
	"errors"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// User is the cloudstack_user resource.
func User() *schema.Resource {
	return tf.Resource{
		Description: "An additional user of an account. The first user is created by `cloudstack_account`.",
		Kind:        kinds.User, NamedBy: []string{"username"},
		Needs: []tf.Need{accountNeed, {Path: "domain_id", Kind: kinds.Domain}},
		Schema: tf.Merge(personSchema(), passwordSchema(),
			tf.Reference("account", schema.Schema{
				Optional: true, Computed: true,
				Description: "Name or ID of the account. A new user needs it. A change moves the user to another " +
					"account in the same domain. That revokes the user's API keys and ends the user's own project " +
					"memberships. If the value is not known until the apply, the user is replaced.",
			}),
			tf.Schema{"domain_id": domainArgument("ID of the account's domain. If you leave it out and give " +
				"`account` as a name, the account is searched in your own domain.")},
		),
		Create: createUser, Read: readUser, Update: updateUser, Delete: deleteUser, Import: tf.Import(kinds.User),
		Plan: planUser, Timeout: timeout,
		List: userListing,
	}.Build()
}

// UserSource is the cloudstack_user data source.
func UserSource() *schema.Resource {
	return datasource.Source[cloudstack.User]{
		Kind: users,
		Attributes: tf.Merge(personSchema(), tf.Schema{
			"account":    tf.ComputedText("Name of the account."),
			"account_id": tf.ComputedText("ID of the account."),
			"domain_id":  tf.ComputedText("ID of the domain."),
			"role_id":    tf.ComputedText("ID of the account's role."),
			"state":      tf.ComputedText("State of the user: `enabled`, `disabled` or `locked`."),
		}),
		Flatten: func(row *cloudstack.User) tf.Values {
			return tf.Merge(flattenPerson(row), tf.Values{
				"id": row.Id, "account": row.Account, "account_id": row.Accountid, "domain_id": row.Domainid,
				"role_id": row.Roleid, "state": row.State,
			})
		},
		Keys: map[string]string{"username": "username", "domain_id": "domainid", "account": "", "email": ""},
	}.Singular("Finds a user. If you are a plain user, you can find only yourself.")
}

func planUser(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() == "" && !config.Given("account") {
		return errors.New("a new user needs an account. Set account to its name or ID")
	}
	// The value is unknown when the account is replaced. Its users are deleted with it, so they cannot be moved.
	if d.Id() != "" && !config.Known("account") {
		if err := errors.Join(d.SetNewComputed("account"), d.ForceNew("account")); err != nil {
			return err
		}
	}
	return errors.Join(planNames(d, "username"), planPassword(ctx, d, d.Id() == ""), tf.PlanReference(d, "account"))
}

func createUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	account, err := expandAccount(ctx, d, m.Client)
	if err != nil {
		return err
	}
	id, err := expandPerson(d).addTo(ctx, m.Client, account)
	d.SetId(id)
	return err
}

func readUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := users.Get(ctx, m.Client, d.Id())
	if accountID := tf.Get[string](d, "account_id"); api.IsNotFound(err, d.Id()) && accountID != "" {
		// The list is also empty for a user whom the caller may not see. Reading the account tells the two apart.
		if _, hidden := accounts.Get(ctx, m.Client, accountID); hidden != nil && !api.IsNotFound(hidden, accountID) {
			return hidden
		}
	}
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(
		flattenPerson(row), tf.FlattenReference(d, "account", lookup.Ref{ID: row.Accountid, Name: row.Account}),
		tf.Values{"domain_id": row.Domainid},
	))
}

func updateUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if d.HasChange("account") {
		account, err := expandAccount(ctx, d, m.Client)
		if err != nil {
			return err
		}
		// A renamed account is still the same one.
		if account.Id != tf.Get[string](tf.Old(d), "account_id") {
			p := api.SDK.User.NewMoveUserParams(d.Id())
			p.SetAccountid(account.Id)
			if err := m.Client.Exec(ctx, api.Build(api.SDK.User.MoveUser, p)); err != nil {
				return err
			}
		}
	}
	return updatePerson(ctx, d, m.Client, d.Id())
}

func deleteUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	p := api.SDK.User.NewDeleteUserParams(d.Id())
	return m.Client.Exec(ctx, api.Build(api.SDK.User.DeleteUser, p).Repeatable())
}
