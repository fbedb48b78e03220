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
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxAccountName = 100

// Account is the cloudstack_account resource.
func Account() *schema.Resource {
	return tf.Resource{
		Description: "An account, with its first user. `username`, `email`, the names and the password belong to that user; " +
			"add further ones with `cloudstack_user`. Deleting the account deletes all its users.",
		Schema: tf.Merge(personSchema(), passwordSchema(), tf.Schema{
			"account": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.Text(maxAccountName),
				Description: "Name of the account, unique in the domain. A new account is named after `username` by default.",
			},
			"domain_id": homeDomain("ID of the domain. Defaults to the caller's own."),
			"role_id": {
				Type: schema.TypeString, Optional: true, Computed: true, ValidateDiagFunc: tf.UUID("Use the id of the cloudstack_role data source"),
				Description: "ID of the role. Defaults to the built-in role for `account_type`.",
			},
			"account_type": {
				Type: schema.TypeInt, Optional: true, Computed: true, ValidateDiagFunc: tf.Between(0, len(builtInRoles)-1),
				Description: accountTypes + " It must agree with `role_id`. With neither, a new account is a plain user.",
			},
			"network_domain": networkDomain("account"),
			"user_id":        tf.Computed(schema.TypeString, "ID of the first user, for `cloudstack_user_keys`. An import takes the oldest user."),
			"force_destroy":  forceDestroy("the instances, networks, VPCs, volumes, templates and snapshots of the account"),
		}),
		Create: createAccount, Read: readAccount, Update: updateAccount, Delete: deleteAccount, Import: tf.Import(kinds.Account),
		Plan: planAccount, Timeout: timeout,
	}.Build()
}

func planAccount(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if err := cmp.Or(planNames(d, "account", "username"), planPassword(ctx, d, lacksUser(d)), planRole(ctx, d, m)); err != nil {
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
	if roleID := tf.Get[string](d, "role_id"); roleID != "" {
		p.SetRoleid(roleID)
	} else {
		p.SetAccounttype(tf.Get[int](d, "account_type"))
	}
	created, err := api.Creation[cloudstack.Account]{
		Kind: accounts, Request: api.Build(api.SDK.Account.CreateAccount, p), Name: name, Filters: api.Params{"name": name, "domainid": domainID},
		Matches: func(row *cloudstack.Account) bool { return row.Domainid == domainID },
		ID:      func(row *cloudstack.Account) string { return row.Id },
	}.Run(ctx, m.Client)
	if err != nil {
		return err
	}
	d.SetId(created.Id)
	return nil
}

func readAccount(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	row, err := accounts.Get(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	// A lost user leaves its ID behind, so that no other user is taken for it, and empty fields, so that it is made again.
	userID := tf.Get[string](d, "user_id")
	u := firstUser(row.User, userID, tf.Get[string](d, "username"))
	return tf.Set(d, tf.Merge(
		flattenPerson(&cloudstack.User{Username: u.Username, Email: u.Email, Firstname: u.Firstname, Lastname: u.Lastname, Timezone: u.Timezone}),
		flattenAccount(row), tf.Values{"account": row.Name, "user_id": cmp.Or(u.Id, userID)},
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
		if err := m.Client.Exec(ctx, api.Build(api.SDK.Account.UpdateAccount, p)); err != nil {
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
	scope := api.Params{"account": row.Name, "domainid": row.Domainid}
	if !tf.Get[bool](d, "force_destroy") {
		held, err := contents(ctx, m.Client, ownedShelves, scope, func(i *item) bool { return i.Account == row.Name && i.DomainID == row.Domainid })
		if err := refuseUnlessEmpty("account", row.Name, held, err); err != nil {
			return err
		}
	}
	_, err = m.Client.RunJob(ctx, api.Build(api.SDK.Account.DeleteAccount, api.SDK.Account.NewDeleteAccountParams(row.Id)))
	if api.Refused(err, api.CodeInvalid, "manages the following project") {
		return fmt.Errorf("%w %s", err, managedProjects(ctx, m.Client, row))
	}
	return err
}

// managedProjects names the projects that the server's refusal gives only as row numbers.
func managedProjects(ctx context.Context, c *api.Client, account *cloudstack.Account) string {
	rows, err := projects.List(ctx, c, api.Params{"account": account.Name, "domainid": account.Domainid})
	if err != nil {
		return "Their names could not be read: " + err.Error()
	}
	var names []string
	for _, row := range rows {
		if slices.ContainsFunc(row.Owner, func(owner map[string]string) bool { return owner["account"] == account.Name }) {
			names = append(names, fmt.Sprintf("%q", row.Name))
		}
	}
	return "It is an Admin of " + tf.Enumerate(names)
}

func flattenAccount(row *cloudstack.Account) tf.Values {
	return tf.Values{"domain_id": row.Domainid, "role_id": row.Roleid, "account_type": row.Accounttype, "network_domain": row.Networkdomain}
}

// AccountSource is the cloudstack_account data source.
func AccountSource() *schema.Resource {
	return tf.Source[cloudstack.Account]{
		Kind: accounts,
		Attributes: tf.Merge(gpuQuotaSchema("account"), tf.Schema{
			"name":           tf.Computed(schema.TypeString, "Name of the account."),
			"domain_id":      tf.Computed(schema.TypeString, "ID of the domain."),
			"domain":         tf.Computed(schema.TypeString, "Name of the domain."),
			"role_id":        tf.Computed(schema.TypeString, "ID of the role."),
			"role_name":      tf.Computed(schema.TypeString, "Name of the role."),
			"account_type":   tf.Computed(schema.TypeInt, accountTypes),
			"network_domain": networkDomain("account"),
			"state":          tf.Computed(schema.TypeString, "`enabled`, `disabled` or `locked`."),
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
	}.Singular("Finds an account, with its GPU quota. Without arguments it is the caller's own, which a plain user may read.")
}
