package tenancy

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/takeover"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// RolePermission is the cloudstack_role_permission resource.
func RolePermission() *schema.Resource {
	return tf.Resource{
		Description: "The rules of a role, in order. The first rule that matches a command decides. If none matches, " +
			"CloudStack allows the commands that it marks as open to the role's type. To prevent that, end with a " +
			"rule that denies `*`. Use one such resource for each role. To rename it, use a `moved` block. The " +
			"plan refuses a rename without one, because the role could lose its rules for a moment. It " +
			"also refuses `-replace` without `authoritative`, which could lose `replaced_rules`.\n\n" +
			"Your rules go before all other rules of the role, so a `deny` works on a copy of a built-in role. A " +
			"role has only one rule for each pattern. If it has your pattern already, that rule is changed and " +
			"moved, and it is put back when you remove yours. While the rules change, the role never has a right " +
			"that it has neither before nor after the change.\n\n" +
			"To create an account only once the rules are in place, give it this resource's `role_id`. An import " +
			"takes the ID or the name of the role, and takes all of its rules.",
		Schema: rolePermissionSchema(), Needs: []tf.Need{{Path: "role_id", Kind: kinds.Role}},
		List: tf.Listing{
			Kinds: []api.Kind{kinds.Role}, Keep: customRoles,
			KeepState: func(state tf.Config) bool { return state.Given("permission") },
			Note:      "There is one result for each role that has rules and does not come with CloudStack.",
		},
		Create: applyRoleRules, Read: readRoleRules, Update: applyRoleRules, Delete: deleteRoleRules,
		Import: importRoleRules, Plan: planRoleRules, PlanDelete: warnOfGainedRights, CheckDelete: checkRulesDelete,
		Validate: validateRoleRules, Timeout: timeout, Resumes: true,
	}.Build()
}

var rulePattern = regexp.MustCompile(`^[a-zA-Z0-9*]+$`)

func patternProblem(pattern string) string {
	if !rulePattern.MatchString(pattern) {
		return fmt.Sprintf(`must be one command, in which * stands for any letters, such as "list*", not %q`, pattern)
	}
	return tf.TextProblem(pattern, tf.MaxText)
}

func rolePermissionSchema() tf.Schema {
	return tf.Schema{
		"role_id": {
			Type: schema.TypeString, Required: true, ForceNew: true,
			ValidateDiagFunc: tf.NonZero(tf.UUID("Use the id of a cloudstack_role")),
			Description:      "ID of the role. The roles that come with CloudStack cannot be changed.",
		},
		"authoritative": {
			Type: schema.TypeBool, Optional: true, Default: false,
			Description: "If true, every rule of the role that is not in this resource is deleted for good, also " +
				"those that a copy got from its original. If false, other rules stay, behind yours.",
		},
		"permission": {
			Type: schema.TypeList, Optional: true, Description: "The rules, in the order in which they apply.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"id": tf.ComputedText("ID of the rule."),
				"rule": {
					Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.Check(patternProblem)),
					DiffSuppressFunc: tf.IgnoreCase,
					Description:      "An API command, in which `*` stands for any letters, as in `list*`.",
				},
				"permission": {
					Type: schema.TypeString, Required: true, ValidateDiagFunc: tf.NonZero(tf.OneOf(allow, deny)),
					DiffSuppressFunc: tf.IgnoreCase, Description: "`allow` or `deny`.",
				},
				"description": {
					Type: schema.TypeString, Optional: true, ValidateDiagFunc: tf.Text(tf.MaxText),
					Description: "Description of the rule.",
				},
			}},
		},
		"overriding_rules": {
			Type: schema.TypeList, Elem: &schema.Schema{Type: schema.TypeString}, Computed: true,
			Description: "Patterns of other rules that were moved before yours and contradict them. The next apply " +
				"moves your rules to the front again.",
		},
		"replaced_rules": {
			Type: schema.TypeList, Computed: true,
			Description: "The rules that the role had with the same patterns as yours, so that they can be put back.",
			Elem: &schema.Resource{Schema: tf.Schema{
				"rule":        tf.ComputedText("Pattern of the rule."),
				"permission":  tf.ComputedText("What the rule said: `allow` or `deny`."),
				"description": tf.ComputedText("Description that the rule had."),
				"before":      tf.ComputedText("Pattern of the rule that followed it, if any."),
			}},
		},
	}
}

func validateRoleRules(config tf.Config) (found diag.Diagnostics) {
	var earlier roleRules
	for _, rule := range expandRoleRules(config, "permission") {
		if rule.Pattern != "" && earlier.has(rule.Pattern) {
			found = append(found, diag.Diagnostic{
				Severity: diag.Error, AttributePath: cty.GetAttrPath("permission"),
				Summary: fmt.Sprintf("permission has the rule %q twice, which CloudStack refuses. Remove one",
					rule.Pattern),
			})
		}
		earlier = append(earlier, rule)
	}
	return found
}

func planRoleRules(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	if err := checkRole(ctx, d, m); err != nil {
		return err
	}
	if d.Id() != "" && !tf.Changing(d, "permission", "authoritative") && !tf.StateOf(d).Given("overriding_rules") {
		return errors.Join(d.Clear("overriding_rules"), d.Clear("replaced_rules"))
	}
	warnOfDeletedRules(ctx, d, m.Client)
	return errors.Join(d.SetNewComputed("overriding_rules"), d.SetNewComputed("replaced_rules"))
}

func checkRole(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	if d.Id() != "" {
		return declareRules(m, config, takeover.WillKeep)
	}
	if id := config.String("role_id"); id != "" && m.Client.Configured() {
		if role, err := roleRows.Get(ctx, m.Client, id); err == nil && role.IsDefault {
			return fmt.Errorf("role_id: %w", refuseBuiltIn(role))
		}
	}
	return planNewOwner(ctx, config, m)
}

// warnOfDeletedRules names the rules that authoritative deletes, while they are not in the state to show in the plan.
func warnOfDeletedRules(ctx context.Context, d *schema.ResourceDiff, c *api.Client) {
	config := tf.ConfigOf(d)
	if !config.Bool("authoritative") || tf.StateOf(d).Bool("authoritative") || config.String("role_id") == "" ||
		!config.Known("permission") || !c.Configured() {
		return
	}
	existing, _ := roleOnServer{c, config.String("role_id")}.list(ctx)
	var patterns []string
	for _, rule := range existing.without(expandRoleRules(config, "permission")) {
		patterns = append(patterns, rule.Pattern)
	}
	if len(patterns) > 0 {
		tf.Warn(ctx, "Rules that are not in the configuration will be deleted",
			"authoritative is true, so the role loses these rules: %s.", tf.Enumerate(patterns))
	}
}

func applyRoleRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	role := roleOnServer{m.Client, tf.Get[string](d, "role_id")}
	history, unlock, err := lockRules(ctx, m, role.id)
	if err != nil {
		return err
	}
	defer unlock()
	existing, err := role.list(ctx)
	if err != nil {
		return err
	}
	before, written := expandRoleShare(tf.StateOf(d)), expandRoleRules(tf.PlanOf(d), "permission")
	if d.Id() == "" {
		rulesTakeover.Record(m, role.id, takeover.HasCreated)
		before, *history = history.offered, ruleHistory{created: append(roleRules{}, written...)}
	}
	return changeRoleRules(ctx, d, role, existing, before, written, tf.Get[bool](d, "authoritative"))
}

// changeRoleRules replaces a share of the existing rules by the written ones, and saves what then exists.
func changeRoleRules(
	ctx context.Context, d *schema.ResourceData, role roleOnServer, existing roleRules, before roleShare,
	written roleRules, authoritative bool,
) error {
	wanted, after := before.change(existing, written, authoritative)
	editor := ruleEditor{server: role, rules: slices.Clone(existing)}
	err := editor.change(ctx, wanted)
	if err != nil {
		after = before.join(after)
	}
	if d.Id() == "" {
		d.SetId(role.id)
	}
	// Without authoritative, a failure does not make the other rules this resource's own.
	return tf.KeepState(errors.Join(err, tf.Set(d, after.flatten(editor.rules, false))))
}

func readRoleRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if tf.ConfigOf(d).Has("role_id") {
		return nil // This follows an apply, which has saved what exists.
	}
	existing, err := roleOnServer{m.Client, tf.Get[string](d, "role_id")}.list(ctx)
	if err != nil {
		return goneWithRole(d, err)
	}
	return tf.Set(d, expandRoleShare(tf.StateOf(d)).flatten(existing, tf.Get[bool](d, "authoritative")))
}

func goneWithRole(d tf.Getter, err error) error {
	if api.IsNotFound(err, tf.Get[string](d, "role_id")) {
		return tf.ErrGone
	}
	return err
}

func importRoleRules(ctx context.Context, d *schema.ResourceData, m *tf.Meta) error {
	if err := importRole(ctx, d, m); err != nil {
		return err
	}
	existing, err := roleOnServer{m.Client, d.Id()}.list(ctx)
	if err != nil {
		return err
	}
	return tf.Set(d, tf.Merge(roleShare{}.flatten(existing, true), tf.Values{"role_id": d.Id()}))
}

func expandRoleRules(object tf.Config, key string) (list roleRules) {
	for _, block := range object.Items(key) {
		list = append(list, roleRule{
			Pattern: block.String("rule"), Permission: strings.ToLower(block.String("permission")),
			Description: block.String("description"),
		})
	}
	return list
}
