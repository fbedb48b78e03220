package tenancy

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// serversAccount matches the accounts that the server makes: for bare metal, and for a project's Kubernetes clusters.
var serversAccount = regexp.MustCompile(`^(baremetal-system-account|kubeadmin-[0-9a-f]{8})$`)

func isOrdinaryAccount(_ context.Context, _ *tf.Meta, account tf.Row) (bool, error) {
	return account.Text("isdefault") != "true" && !serversAccount.MatchString(account.Text("name")), nil
}

var domainListing = tf.Listing{
	Keep: []tf.RowTest{tf.Unless("parentdomainid", "")}, Note: "The `ROOT` domain is left out.",
}

var accountListing = tf.Listing{
	Keep: []tf.RowTest{isOrdinaryAccount},
	Note: "The first `admin` account and the other accounts that CloudStack makes for itself are left out.",
}

var userListing = tf.Listing{
	Keep: []tf.RowTest{tf.Unless("isdefault", "true"), isFurtherUser},
	Note: "The first user of an account is left out, because `cloudstack_account` holds it. So are the users that " +
		"CloudStack makes for Kubernetes clusters.",
}

func isFurtherUser(ctx context.Context, m *tf.Meta, user tf.Row) (bool, error) {
	if user.Text("username") == user.Text("account")+"-kubeadmin" {
		return false, nil
	}
	account, err := accounts.Get(api.Refreshing(ctx), m.Client, user.Text("accountid"))
	if err != nil {
		return false, err
	}
	return account.Isdefault || firstUser(account.User, "", "").Id != user.Text("id"), nil
}

var memberListing = tf.Listing{
	Kinds: []api.Kind{kinds.Project},
	Note:  "The owner of a project is left out, because `cloudstack_project` holds it.",
	Objects: func(ctx context.Context, m *tf.Meta, project tf.Row) (found []tf.Found, err error) {
		members, err := membersOf(ctx, m.Client, project.Text("id"))
		owner := append(members.admins(), nil)[0]
		for _, one := range members {
			if one != owner && !serversAccount.MatchString(one.Account) {
				found = append(found, tf.Found{ID: one.resourceID(), Name: project.Text("name") + ": " + one.String()})
			}
		}
		return found, err
	},
}

var limitListing = tf.Listing{
	Kinds: []api.Kind{kinds.Project, kinds.Account, kinds.Domain}, Objects: changedLimits,
	Note: "CloudStack does not say which limits were set. The list has those that differ from the global setting, " +
		"or all of them if you may not read the settings.",
}

// limitSettings are the ends of the settings max.account.*, max.project.* and max.domain.*, in the order of limitTypes.
var limitSettings = strings.Fields("user.vms public.ips volumes snapshots templates projects networks vpcs cpus " +
	"memory primary.storage secondary.storage backups backup.storage buckets object.storage gpus")

// limitOwnerOf returns the owner in a row of projects, accounts or domains, and its word in the names of settings. That
// is "" for root admins and the root domain, which cannot be limited.
func limitOwnerOf(row tf.Row) (o limitOwner, word string) {
	switch {
	case row.Text("accounttype") == "1", row.Text("level") == "0":
		return limitOwner{}, ""
	case row["accounttype"] != nil:
		return limitOwner{account: row.Text("name"), domainID: row.Text("domainid")}, "account"
	case row["level"] != nil:
		return limitOwner{domainID: row.Text("id")}, "domain"
	}
	return limitOwner{projectID: row.Text("id")}, "project"
}

func changedLimits(ctx context.Context, m *tf.Meta, row tf.Row) (found []tf.Found, err error) {
	owner, word := limitOwnerOf(row)
	if word == "" {
		return nil, nil
	}
	defaults, err := limitDefaults(ctx, m, word)
	if err != nil {
		return nil, err
	}
	limits, err := api.ListerOf[tf.Row](kinds.ResourceLimit).List(ctx, m.Client, owner.params())
	// A tagged limit defaults to the untagged one, which therefore comes first.
	slices.SortStableFunc(limits, func(a, b *tf.Row) int { return strings.Compare(a.Text("tag"), b.Text("tag")) })
	for _, limit := range limits {
		number, _ := strconv.Atoi(limit.Text("resourcetype"))
		if number >= len(limitSettings) || limit.Text("projectid") != owner.projectID ||
			word == "project" && limitTypes[number].name == "project" {
			continue
		}
		key := limitKey{owner, number, limit.Text("tag")}
		if limit.Text("max") != defaults[limitSettings[number]] {
			name := strings.TrimSpace(row.Text("name") + ": " + limitTypes[number].name + " " + key.tag)
			found = append(found, tf.Found{ID: key.id(), Name: name})
		}
		if key.tag == "" {
			defaults[limitSettings[number]] = limit.Text("max")
		}
	}
	return found, err
}

// limitDefaults returns the settings for one sort of owner by the ends of their names.
func limitDefaults(ctx context.Context, m *tf.Meta, word string) (map[string]string, error) {
	prefix, defaults := "max."+word+".", map[string]string{}
	settings, err := api.ListerOf[tf.Row](kinds.Configuration).ListOnce(ctx, m.Client, api.Params{"keyword": prefix})
	if api.Refused(err, api.CodeForbidden) || api.Refused(err, api.CodeDenied) {
		return defaults, nil
	}
	for _, setting := range settings {
		defaults[strings.TrimPrefix(setting.Text("name"), prefix)] = setting.Text("value")
	}
	return defaults, err
}
