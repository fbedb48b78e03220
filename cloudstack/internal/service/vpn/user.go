package vpn

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// User is the cloudstack_vpn_user resource.
func User() *schema.Resource {
	password := tf.Secret("password", &schema.Schema{
		ForceNew: true, ValidateDiagFunc: tf.Check(passwordProblem),
		Description: "Password of the user. A new user needs one. It has 3 to 32 letters, digits and `@+=._-`, and " +
			"starts with a letter or a digit. A new password replaces the user, because CloudStack cannot change one.",
	})
	password["password"].ForceNew = false // The plan decides.
	return tf.Resource{
		Description: "A login for every `cloudstack_remote_access_vpn` of one account or project.\n\n" +
			"An imported user keeps their password, which CloudStack never returns. With `password_wo` and a " +
			"`password_wo_version` of 1 or none, the plan is empty, and a higher version replaces the user. With " +
			"`password`, one update stores it in the state and sends nothing, so that a later change is noticed.",
		Schema: tf.Merge(tf.ProjectSchema(), password, tf.Schema{
			"username": {
				Type: schema.TypeString, Required: true, ForceNew: true,
				ValidateDiagFunc: tf.NonZero(tf.Check(usernameProblem)),
				Description: "Login name of the user. It has 3 to 64 letters, digits and `@._-`, and starts with a " +
					"letter or a digit.",
			},
		}),
		Kind: kinds.VPNUser, NamedBy: []string{"username"}, Needs: []tf.Need{tf.ProjectNeed},
		Create: createUser, Read: readUser, Delete: deleteUser,
		Import: tf.Import(kinds.VPNUser), Plan: planUser, Timeout: defaultTimeout,
	}.Build()
}

var (
	usernamePattern = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9@._-]{2,63}$`)
	passwordPattern = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9@+=._-]{2,31}$`)
)

func usernameProblem(name string) string {
	if usernamePattern.MatchString(name) {
		return ""
	}
	return fmt.Sprintf("must have 3 to 64 letters, digits and @._- and start with a letter or a digit, unlike %q", name)
}

func passwordProblem(password string) string {
	switch {
	case passwordPattern.MatchString(password):
		return ""
	case password != strings.TrimSpace(password):
		return "starts or ends with white space. If it comes from a file, wrap it in trimspace()"
	}
	return "must have 3 to 32 letters, digits and @+=._- and start with a letter or a digit"
}

// planUser replaces a user for a new password. The password of an imported user is not adopted, because the state would
// then never get one, and every later password would pass as unchanged too.
func planUser(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	switch {
	case d.Id() == "":
		return tf.RequireSecret(d, "password")
	case !tf.Changing(d, "password") || !config.Given("password") && !config.Given("password_wo"):
		return nil
	case tf.Imported(ctx) && !tf.Changing(d, "username", "project"):
		tf.Warn(ctx, fmt.Sprintf("The imported VPN user %q keeps their password", config.String("username")),
			"CloudStack never returns it, so this update only stores password in the state. If the user has "+
				"another one, apply with -replace for this resource.")
		return nil
	}
	return d.ForceNew("password")
}

// lockUsers runs changes to users one at a time. Each change sends all of an owner's users to the routers, and would
// undo one that runs beside it.
func lockUsers(ctx context.Context, m *tf.Meta, projectID string) (unlock func(), err error) {
	return m.Client.Lock(ctx, strings.TrimSpace("VPN users "+projectID))
}

func createUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	owner, err := m.Owner(ctx, d)
	if err != nil {
		return err
	}
	unlock, err := lockUsers(ctx, m, owner.ProjectID)
	if err != nil {
		return err
	}
	defer unlock()
	name := tf.Get[string](d, "username")
	p := api.SDK.VPN.NewAddVpnUserParams(tf.SecretOf(d, "password"), name)
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.VpnUser]{
		Kind: users, Request: api.Build(api.SDK.VPN.AddVpnUser, p).With(owner.Params()), Name: name, Async: true,
	})
	if api.Refused(err, api.CodeInvalid, "is already added") {
		return fmt.Errorf("%w\n\nTo manage the existing VPN user here, import it, with this resource's name for "+
			"NAME:\n\n  terraform import %s.NAME %s/%s", err, users.Resource, owner.ProjectID, name)
	}
	return err
}

func readUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	u, err := tf.Fetch(ctx, d, m, users)
	if err != nil {
		return err
	}
	tf.Adopt(ctx, map[string]string{"password_wo_version": "1"})
	return tf.Set(d, tf.Merge(tf.Values{"username": u.Username}, tf.FlattenProject(d, u.Projectid, u.Project)))
}

// deleteUser reads first, because the command takes the name, which may be that of another user by now.
func deleteUser(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	unlock, err := lockUsers(ctx, m, tf.Get[string](d, "project_id"))
	if err != nil {
		return err
	}
	defer unlock()
	u, err := tf.Fetch(ctx, d, m, users)
	if err != nil {
		return err
	}
	owner := tf.Owner{ProjectID: u.Projectid, Account: u.Account, DomainID: u.Domainid}
	p := api.SDK.VPN.NewRemoveVpnUserParams(u.Username)
	return m.Client.Exec(ctx, api.Build(api.SDK.VPN.RemoveVpnUser, p).With(owner.Params()))
}
