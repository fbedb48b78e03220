package configuration

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var guard = takeover.Guard{
	ResourceType: "cloudstack_configuration",
	Harm:         "the setting could get its earlier value while the configuration holds it",
}

func planSetting(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if err := errors.Join(checkOneScope(config), declare(ctx, d, m)); err != nil {
		return err
	}
	hasValue := config.Has("value") || givenAsSecret(config)
	switch {
	case d.Id() == "" && !hasValue:
		return errors.New(`value is needed. Write "" for an empty value, or use secure_value for a secret`)
	case !hasValue, d.Id() != "" && !tf.Changing(d, "value", "secure_value", "secure_value_wo_version"):
		return nil
	case d.Id() != "":
		if err := d.SetNew("is_secure", givenAsSecret(config)); err != nil {
			return err
		}
	}
	k := expandKey(config)
	if k.name == "" || !m.Client.Configured() {
		return nil
	}
	// An object that does not exist yet has the global value's type.
	if k.objectID == "" || k.checkObject(ctx, m.Client) != nil {
		k = key{name: k.name}
	}
	s, err := find(ctx, m, k)
	if err != nil {
		return err
	}
	warnOfRestart(ctx, s.Name, s.Isdynamic)
	return checkValue(config, s)
}

func declare(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if d.Id() != "" {
		return guard.Declare(m, d.Id(), takeover.WillKeep)
	}
	id := ""
	if k := expandKey(tf.ConfigOf(d)); k.name != "" && (k.global() || k.objectID != "") {
		id = k.String()
	}
	return guard.DeclareCreation(m, id, tf.Replaces(ctx))
}

func checkDelete(state tf.Config, m *tf.Meta) error {
	return guard.Declare(m, state.String("id"), takeover.WillDelete)
}

func checkValue(config tf.Config, s *setting) error {
	if encrypted(s) && config.Given("value") {
		return fmt.Errorf("value: %s is a secure setting, and a plan would print its value. Rename the argument to "+
			"secure_value, or use secure_value_wo", s.Name)
	}
	if !config.Known("value") || !config.Known("secure_value") || !config.Known("secure_value_wo") {
		return nil
	}
	value := cmp.Or(config.String("secure_value_wo"), config.String("secure_value"), config.String("value"))
	if wanted := typeProblem(s.Type, value); wanted != "" {
		return fmt.Errorf("value: the setting %s takes %s", s.Name, wanted)
	}
	return nil
}

func planDelete(ctx context.Context, state tf.Config, _ *tf.Meta) {
	warnOfRestart(ctx, state.String("name"), state.Bool("is_dynamic"))
}

func warnOfRestart(ctx context.Context, name string, dynamic bool) {
	if !dynamic {
		tf.Warn(ctx, "The setting needs a restart", "CloudStack says that a change of %s takes effect only after "+
			"every management server is restarted.", name)
	}
}
