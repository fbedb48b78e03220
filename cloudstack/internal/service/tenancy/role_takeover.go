package tenancy

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var rulesTakeover = takeover.Guard{
	ResourceType: "cloudstack_role_permission",
	Harm:         "the role could be without its rules, and what they deny would be allowed",
}

// The CLI tells a provider neither of create_before_destroy nor, when it then creates, of the old resource.
var errPointlessReplace = errors.New("replacing this resource would change no rule, and under create_before_destroy " +
	"it would lose replaced_rules, so that a destroy could not put them back. Leave it out of -replace and remove " +
	"its replace_triggered_by. An ordinary apply repairs the rules")

// planNewOwner declares a new resource for the role, whose ID is "" if it is not known yet.
func planNewOwner(ctx context.Context, config tf.Config, m *tf.Meta) error {
	roleID := config.String("role_id")
	if roleID != "" && tf.Replaces(ctx) == roleID && config.Given("permission") && !config.Bool("authoritative") {
		return errPointlessReplace
	}
	return rulesTakeover.DeclareCreation(m, roleID, tf.Replaces(ctx))
}

// declareRules declares an intent for each rule. Of two resources of one role, one may go if they share no pattern.
func declareRules(m *tf.Meta, object tf.Config, next takeover.Intent) error {
	for _, rule := range expandRoleRules(object, "permission") {
		thing := fmt.Sprintf("the rule %q of the role %s", rule.Pattern, object.String("role_id"))
		if err := rulesTakeover.Declare(m, thing, next); err != nil {
			return err
		}
	}
	return nil
}

func checkRulesDelete(state tf.Config, m *tf.Meta) error {
	if !state.Given("permission") {
		return nil
	}
	if err := rulesTakeover.Declare(m, state.String("role_id"), takeover.WillDelete); err != nil {
		return err
	}
	return declareRules(m, state, takeover.WillDelete)
}
