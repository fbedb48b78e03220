// Package quota manages the tariffs of CloudStack's Quota plugin, which charges accounts for what they use, and reads
// their balances. Limits on resources are in package tenancy.
package quota

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type tariff struct {
	ID string `json:"id"`
	// UUID is where releases before 4.20 give the ID.
	UUID           string  `json:"uuid"`
	Name           string  `json:"name"`
	Description    string  `json:"description"`
	UsageType      int     `json:"usageType"`
	UsageName      string  `json:"usageName"`
	UsageUnit      string  `json:"usageUnit"`
	Value          float64 `json:"tariffValue"`
	Currency       string  `json:"currency"`
	ActivationRule string  `json:"activationRule"`
	EffectiveDate  string  `json:"effectiveDate"`
	EndDate        string  `json:"endDate"`
	Removed        string  `json:"removed"`
	Position       int     `json:"position"`
}

func (t *tariff) id() string { return cmp.Or(t.ID, t.UUID) }

var tariffs = api.ListerOf[tariff](kinds.QuotaTariff)

// explainDisabled says how to turn the plugin on, if the server does not know its commands.
func explainDisabled(err error) error {
	if api.IsUnknownCommand(err) {
		return fmt.Errorf("%w. Set the server's quota.enable.service to true, and restart the management server", err)
	}
	return err
}

// Tariff is the cloudstack_quota_tariff resource.
func Tariff() *schema.Resource {
	return tf.Resource{
		Description: "A price that the Quota plugin charges for one type of usage. Only a root admin can manage " +
			"tariffs, and the server's setting `quota.enable.service` must be on.\n\n" +
			"CloudStack keeps every version of a tariff, and gives each change a new ID. The resource's `id` stays " +
			"the same, and `tariff_id` is that of the current version. An import takes the name or any of those IDs.",
		Kind: kinds.QuotaTariff, Schema: tariffSchema(), Since: map[string]api.Release{"position": "4.20"},
		List: tf.Listing{Objects: func(_ context.Context, _ *tf.Meta, row tf.Row) ([]tf.Found, error) {
			return []tf.Found{{ID: cmp.Or(row.Text("id"), row.Text("uuid")), Name: row.Text("name")}}, nil
		}},
		Create: createTariff, Read: readTariff, Update: updateTariff, Delete: deleteTariff,
		Import: importTariff, Plan: planTariff, Timeout: 5 * time.Minute,
	}.Build()
}

func planTariff(ctx context.Context, d *schema.ResourceDiff, _ *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() == "" {
		return checkDates(config.String("start_date"), config.String("end_date"), true, time.Now())
	}
	switch {
	case tf.Changing(d, "name", "usage_type", "start_date"):
		return nil // The replacement is planned next, as a creation.
	case tf.Changing(d, "end_date") && !config.Given("end_date"):
		return d.ForceNew("end_date")
	case tf.Changing(d, "end_date"):
		start := tf.Get[string](d, "effective_date")
		err := tf.UnlessDrifted(ctx, d, checkDates(start, config.String("end_date"), false, time.Now()), "end_date")
		if err != nil {
			return err
		}
	}
	if tf.Changing(d, changeable...) {
		return d.SetNewComputed("tariff_id")
	}
	return nil
}

var changeable = []string{"value", "description", "activation_rule", "end_date", "position"}

func createTariff(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	params := expandTariff(d).With(api.Params{
		"usagetype": strconv.Itoa(tf.Get[int](d, "usage_type")),
		"startdate": expandDate(tf.Get[string](d, "start_date")),
	})
	_, err := tf.Create(ctx, d, m, api.Creation[tariff]{
		Kind: tariffs, Request: api.Command("quotaTariffCreate", api.WithoutEmpty(params)), ID: (*tariff).id,
	})
	if api.Refused(err, api.CodeInvalid, "already exist") {
		return fmt.Errorf("%w\n\nTo manage the existing tariff here, import it, with this resource's name for "+
			"NAME:\n\n  terraform import %s.NAME %q", err, tariffs.Resource, params["name"])
	}
	return explainDisabled(err)
}

// currentTariff returns the live version of the resource's tariff. All versions have one name and one start.
func currentTariff(ctx context.Context, d *schema.ResourceData, c *api.Client) (*tariff, error) {
	rows, err := tariffs.ListOnce(ctx, c, nil)
	name, start := tf.Get[string](d, "name"), tf.Get[string](d, "effective_date")
	at := slices.IndexFunc(rows, func(t *tariff) bool {
		return t.id() == d.Id() || strings.EqualFold(t.Name, name) && sameDate(start, t.EffectiveDate)
	})
	if at < 0 {
		return nil, cmp.Or(explainDisabled(err), tf.ErrGone)
	}
	return rows[at], nil
}

func readTariff(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	t, err := currentTariff(ctx, d, m.Client)
	if err != nil {
		return err
	}
	values := tf.Merge(flattenTariff(t), tf.Values{"tariff_id": t.id(), "value": t.Value})
	if written := tf.Get[string](d, "end_date"); sameDate(written, t.EndDate) {
		values["end_date"] = written
	}
	return tf.Set(d, values)
}

func importTariff(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	given := strings.TrimSpace(d.Id())
	versions, err := tariffs.List(ctx, m.Client, api.Params{"listall": "true"})
	if err != nil {
		return explainDisabled(err)
	}
	at := slices.IndexFunc(versions, func(t *tariff) bool {
		return strings.EqualFold(t.id(), given) || strings.EqualFold(t.Name, given) && t.Removed == ""
	})
	if at < 0 {
		return fmt.Errorf("cannot import %q: there is no such tariff. The accepted forms are ID and NAME", given)
	}
	d.SetId(versions[at].id())
	return tf.Set(d, flattenTariff(versions[at]))
}

func updateTariff(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if !d.HasChanges(changeable...) {
		return nil
	}
	// The command goes by name, which another tariff may have taken since the plan.
	if _, err := currentTariff(ctx, d, m.Client); err != nil {
		return err
	}
	params := expandTariff(d)
	// The server would refuse an end that has passed, and any rule while its JavaScript interpreter is off.
	for key, parameter := range map[string]string{"end_date": "enddate", "activation_rule": "activationrule"} {
		if !d.HasChange(key) {
			delete(params, parameter)
		}
	}
	return m.Client.Exec(ctx, api.Command("quotaTariffUpdate", params).Repeatable())
}

func deleteTariff(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	t, err := currentTariff(ctx, d, m.Client)
	if err != nil {
		return err
	}
	err = m.Client.Exec(ctx, api.Command("quotaTariffDelete", api.Params{"id": t.id()}).Repeatable())
	if api.Refused(err, api.CodeInvalid, "does not exist") {
		// The list that was remembered may be out of date, so only a new one can tell that no later version exists.
		later, unread := tariffs.List(ctx, m.Client, api.Params{"name": t.Name})
		if unread == nil && len(later) == 0 {
			return nil
		}
		return errors.Join(err, unread)
	}
	return err
}

func expandTariff(d tf.Getter) api.Params {
	params := api.Params{
		"name": tf.Get[string](d, "name"), "value": decimal(tf.Get[float64](d, "value")),
		"description": tf.Get[string](d, "description"), "activationrule": tf.Get[string](d, "activation_rule"),
		"enddate": expandDate(tf.Get[string](d, "end_date")),
	}
	if position := tf.Get[int](d, "position"); position != 0 {
		params["position"] = strconv.Itoa(position)
	}
	return params
}

func flattenTariff(t *tariff) tf.Values {
	return tf.Values{
		"name": t.Name, "description": t.Description, "usage_type": t.UsageType, "usage_name": t.UsageName,
		"usage_unit": t.UsageUnit, "currency": t.Currency, "activation_rule": t.ActivationRule,
		"effective_date": t.EffectiveDate, "end_date": t.EndDate, "removed": t.Removed, "position": t.Position,
	}
}
