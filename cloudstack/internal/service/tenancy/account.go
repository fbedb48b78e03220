package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/datasource"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxAccountName = 100

// Account is the cloudstack_account resource.
func Account() *schema.Resource {
	return tf.Resource{
		Description: "An account, together with its first user. `username`, `email`, the first and last name and the " +
			"password belong to that user. Add more users with `cloudstack_user`.",
		Kind: kinds.Account, NamedBy: []string{"account", "username"},
		Needs: []tf.Need{{Path: "domain_id", Kind: kinds.Domain}, roleNeed},
		Schema: tf.Merge(personSchema(), passwordSchema(), tf.Schema{
			"account": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(maxAccountName),
				Description: "Name of the account. It must be unique in the domain. If you leave it out, a new " +
					"account is named after `username`.",
			},
			"domain_id": domainArgument("ID of the domain. If you leave it out, your own domain is used."),
			"role_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: validRoleID,
				Description: "ID of the role. " + roleNumbers + " If you leave it out, the built-in role for " +
					"`account_type` is used.",
			},
			"account_type": {
				Type: schema.TypeInt, Optional: true, Computed: true,
				ValidateDiagFunc: tf.Between(0, len(builtInRoles)-1),
				Description: accountTypes + " It must agree with `role_id`. If you set neither, a new account is " +
					"a plain user.",
			},
			"network_domain": networkDomain("account"),
			"user_id": tf.ComputedText(
				"ID of the first user, for `cloudstack_user_keys`. After an import it is the oldest user."),
			"force_destroy": forceDestroy("account", "instances, volumes, images, networks, keys and other users"),
		}),
		Create: createAccount, Read: readAccount, Update: updateAccount, Delete: deleteAccount,
		Import: tf.Import(kinds.Account), Plan: planAccount, Timeout: timeout,
		List: accountListing,
	}.Build()
}

func planAccount(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	err := cmp.Or(planNames(d, "account", "username"), planPassword(ctx, d, lacksUser(d)), planRole(ctx, d, m))
	if err != nil {
		return err
	}
	if lacksUser(d) {
		return recompute(d, "user_id")
	}
	return nil
}

// lacksUser reports whether the account is new, or has lost its first user.
func lacksUser(d tf.Getter) bool { return tf.Get[string](tf.Old(d), "username") == "" }

func createAccount(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	domainID, err := domainOrCallers(ctx, m.Client, tf.Get[string](d, "domain_id"))
	if err != nil {
		return err
	}
	who := expandPerson(d)
	name := cmp.Or(tf.Get[string](d, "account"), who.username)
	p := api.SDK.Account.NewCreateAccountParams(who.email, who.firstName, who.lastName, who.password, who.username)
	p.SetAccount(name)
	p.SetDomainid(domainID)
	tf.SetGiven(p.SetTimezone, who.timezone)
	tf.SetGiven(p.SetNetworkdomain, tf.Get[string](d, "network_domain"))
	if tf.Get[string](d, "role_id") != "" {
		roleID, err := expandRoleID(ctx, d, m.Client)
		if err != nil {
			return err
		}
		p.SetRoleid(roleID)
	} else {
		p.SetAccounttype(tf.Get[int](d, "account_type"))
	}
	_, err = tf.Create(ctx, d, m, api.Creation[cloudstack.Account]{
		Kind: accounts, Request: api.Build(api.SDK.Account.CreateAccount, p), Name: name,
	})
	return err
}

func readAccount(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := accounts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	// If the first user was deleted, its fields become empty, so that the next apply creates it again. Its ID stays
	// in the state, so that no other user is mistaken for it.
	userID := tf.Get[string](d, "user_id")
	u := firstUser(row.User, userID, tf.Get[string](d, "username"))
	user := &cloudstack.User{
		Username: u.Username, Email: u.Email, Firstname: u.Firstname, Lastname: u.Lastname, Timezone: u.Timezone,
	}
	return tf.Set(d, tf.Merge(
		flattenPerson(user),
		flattenAccount(row), flattenRoleID(ctx, d, row.Roleid, builtInRole{row.Rolename, row.Roletype}),
		tf.Values{"account": row.Name, "user_id": cmp.Or(u.Id, userID)},
	))
}

// firstUser returns the user with that ID, or a blank one. Where no ID is known, it goes by name and then by age.
func firstUser(all []cloudstack.AccountUser, id, username string) cloudstack.AccountUser {
	for _, u := range all {
		if u.Id == id || id == "" && strings.EqualFold(u.Username, username) {
			return u
		}
	}
	if id != "" || len(all) == 0 {
		return cloudstack.AccountUser{}
	}
	return slices.MinFunc(all, func(a, b cloudstack.AccountUser) int { return cmp.Compare(a.Created, b.Created) })
}

func updateAccount(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := accounts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if d.HasChanges("account", "network_domain", "role_id", "account_type") {
		row.Name = cmp.Or(tf.Get[string](d, "account"), row.Name)
		p := api.SDK.Account.NewUpdateAccountParams()
		p.SetId(row.Id)
		p.SetNewname(row.Name)
		p.SetDomainid(row.Domainid) // Without it the server lets two accounts of a domain share a name.
		p.SetNetworkdomain(tf.Get[string](d, "network_domain"))
		if d.HasChanges("role_id", "account_type") {
			roleID, err := expandRoleID(ctx, d, m.Client)
			if err != nil {
				return err
			}
			p.SetRoleid(roleID)
		}
		if err := m.Client.Exec(ctx, api.Build(api.SDK.Account.UpdateAccount, p).Repeatable()); err != nil {
			return err
		}
	}
	if lacksUser(d) {
		userID, err := expandPerson(d).addTo(ctx, m.Client, row)
		if err != nil {
			return err
		}
		return tf.Set(d, tf.Values{"user_id": userID})
	}
	u := firstUser(row.User, tf.Get[string](tf.Old(d), "user_id"), tf.Get[string](tf.Old(d), "username"))
	if u.Id == "" {
		return errors.New("the account's first user has been deleted since the plan. Apply again to create it")
	}
	return updatePerson(ctx, d, m.Client, u.Id)
}

func deleteAccount(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := accounts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	if !tf.Get[bool](d, "force_destroy") {
		first := firstUser(row.User, tf.Get[string](d, "user_id"), tf.Get[string](d, "username"))
		if err := accountTenant(row).refuseUnlessEmpty(ctx, m.Client, otherUsers(row, first.Id)...); err != nil {
			return err
		}
	}
	err = m.Client.Exec(ctx, api.Build(api.SDK.Account.DeleteAccount, api.SDK.Account.NewDeleteAccountParams(row.Id)))
	if api.Refused(err, api.CodeInvalid, "manages the following project") {
		return fmt.Errorf("%w %s", err, managedProjects(ctx, m.Client, row))
	}
	return err
}

func accountTenant(account *cloudstack.Account) tenant {
	return tenant{
		noun: "account", name: account.Name, contents: ownerContents,
		// The list of certificates takes the account's ID, and all others take its name.
		scope: api.Params{"account": account.Name, "domainid": account.Domainid, "accountid": account.Id},
		owns: func(r *contentRow) bool {
			return r.AccountID == account.Id || r.Account == account.Name && r.DomainID == account.Domainid
		},
	}
}

// otherUsers names the account's users, apart from the first and the one that the server adds for Kubernetes clusters.
func otherUsers(account *cloudstack.Account, firstID string) (names []string) {
	for _, u := range account.User {
		if u.Id != firstID && !strings.HasSuffix(u.Username, "-kubeadmin") {
			names = append(names, fmt.Sprintf("user %q (%s)", u.Username, u.Id))
		}
	}
	return names
}

// managedProjects names the projects that the server's refusal gives only as row numbers.
func managedProjects(ctx context.Context, c *api.Client, account *cloudstack.Account) string {
	rows, err := projects.List(ctx, c, api.Params{"account": account.Name, "domainid": account.Domainid})
	if err != nil {
		return "Their names could not be read: " + err.Error()
	}
	var names []string
	isAccount := func(owner map[string]string) bool { return owner["account"] == account.Name }
	for _, row := range rows {
		if slices.ContainsFunc(row.Owner, isAccount) {
			names = append(names, fmt.Sprintf("%q", row.Name))
		}
	}
	return "It is an Admin of " + tf.Enumerate(names)
}

func flattenAccount(row *cloudstack.Account) tf.Values {
	return tf.Values{
		"domain_id": row.Domainid, "role_id": row.Roleid, "account_type": row.Accounttype,
		"network_domain": row.Networkdomain,
	}
}

// AccountSource is the cloudstack_account data source.
func AccountSource() *schema.Resource {
	return datasource.Source[cloudstack.Account]{
		Kind: accounts,
		Attributes: tf.Merge(gpuQuotaSchema("account"), tf.Schema{
			"name":           tf.ComputedText("Name of the account."),
			"domain_id":      tf.ComputedText("ID of the domain."),
			"domain":         tf.ComputedText("Name of the domain."),
			"role_id":        tf.ComputedText("ID of the role."),
			"role_name":      tf.ComputedText("Name of the role."),
			"account_type":   tf.Computed(schema.TypeInt, accountTypes),
			"network_domain": networkDomain("account"),
			"state": tf.ComputedText(
				"State of the account: `enabled`, `disabled` or `locked`."),
		}),
		Flatten: func(row *cloudstack.Account) tf.Values {
			return tf.Merge(flattenAccount(row), flattenGPUQuota(row.Gpulimit, row.Gputotal), tf.Values{
				"id": row.Id, "name": row.Name, "domain": row.Domain, "role_name": row.Rolename, "state": row.State,
			})
		},
		Keys: map[string]string{"name": "name", "domain_id": "domainid"},
		Scope: func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) (api.Params, error) {
			if searches(d, "name", "domain_id") {
				return nil, nil
			}
			own, err := caller(ctx, m.Client)
			if err != nil {
				return nil, err
			}
			return api.Params{"id": own.Accountid}, nil
		},
	}.Singular("Finds an account and its GPU quota. Without arguments it finds your own account, which a plain user " +
		"may read.")
}
