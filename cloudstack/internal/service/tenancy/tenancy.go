// Package tenancy manages who uses a cloud and how much of it: domains, accounts, users, roles, API keys, projects,
// their members, and resource limits.
package tenancy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/cloudstack-go/v2/cloudstack"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// timeout leaves room for a delete that has instances to expunge.
const timeout = 30 * time.Minute

var (
	domains  = api.ListerOf[cloudstack.Domain](kinds.Domain)
	accounts = api.ListerOf[cloudstack.Account](kinds.Account)
	users    = api.ListerOf[cloudstack.User](kinds.User)
	projects = api.ListerOf[cloudstack.Project](kinds.Project)
	roles    = api.ListerOf[cloudstack.Role](kinds.Role)
)

// caller returns a user of the account that the provider's keys belong to.
func caller(ctx context.Context, c *api.Client) (*cloudstack.User, error) {
	own, err := lookup.Caller(ctx, c)
	if err != nil {
		return nil, fmt.Errorf("looking up the caller's account: %w", err)
	}
	if own == nil {
		return nil, errors.New("the server lists no user in the caller's account. Name the account and the domain")
	}
	return own, nil
}

// domainOrCallers returns id or, if that is empty, the caller's domain.
func domainOrCallers(ctx context.Context, c *api.Client, id string) (string, error) {
	if id != "" {
		return id, nil
	}
	own, err := caller(ctx, c)
	if err != nil {
		return "", err
	}
	return own.Domainid, nil
}

// searches reports whether a data source was given an id, a filter or one of these arguments.
func searches(d *schema.ResourceData, keys ...string) bool {
	return slices.ContainsFunc(append(keys, "id", "filter"), tf.ConfigOf(d).Given)
}

// accountIn returns the account with this ID, or with this name in exactly that domain.
func accountIn(ctx context.Context, c *api.Client, nameOrID, domainID string) (*cloudstack.Account, error) {
	nameOrID = strings.TrimSpace(nameOrID)
	if api.IsUUID(nameOrID) {
		return accounts.Get(ctx, c, nameOrID)
	}
	rows, err := accounts.List(ctx, c, api.Params{"name": nameOrID, "domainid": domainID})
	if err != nil {
		return nil, fmt.Errorf("looking up the account %q: %w", nameOrID, err)
	}
	// The list reaches into subdomains.
	for _, row := range rows {
		if row.Domainid == domainID {
			return row, nil
		}
	}
	return nil, fmt.Errorf("%w account named %q in the domain %s. Check the name and the domain",
		lookup.ErrMissing, nameOrID, domainID)
}

// expandAccount returns the account that the account and domain_id arguments name.
func expandAccount(ctx context.Context, d tf.Getter, c *api.Client) (*cloudstack.Account, error) {
	return findAccount(ctx, c, tf.Get[string](d, "account"), tf.Get[string](d, "domain_id"))
}

// accountNeed checks the arguments of [expandAccount].
var accountNeed = tf.Need{
	Path: "account", Kind: kinds.Account,
	Check: func(ctx context.Context, m *tf.Meta, config tf.Config, nameOrID string, _ api.Params) error {
		if !config.Known("domain_id") {
			return nil
		}
		_, err := findAccount(ctx, m.Client, nameOrID, config.String("domain_id"))
		return err
	},
}

// findAccount returns the account with this name or ID. If no domain is written, a name is sought in the caller's.
func findAccount(ctx context.Context, c *api.Client, nameOrID, written string) (*cloudstack.Account, error) {
	domainID, err := domainOrCallers(ctx, c, written)
	if err != nil {
		return nil, err
	}
	account, err := accountIn(ctx, c, nameOrID, domainID)
	if err == nil && written != "" && account.Domainid != written {
		return nil, fmt.Errorf("the account %q is in the domain %s, not in %s. Set domain_id to the account's domain",
			account.Name, account.Domainid, written)
	}
	return account, err
}

// planNames refuses a new account name or username with outer spaces. The server would keep them, and whatever refers
// to the name drops them.
func planNames(d *schema.ResourceDiff, keys ...string) error {
	for _, key := range keys {
		if name := tf.ConfigOf(d).String(key); name != strings.TrimSpace(name) && tf.Changing(d, key) {
			return fmt.Errorf("%s starts or ends with white space, which would become part of the name. Write %q", key,
				strings.TrimSpace(name))
		}
	}
	return nil
}

// recompute marks attributes as not yet known, unless the configuration sets them.
func recompute(d *schema.ResourceDiff, keys ...string) error {
	var failures []error
	for _, key := range keys {
		if !tf.ConfigOf(d).Has(key) {
			failures = append(failures, d.SetNewComputed(key))
		}
	}
	return errors.Join(failures...)
}

var validDomainID = tf.UUID("Use the id of a cloudstack_domain resource or data source")

// domainArgument is the schema of the domain that an object is created in.
func domainArgument(description string) *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true, ValidateDiagFunc: validDomainID,
		Description: description,
	}
}
