package tenancy

import (
	"cmp"
	"context"
	"errors"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// personSchema describes a user. An account has these arguments too, for the user that comes with it.
func personSchema() tf.Schema {
	return tf.Schema{
		"username":   tf.RequiredText("Login name of the user. It must be unique in the domain."),
		"email":      tf.RequiredText("Email address of the user."),
		"first_name": tf.RequiredText("First name of the user."),
		"last_name":  tf.RequiredText("Last name of the user."),
		"timezone": {
			Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(maxTimezone),
			Description: "Time zone of the user, such as `Europe/Berlin`. It can be changed, but not removed.",
		},
	}
}

const maxTimezone = 30

func passwordSchema() tf.Schema {
	return tf.Schema{
		"password": {
			Type: schema.TypeString, Optional: true, Sensitive: true, ConflictsWith: []string{"password_wo"},
			ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Password of the user. It is stored in the state. A new user needs either this or " +
				"`password_wo`. CloudStack never returns a password, so Terraform does not notice when it is changed " +
				"elsewhere. For the same reason, the plan after an import shows an update that sets this password. " +
				"To import a user and keep their password, leave this out, or use `password_wo` without a version.",
		},
		"password_wo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true,
			ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "Password of the user. It is stored in neither the plan nor the state. It is sent when the " +
				"user is created, when you switch to it from `password`, and when `password_wo_version` changes. " +
				"It needs Terraform or OpenTofu 1.11 or later.",
		},
		"password_wo_version": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.AtLeast(0),
			Description: "Change this number to send `password_wo` again.",
		},
	}
}

var errNoPassword = errors.New("a new user needs a password. Set password, or password_wo to keep it out of the state")

// planPassword refuses a plan that would need a password and has none.
func planPassword(ctx context.Context, d *schema.ResourceDiff, newUser bool) error {
	switch config := tf.ConfigOf(d); {
	case config.Given("password_wo_version") && !config.Given("password_wo"):
		return errors.New("password_wo_version has no effect without password_wo. Set that, or remove the version")
	case newUser && !config.Given("password") && !config.Given("password_wo"):
		// An account's first user may have been deleted elsewhere.
		return tf.UnlessDrifted(ctx, d, errNoPassword, "username")
	}
	return nil
}

type person struct{ username, email, firstName, lastName, timezone, password string }

func expandPerson(d *schema.ResourceData) person {
	return person{
		username: tf.Get[string](d, "username"), email: tf.Get[string](d, "email"),
		firstName: tf.Get[string](d, "first_name"), lastName: tf.Get[string](d, "last_name"),
		timezone: tf.Get[string](d, "timezone"),
		password: cmp.Or(tf.ConfigOf(d).String("password_wo"), tf.ConfigOf(d).String("password")),
	}
}

func flattenPerson(u *cloudstack.User) tf.Values {
	return tf.Values{
		"username": u.Username, "email": u.Email, "first_name": u.Firstname, "last_name": u.Lastname,
		"timezone": u.Timezone,
	}
}

// addTo creates the person as a user of the account, and returns the user's ID.
func (who person) addTo(ctx context.Context, c *api.Client, account *cloudstack.Account) (string, error) {
	if who.password == "" {
		return "", errNoPassword
	}
	p := api.SDK.User.NewCreateUserParams(account.Name, who.email, who.firstName, who.lastName, who.password,
		who.username)
	p.SetDomainid(account.Domainid)
	tf.SetGiven(p.SetTimezone, who.timezone)
	created, err := api.Creation[cloudstack.User]{
		Kind: users, Request: api.Build(api.SDK.User.CreateUser, p), Name: who.username,
	}.Run(ctx, c)
	if err != nil {
		return "", err
	}
	return created.Id, nil
}

func updatePerson(ctx context.Context, d *schema.ResourceData, c *api.Client, userID string) error {
	who := expandPerson(d)
	newPassword := who.password != "" && d.HasChanges("password", "password_wo_version")
	if !newPassword && !d.HasChanges("username", "email", "first_name", "last_name", "timezone") {
		return nil
	}
	p := api.SDK.User.NewUpdateUserParams(userID)
	p.SetEmail(who.email)
	p.SetFirstname(who.firstName)
	p.SetLastname(who.lastName)
	tf.SetGiven(p.SetTimezone, who.timezone)
	if d.HasChange("username") {
		p.SetUsername(who.username)
	}
	if newPassword {
		p.SetPassword(who.password)
	}
	err := c.Exec(ctx, api.Build(api.SDK.User.UpdateUser, p).Repeatable())
	// The server asks for the old password only from users who change their own. It is not sent at first, because the
	// server would refuse an outdated one even from an admin.
	old := tf.Get[string](tf.Old(d), "password")
	if old != "" && api.Refused(err, api.CodeInvalid, "current password must be provided") {
		p.SetCurrentpassword(old)
		err = c.Exec(api.WithSecrets(ctx, old), api.Build(api.SDK.User.UpdateUser, p))
	}
	return err
}
