package quota

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// EnabledSource is the cloudstack_quota_enabled data source.
func EnabledSource() *schema.Resource {
	type answer struct {
		Enabled bool `json:"isenabled"`
	}
	return tf.DataSource("Tells whether the server's Quota plugin is on, which tariffs and balances need.",
		tf.Schema{"enabled": tf.Computed(schema.TypeBool, "Whether the setting `quota.enable.service` is true.")},
		func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			got, err := api.Query[answer](ctx, m.Client, api.Command("quotaIsEnabled", nil), "isenabled")
			if err != nil {
				return err
			}
			d.SetId("quota")
			return d.Set("enabled", got.Enabled)
		})
}

// TariffsSource is the cloudstack_quota_tariff data source, which lists tariffs.
func TariffsSource() *schema.Resource {
	row := tf.ReadOnly(tariffSchema())
	row["id"], row["tariff_value"] = row["tariff_id"], row["value"]
	row["end_date"].Description = "When the tariff stops applying, if it has an end."
	for _, key := range []string{"tariff_id", "value", "start_date"} {
		delete(row, key)
	}
	return tf.DataSource("Lists the tariffs of the Quota plugin.", tf.Schema{
		"name": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(maxLongText),
			Description: "If you set it, only the tariff with this name is listed.",
		},
		"usage_type": {
			Type: schema.TypeInt, Optional: true, ValidateDiagFunc: tf.Check(usageTypeProblem),
			Description: "If you set it, only the tariffs for this type of usage are listed.",
		},
		"tariffs": {
			Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: row},
			Description: "The tariffs, ordered by usage type, position and name.",
		},
	}, readTariffs)
}

func readTariffs(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	name, usageType := tf.Get[string](d, "name"), tf.Get[int](d, "usage_type")
	rows, err := tariffs.List(ctx, m.Client, api.WithoutEmpty(api.Params{"name": name}))
	if err != nil {
		return explainDisabled(err)
	}
	slices.SortFunc(rows, func(a, b *tariff) int {
		return cmp.Or(a.UsageType-b.UsageType, a.Position-b.Position, cmp.Compare(a.Name, b.Name))
	})
	found := []tf.Values{}
	for _, t := range rows {
		if usageType == 0 || t.UsageType == usageType {
			found = append(found, tf.Merge(flattenTariff(t), tf.Values{"id": t.id(), "tariff_value": t.Value}))
		}
	}
	d.SetId(fmt.Sprintf("%d/%s", usageType, name))
	return d.Set("tariffs", found)
}

type summary struct {
	AccountID string  `json:"accountid"`
	Account   string  `json:"account"`
	DomainID  string  `json:"domainid"`
	Domain    string  `json:"domain"`
	Balance   float64 `json:"balance"`
	Used      float64 `json:"quota"`
	Currency  string  `json:"currency"`
	Enabled   bool    `json:"quotaenabled"`
}

// SummarySource is the cloudstack_quota data source.
func SummarySource() *schema.Resource {
	return tf.DataSource("Lists what the Quota plugin has charged accounts, and their balances. A plain user sees "+
		"only their own account. From CloudStack 4.23 on, an account is listed only once it has been charged or given "+
		"credit. For limits on resources such as GPUs, see `cloudstack_limits`.", tf.Schema{
		"account": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
			Description: "If you set it, only accounts with this name are listed.",
		},
		"domain_id": {
			Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.UUID("Use the id of a cloudstack_domain"),
			Description: "If you set it, only the accounts of this domain are listed.",
		},
		"quotas": {
			Type: schema.TypeList, Computed: true,
			Description: "One entry for each account, ordered by domain and name.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"account":       tf.ComputedText("Name of the account."),
				"account_id":    tf.ComputedText("ID of the account."),
				"domain":        tf.ComputedText("Path of the domain, or on older servers its name."),
				"domain_id":     tf.ComputedText("ID of the domain."),
				"quota_enabled": tf.Computed(schema.TypeBool, "Whether the plugin charges this account."),
				"quota_value":   tf.Computed(schema.TypeFloat, "What the account was charged in the current period."),
				"balance":       tf.Computed(schema.TypeFloat, "The credit that the account has left."),
				"currency":      tf.ComputedText("Symbol of the server's currency."),
			}},
		},
	}, readSummaries)
}

func readSummaries(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	account, domainID := strings.TrimSpace(tf.Get[string](d, "account")), tf.Get[string](d, "domain_id")
	filters := api.Params{}
	// Releases differ in what they do with one of the two alone, so the rows are compared here.
	if account != "" && domainID != "" {
		filters = api.Params{"account": account, "domainid": domainID}
	}
	rows, err := api.ListerOf[summary](kinds.QuotaSummary).List(ctx, m.Client, filters)
	if err != nil {
		return explainDisabled(err)
	}
	slices.SortFunc(rows, func(a, b *summary) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Account, b.Account))
	})
	found := []tf.Values{}
	for _, s := range rows {
		if strings.EqualFold(cmp.Or(account, s.Account), s.Account) && cmp.Or(domainID, s.DomainID) == s.DomainID {
			found = append(found, tf.Values{
				"account": s.Account, "account_id": s.AccountID, "domain": s.Domain, "domain_id": s.DomainID,
				"quota_enabled": s.Enabled, "quota_value": s.Used, "balance": s.Balance, "currency": s.Currency,
			})
		}
	}
	d.SetId(domainID + "/" + account)
	return d.Set("quotas", found)
}
