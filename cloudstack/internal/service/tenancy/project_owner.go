package tenancy

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// ownerKeys are three ways to name a project's owner. Those that the configuration leaves out are filled in.
var ownerKeys = []string{"account", "accountid", "userid"}

func ownerSchema() tf.Schema {
	return tf.Schema{
		"account": {
			Type: schema.TypeString, Optional: true, Computed: true, DiffSuppressFunc: tf.IgnoreCase,
			ValidateDiagFunc: tf.Check(accountNameProblem), Description: "Name of the account that owns the project.",
		},
		"accountid": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: tf.UUID("To give a name, use account"),
			Description:      "ID of the account that owns the project.",
		},
		"userid": {
			Type: schema.TypeString, Optional: true, Computed: true,
			ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_user"),
			Description: "ID of a user who owns the project. The other users of that account do not become " +
				"members.",
		},
	}
}

func accountNameProblem(name string) string {
	if api.IsUUID(name) {
		return "takes a name, not an ID. Set accountid"
	}
	return tf.TextProblem(name, tf.MaxText)
}

// expandOwner returns the owner that the configuration names, by default the caller, with every name and ID, and the
// owner's domain. domainID is the project's domain, or "" if that is open.
func expandOwner(ctx context.Context, config tf.Config, c *api.Client, domainID string) (*member, string, error) {
	name, accountID := config.String("account"), config.String("accountid")
	owner := &member{AccountID: accountID, UserID: config.String("userid")}
	if owner.AccountID == "" && owner.UserID == "" {
		var err error
		if owner.AccountID, err = ownerAccountID(ctx, c, name, domainID); err != nil {
			return nil, "", err
		}
	}
	ownerDomainID, err := fillNames(ctx, c, owner)
	switch {
	case err != nil:
		return nil, "", err
	case accountID != "" && accountID != owner.AccountID, name != "" && lookup.AsWritten(name, owner.Account) != name:
		return nil, "", fmt.Errorf("account, accountid and userid disagree: one of them means the account %q (%s). "+
			"Set only one", owner.Account, owner.AccountID)
	case domainID != "" && domainID != ownerDomainID:
		return nil, "",
			fmt.Errorf("the owner, %s, is not in the project's domain. Set account to an account of that domain", owner)
	}
	return owner, ownerDomainID, nil
}

// checkOwner resolves the owner as a create does. A plain user, who may not look others up, can only hand a project
// over by name, so nothing is checked for them.
func checkOwner(ctx context.Context, m *tf.Meta, config tf.Config, _ string, _ api.Params) error {
	own, err := caller(ctx, m.Client)
	if err != nil || own.Accounttype == plainUser {
		return err
	}
	for _, key := range append([]string{"domain"}, ownerKeys...) {
		if !config.Known(key) {
			return nil
		}
	}
	domainID, err := projectDomainID(ctx, m.Client, config.String("domain"))
	if err != nil {
		return nil //nolint:nilerr // The domain has its own check.
	}
	_, _, err = expandOwner(ctx, config, m.Client, domainID)
	return err
}

func ownerAccountID(ctx context.Context, c *api.Client, name, domainID string) (string, error) {
	if name == "" {
		own, err := caller(ctx, c)
		if err != nil {
			return "", err
		}
		return own.Accountid, nil
	}
	domainID, err := domainOrCallers(ctx, c, domainID)
	if err != nil {
		return "", err
	}
	account, err := accountIn(ctx, c, name, domainID)
	if err != nil {
		return "", err
	}
	return account.Id, nil
}

func storedOwner(d tf.Getter) *member {
	return &member{
		Account: tf.Get[string](d, "account"), AccountID: tf.Get[string](d, "accountid"),
		UserID: tf.Get[string](d, "userid"),
	}
}

// flattenOwner keeps the known owner for as long as it is an Admin, however many others there are.
func flattenOwner(d tf.Getter, members memberList) tf.Values {
	admins := members.admins()
	owner := admins.find(storedOwner(d))
	if owner == nil {
		owner = append(admins, &member{})[0]
	}
	return tf.Values{
		"account": lookup.AsWritten(tf.Get[string](d, "account"), owner.Account), "accountid": owner.AccountID,
		"userid": owner.UserID,
	}
}

// changeOwner promotes before it demotes, so that the project always has an Admin. The server's own swap fails as soon
// as there are two.
func changeOwner(ctx context.Context, d *schema.ResourceData, c *api.Client) error {
	project, err := projects.Get(ctx, c, d.Id())
	if err != nil {
		return err
	}
	members, unlock, err := lockMembers(ctx, c, project.Id)
	if err != nil {
		return err
	}
	defer unlock()
	next, err := nextOwner(ctx, d, c, members, project.Domainid)
	if err != nil {
		return err
	}
	if err := setRole(ctx, c, next, roleAdmin); err != nil {
		return err
	}
	if old := members.find(storedOwner(tf.Old(d))); old != nil && old.resourceID() != next.resourceID() {
		if err := setRole(ctx, c, old, roleRegular); err != nil {
			return err
		}
	}
	return tf.Set(d, tf.Values{"accountid": next.AccountID, "userid": next.UserID})
}

// nextOwner returns the membership of the configured owner, adding one if need be.
func nextOwner(
	ctx context.Context, d *schema.ResourceData, c *api.Client, members memberList, domainID string,
) (*member, error) {
	config := tf.ConfigOf(d)
	owner := &member{Account: config.String("account")}
	// A name alone needs no look-up, which a plain user could not make.
	if config.Given("accountid") || config.Given("userid") {
		var err error
		if owner, _, err = expandOwner(ctx, config, c, domainID); err != nil {
			return nil, err
		}
	}
	if found := members.find(owner); found != nil {
		return found, nil
	}
	return addMember(ctx, c, d.Id(), *owner, roleAdmin)
}
