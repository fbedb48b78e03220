// Package configuration manages the settings of the cloud.
package configuration

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const maxValue = 4096

// What a destroy does, as on_destroy names it.
const (
	restore = "restore"
	reset   = "reset"
)

// Configuration is the cloudstack_configuration resource.
func Configuration() *schema.Resource {
	return tf.Resource{
		Description: "The value of one CloudStack setting, for the whole cloud or for one zone, cluster, storage " +
			"pool, secondary storage, domain or account. Set at most one of the arguments for these. A domain admin " +
			"can manage some settings of domains and accounts, and a root admin all of them.\n\n" +
			"A destroy gives the setting the value that it had before the create or the import. The plan warns " +
			"when a change needs a restart of the management servers. To rename the resource, use a `moved` block.",
		Kind: kinds.Configuration, Needs: scopeNeeds(),
		Schema: tf.Merge(scopeSchema(true), factSchema(), tf.Secret("secure_value", &schema.Schema{
			ValidateDiagFunc: tf.Text(maxValue), ConflictsWith: []string{"value"},
			Description: "The value, for a password or another secret. A setting of the category `Secure` needs this " +
				"in place of `value`. CloudStack never returns such a value, so Terraform does not notice when it " +
				"is changed elsewhere, and a destroy gives the setting its default.",
		}), tf.Schema{
			"name": {
				Type: schema.TypeString, Required: true, ForceNew: true, DiffSuppressFunc: tf.IgnoreCase,
				ValidateDiagFunc: tf.NonZero(tf.Text(tf.MaxText)), Description: "Whole name of the setting.",
			},
			"value": {
				Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(maxValue),
				DiffSuppressFunc: keepsValue,
				Description: "The value. It is compared as CloudStack reads it: `4` equals `4.0` for a decimal " +
					"setting, and `True` equals `true`. A new resource needs this or `secure_value`.",
			},
			"previous_value": {
				Type: schema.TypeString, Computed: true, Sensitive: true,
				Description: "The value that the setting had before the create or the import.",
			},
			"on_destroy": tf.ComputedText("What a destroy does. With `restore`, the setting gets " +
				"`previous_value`. With `reset`, it gets the value of the wider scope, or its default."),
		}),
		Create: createSetting, Read: readSetting, Update: updateSetting, Delete: deleteSetting,
		Import: tf.ImportBy(importForms, importSetting),
		Plan:   planSetting, PlanDelete: planDelete, CheckDelete: checkDelete,
		List: tf.Listing{
			Unlisted: "CloudStack does not say which of its settings an admin has changed, and it changes many itself.",
		},
	}.Build()
}

// Source is the cloudstack_configuration data source.
func Source() *schema.Resource {
	return tf.DataSource("Reads one CloudStack setting, for the whole cloud or for one zone, cluster, storage pool, "+
		"secondary storage, domain or account. Set at most one of the arguments for these. Only admins may use it.",
		tf.Merge(scopeSchema(false), factSchema(), tf.Schema{
			"name":  tf.RequiredText("Whole name of the setting."),
			"value": tf.ComputedText("The value that is in effect. It is empty for a secure setting."),
		}),
		func(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
			k := keyOf(d)
			if err := errors.Join(checkOneScope(tf.ConfigOf(d)), k.checkObject(ctx, m.Client)); err != nil {
				return err
			}
			s, err := find(ctx, m, k)
			if err != nil {
				return err
			}
			d.SetId(k.String())
			return tf.Set(d, tf.Merge(flattenFacts(k, s), tf.Values{"value": readable(s)}))
		})
}

func factSchema() tf.Schema {
	return tf.Schema{
		"category":      tf.ComputedText("Category of the setting, such as `Advanced`."),
		"description":   tf.ComputedText("CloudStack's description of the setting."),
		"type":          tf.ComputedText("Type of the value, such as `Boolean`, `Number` or `String`."),
		"default_value": tf.ComputedText("Value of the setting in a new cloud."),
		"is_dynamic":    tf.Computed(schema.TypeBool, "Whether a change takes effect without a restart."),
		"is_secure":     tf.Computed(schema.TypeBool, "Whether the value is a secret, and so is not in `value`."),
		"scope": tf.ComputedText("Scope of the value: `zone`, `cluster`, `storagepool`, `imagestore`, " +
			"`domain` or `account`. It is empty for the whole cloud."),
	}
}

func flattenFacts(k key, s *setting) tf.Values {
	return tf.Values{
		"category": s.Category, "description": s.Description, "type": cmp.Or(s.Type, "String"),
		"default_value": s.Defaultvalue, "is_dynamic": s.Isdynamic, "is_secure": encrypted(s), "scope": k.scope.name,
	}
}

func readable(s *setting) string {
	if encrypted(s) {
		return ""
	}
	return s.Value
}

func givenAsSecret(config tf.Config) bool {
	return config.Given("secure_value") || config.Given("secure_value_wo")
}

// keepsValue suppresses another spelling of the value, and leaves the value alone if no form of it is written.
func keepsValue(_, old, planned string, d *schema.ResourceData) bool {
	config := tf.ConfigOf(d)
	return d.Id() != "" && config.Known("value") && !givenAsSecret(config) &&
		(!config.Has("value") || sameValue(tf.Get[string](d, "type"), old, planned))
}

func createSetting(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k := keyOf(d)
	unlock, err := m.Client.Lock(ctx, "the setting "+k.String())
	if err != nil {
		return err
	}
	defer unlock()
	before, err := rememberPrevious(ctx, d, m, k)
	if err != nil {
		return err
	}
	k.name = before.Name
	if err := writeValue(ctx, d, m, k, before); err != nil {
		return err
	}
	d.SetId(k.String())
	guard.Record(m, d.Id(), takeover.HasCreated)
	return nil
}

// rememberPrevious stores what a destroy needs, and returns the setting as it is now.
func rememberPrevious(ctx context.Context, d *schema.ResourceData, m *tf.Meta, k key) (*setting, error) {
	s, err := find(ctx, m, k)
	if err != nil {
		return nil, err
	}
	action := restore
	if encrypted(s) {
		action = reset
	} else if !k.global() {
		// The server does not say whether an object has a value of its own. One that equals the global value is taken
		// for inherited.
		wider, err := find(ctx, m, key{name: k.name})
		if err != nil && !errors.Is(err, lookup.ErrMissing) {
			return nil, err
		}
		if err == nil && sameValue(s.Type, s.Value, cmp.Or(wider.Value, wider.Defaultvalue)) {
			action = reset
		}
	}
	return s, tf.Set(d, tf.Values{"previous_value": readable(s), "on_destroy": action})
}

func writeValue(ctx context.Context, d *schema.ResourceData, m *tf.Meta, k key, s *setting) error {
	config := tf.ConfigOf(d)
	if err := checkValue(config, s); err != nil {
		return err
	}
	value := normalise(cmp.Or(tf.SecretOf(d, "secure_value"), tf.Get[string](d, "value")))
	if err := write(ctx, m.Client, k, value); err != nil {
		return err
	}
	warnOfRestart(ctx, k.name, s.Isdynamic)
	return tf.Set(d, tf.Values{"is_secure": givenAsSecret(config)})
}

func readSetting(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k := keyOf(d)
	if err := k.checkObject(ctx, m.Client); err != nil {
		return err
	}
	s, err := find(ctx, m, k)
	if err != nil {
		return err
	}
	values := flattenFacts(k, s)
	asWritten := func(argument string) string {
		written := tf.Get[string](d, argument)
		if encrypted(s) || sameValue(cmp.Or(s.Type, "String"), written, s.Value) {
			return written
		}
		return s.Value
	}
	if encrypted(s) || tf.Get[bool](d, "is_secure") {
		values = tf.Merge(values, tf.FlattenSecret(ctx, d, "secure_value", asWritten("secure_value")),
			tf.Values{"is_secure": true})
	} else {
		values["value"] = asWritten("value")
	}
	return tf.Set(d, values)
}

func updateSetting(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if config := tf.ConfigOf(d); !config.Has("value") && !givenAsSecret(config) {
		return nil
	}
	k := keyOf(d)
	s, err := find(ctx, m, k)
	if err != nil {
		return err
	}
	k.name = s.Name
	return writeValue(ctx, d, m, k, s)
}

func deleteSetting(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k := keyOf(d)
	unlock, err := m.Client.Lock(ctx, "the setting "+k.String())
	if err != nil {
		return err
	}
	defer unlock()
	if guard.Created(m, k.String()) {
		return nil
	}
	if err := k.checkObject(ctx, m.Client); err != nil {
		return err
	}
	s, err := find(ctx, m, k)
	if err != nil {
		return err
	}
	k.name = s.Name
	previous, action := tf.Get[string](d, "previous_value"), tf.Get[string](d, "on_destroy")
	switch {
	case k.global() && action != restore:
		// resetConfiguration is not used, because it would not keep a domain admin to their own domain.
		return write(ctx, m.Client, k, s.Defaultvalue)
	case action == restore:
		return write(ctx, m.Client, k, previous)
	}
	if err := inherit(ctx, m.Client, k); err != nil || action == "" || encrypted(s) {
		return err
	}
	// Older servers answer the reset of a cluster's overprovisioning with success, and keep the value.
	after, err := find(ctx, m, k)
	if err != nil || after.Value != s.Value {
		return err
	}
	wider, err := find(ctx, m, key{name: k.name})
	if err != nil || sameValue(s.Type, after.Value, cmp.Or(wider.Value, wider.Defaultvalue)) {
		return err
	}
	return write(ctx, m.Client, k, previous)
}

const importForms = "NAME and SCOPE/OBJECT/NAME, where SCOPE is zone, cluster, storagepool, imagestore, domain or " +
	"account, and OBJECT is a name or an ID"

func importSetting(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	k, err := parseKey(ctx, m.Client, d.Id())
	if err != nil {
		return err
	}
	s, err := rememberPrevious(ctx, d, m, k)
	if err != nil {
		return err
	}
	k.name = s.Name
	d.SetId(k.String())
	values := tf.Values{"name": k.name}
	if !k.global() {
		values[k.scope.argument] = k.objectID
	}
	return tf.Set(d, values)
}
