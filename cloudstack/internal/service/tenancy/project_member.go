package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ProjectMember is the cloudstack_project_member resource.
func ProjectMember() *schema.Resource {
	return tf.Resource{
		Description: "Makes an account, or one user, a member of a project in the same domain. The roles of other " +
			"members never change, and the last Admin of a project is never removed or demoted. The owner of the " +
			"project is a member already, and does not need this resource.",
		Needs: []tf.Need{
			tf.ProjectNeed,
			{Path: "account", Kind: kinds.Account, Check: memberCheck(kinds.Account)},
			{Path: "user", Kind: kinds.User, Check: memberCheck(kinds.User)},
		},
		Schema: tf.Merge(
			tf.Reference("project", schema.Schema{
				Optional: true, Computed: true, ForceNew: true,
				Description: "Name or ID of the project. If you leave it out, the provider's `project` is used.",
			}),
			tf.Reference("account", schema.Schema{
				Optional: true, ForceNew: true,
				Description: "Name or ID of an account. All its users become members. Set either this or `user`.",
			}),
			tf.Reference("user", schema.Schema{
				Optional: true, ForceNew: true,
				Description: "Username or ID of a user whose account is not a member. If you are a plain user, give " +
					"a name here and in `account`, because you may not look up the IDs of others.",
			}),
			tf.Schema{"role": {
				Type: schema.TypeString, Optional: true, Default: roleRegular,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(roleRegular, roleAdmin)), DiffSuppressFunc: tf.IgnoreCase,
				Description: "Either `Regular` or `Admin`. An Admin can also manage members and delete the project.",
			}},
		),
		Create: createMember, Read: readMember, Update: updateMember, Delete: deleteMember,
		Import: tf.ImportBy(memberForms, importMember),
		Plan:   planMember, Timeout: timeout,
		List: memberListing,
	}.Build()
}

// memberCheck looks for an account or a user in the project's domain. A plain user may add others but not list them,
// so nothing is checked for them.
func memberCheck(kind api.Kind) func(context.Context, *tf.Meta, tf.Config, string, api.Params) error {
	return func(ctx context.Context, m *tf.Meta, config tf.Config, nameOrID string, _ api.Params) error {
		own, err := caller(ctx, m.Client)
		if err != nil || own.Accounttype == plainUser || !config.Known("project") {
			return err
		}
		projectID, err := lookup.ID(ctx, m.Client, kinds.Project, cmp.Or(config.String("project"), m.Project), nil)
		var project *cloudstack.Project
		if err == nil {
			project, err = projects.Get(ctx, m.Client, projectID)
		}
		if err != nil {
			return nil //nolint:nilerr // The project has its own check.
		}
		id, err := lookup.ID(ctx, m.Client, kind, nameOrID, api.Params{"domainid": project.Domainid})
		if err == nil {
			_, err = api.ListerOf[lookup.Row](kind).Get(ctx, m.Client, id)
		}
		return err
	}
}

func planMember(_ context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	switch config := tf.ConfigOf(d); {
	case config.Known("account") && config.Known("user") && config.Given("account") == config.Given("user"):
		return errors.New("set either account or user: a member is a whole account, or one user")
	case d.Id() == "" && !config.Given("project") && m.Client.Configured() && m.Project == "":
		return errors.New("project is missing. Set it here, or on the provider")
	}
	return nil
}

// expandMember returns whom a name or an ID stands for. kind is "account" or "user".
func expandMember(kind, nameOrID string) member {
	var id string
	name := strings.TrimSpace(nameOrID)
	if api.IsUUID(name) {
		id, name = strings.ToLower(name), ""
	}
	if kind == "user" {
		return member{UserID: id, Username: name}
	}
	return member{AccountID: id, Account: name}
}

func expandMemberRole(d *schema.ResourceData) string {
	return tf.Chosen(d, "role", roleRegular, roleAdmin)
}

func createMember(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	projectID, err := lookup.ID(ctx, m.Client, kinds.Project, cmp.Or(tf.Get[string](d, "project"), m.Project), nil)
	if err != nil {
		return err
	}
	members, unlock, err := lockMembers(ctx, m.Client, projectID)
	if err != nil {
		return err
	}
	defer unlock()
	who := expandMember("account", tf.Get[string](d, "account"))
	if user := tf.Get[string](d, "user"); user != "" {
		who = expandMember("user", user)
	}
	// The server would report success and keep the old role.
	if existing := members.find(&who); existing != nil {
		return fmt.Errorf("the %s is already a member of the project %q, as %s. To manage that membership, import "+
			"this resource with the ID %s",
			existing, existing.Project, existing.Role, existing.resourceID())
	}
	added, err := addMember(ctx, m.Client, projectID, who, expandMemberRole(d))
	if err != nil {
		return err
	}
	d.SetId(added.resourceID())
	return nil
}

var memberIDPattern = regexp.MustCompile(`(?is)^(.+?)/(account|user)/(.+)$`)

func parseMemberID(id string) (project string, who member, err error) {
	parts := memberIDPattern.FindStringSubmatch(id)
	if parts == nil || strings.TrimSpace(parts[3]) == "" {
		return "", member{}, errors.New("it does not name a project and a member")
	}
	return parts[1], expandMember(strings.ToLower(parts[2]), parts[3]), nil
}

// withMember runs act on the resource's membership, while no other member of the project changes.
func withMember(ctx context.Context, d *schema.ResourceData, c *api.Client, act func(*member, memberList) error) error {
	projectID, who, err := parseMemberID(d.Id())
	if err != nil {
		return err
	}
	members, unlock, err := lockMembers(ctx, c, projectID)
	if err != nil {
		return err
	}
	defer unlock()
	found := members.find(&who)
	if found == nil {
		return fmt.Errorf("membership %s: %w", d.Id(), tf.ErrGone)
	}
	return act(found, members)
}

func readMember(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return withMember(ctx, d, m.Client, func(found *member, _ memberList) error {
		account := tf.FlattenReference(d, "account", lookup.Ref{ID: found.AccountID, Name: found.Account})
		if found.isUser() {
			account["account"] = ""
		}
		return tf.Set(d, tf.Merge(
			tf.FlattenProject(d, found.ProjectID, found.Project),
			tf.FlattenReference(d, "user", lookup.Ref{ID: found.UserID, Name: found.Username}),
			account, tf.Values{"role": lookup.AsWritten(tf.Get[string](d, "role"), found.Role)},
		))
	})
}

func updateMember(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return withMember(ctx, d, m.Client, func(found *member, members memberList) error {
		role := expandMemberRole(d)
		if err := keepLastAdmin(found, members); err != nil && role != roleAdmin {
			return err
		}
		return setRole(ctx, m.Client, found, role)
	})
}

func deleteMember(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	return withMember(ctx, d, m.Client, func(found *member, members memberList) error {
		if err := keepLastAdmin(found, members); err != nil {
			return err
		}
		err := m.Client.Exec(ctx, removeRequest(found))
		// A deleted user leaves a membership behind that gives no access and cannot be removed.
		if api.Refused(err, api.CodeInvalid, "invalid userId provided") {
			return tf.ErrGone
		}
		return err
	})
}

// keepLastAdmin refuses to remove the last Admin. The server allows that for a user, and the project can then not
// even be deleted.
func keepLastAdmin(leaving *member, members memberList) error {
	if leaving.Role == roleAdmin && len(members.admins()) == 1 {
		return fmt.Errorf("the %s is the last Admin of the project %q. Make another member an Admin first", leaving,
			leaving.Project)
	}
	return nil
}

const memberForms = "PROJECT/account/ACCOUNT and PROJECT/user/USER, with names or IDs"

func importMember(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	found, err := findMember(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	d.SetId(found.resourceID())
	return nil
}

func findMember(ctx context.Context, c *api.Client, id string) (*member, error) {
	project, who, err := parseMemberID(id)
	if err != nil {
		return nil, err
	}
	projectID, err := lookup.ID(ctx, c, kinds.Project, project, nil)
	if err != nil {
		return nil, err
	}
	members, err := membersOf(ctx, c, projectID)
	if err != nil {
		return nil, err
	}
	if found := members.find(&who); found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("the project's members are %s", tf.EnumerateBy(members, (*member).String))
}
