package address

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

const appCookie = "AppCookie"

var stickinessMethods = []string{"LbCookie", appCookie, "SourceBased"}

// A valueForm is what the value of a stickiness parameter must look like. The server copies most values into the
// router's configuration unchecked, and one wrong word there stops every later change to the network's rules.
type valueForm struct {
	pattern *regexp.Regexp
	advice  string
}

func form(pattern, advice string) valueForm {
	return valueForm{regexp.MustCompile("^(" + pattern + ")$"), advice}
}

var (
	flagForm   = form("true", `"true", because CloudStack takes every value for that. To turn it off, leave it out`)
	cookieForm = form(`[\w.-]+`, "made of letters, digits, dots, hyphens and underscores")
	periodForm = form(`\d{1,9}[smhd]`, "a number with one of the units s, m, h and d, such as 30m")

	stickinessParams = map[string]map[string]valueForm{
		"LbCookie": {
			"cookie-name": cookieForm, "domain": cookieForm, "nocache": flagForm, "indirect": flagForm,
			"postonly": flagForm, "mode": form("insert|rewrite|prefix", "insert, rewrite or prefix"),
			"holdtime": form(`\d{1,9}`, "a number of minutes"),
		},
		appCookie: {
			"cookie-name": cookieForm, "name": cookieForm, "length": form(`\d{1,9}`, "a number"), "prefix": flagForm,
			"holdtime": periodForm, "request-learn": flagForm,
			"mode": form("path-parameters|query-string", "path-parameters or query-string"),
		},
		"SourceBased": {
			"expire": periodForm, "holdtime": form(`\d{1,9}`, "a number of minutes"),
			"tablesize": form(`\d{1,9}[kmg]`, "a number with one of the units k, m and g, such as 200k"),
		},
	}
)

func stickinessSchema() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, MaxItems: 1,
		Description: "Sends the requests of one client to the same member. A policy that was made outside Terraform " +
			"stays until you write this block or import the rule.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"method": {
				Type: schema.TypeString, Required: true, DiffSuppressFunc: tf.IgnoreCase,
				ValidateDiagFunc: tf.NonZero(tf.OneOf(stickinessMethods...)),
				Description: "`SourceBased` goes by the client's address. `LbCookie` sets a cookie, and so needs " +
					"plain HTTP or the protocol `ssl`. `AppCookie` follows a cookie of the application, and does not " +
					"work on a virtual router.",
			},
			"params": {
				Type: schema.TypeMap, Elem: &schema.Schema{Type: schema.TypeString}, Optional: true,
				Description: "Settings of the method. On a virtual router, `SourceBased` takes `tablesize` and " +
					"`expire`. `LbCookie` takes `cookie-name`, `mode` and `domain`, and `nocache`, `indirect` and " +
					"`postonly` with the value `true`.",
			},
		}},
	}
}

func validateStickiness(config tf.Config) (found diag.Diagnostics) {
	method := tf.Canonical(config.String("stickiness.0.method"), stickinessMethods...)
	forms, params := stickinessParams[method], config.StringMap("stickiness.0.params")
	if forms == nil || !config.Known("stickiness.0.params") {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(params)) {
		if want, known := forms[key]; !known {
			found = append(found, diag.Errorf("stickiness.params has %q, which the method %s does not know. Use %s",
				key, method, strings.Join(slices.Sorted(maps.Keys(forms)), ", "))...)
		} else if !want.pattern.MatchString(params[key]) {
			found = append(found, diag.Errorf("stickiness.params entry %q must be %s", key, want.advice)...)
		}
	}
	return found
}

type stickiness struct {
	ID     string            `json:"id"`
	Method string            `json:"methodname"`
	Params map[string]string `json:"params"`
	State  string            `json:"state"`
}

// stateRevoked marks a policy that the server is removing.
const stateRevoked = "Revoked"

func listStickiness(ctx context.Context, c *api.Client, ruleID string) (found []stickiness, err error) {
	type row struct {
		Policies []stickiness `json:"stickinesspolicy"`
	}
	rows, err := api.ListerOf[row](kinds.StickinessPolicies).ListShared(ctx, c, api.Params{"lbruleid": ruleID})
	for _, r := range rows {
		found = append(found, r.Policies...)
	}
	return slices.DeleteFunc(found, func(s stickiness) bool { return s.State == stateRevoked }), err
}

func flattenStickiness(d tf.Getter, policies []stickiness) []tf.Values {
	if len(policies) == 0 {
		return nil
	}
	method := tf.Canonical(policies[0].Method, tf.Get[string](d, "stickiness.0.method"))
	return []tf.Values{{"method": method, "params": policies[0].Params}}
}

// changeStickiness needs no delete for a change, because a new policy takes the old one's place in one step.
func (b *balancerChange) changeStickiness(ctx context.Context) error {
	s, planned := api.SDK.LoadBalancer, tf.PlanOf(b.d)
	if !planned.Given("stickiness") {
		policies, err := listStickiness(ctx, b.client, b.d.Id())
		for i := 0; err == nil && i < len(policies); i++ {
			p := s.NewDeleteLBStickinessPolicyParams(policies[i].ID)
			err = b.exec(ctx, api.Build(s.DeleteLBStickinessPolicy, p))
		}
		return err
	}
	method := tf.Canonical(planned.String("stickiness.0.method"), stickinessMethods...)
	params, pairs := planned.StringMap("stickiness.0.params"), api.Params{}
	for i, key := range slices.Sorted(maps.Keys(params)) { // cloudstack-go misspells this map.
		pairs[fmt.Sprintf("param[%d].name", i)], pairs[fmt.Sprintf("param[%d].value", i)] = key, params[key]
	}
	p := s.NewCreateLBStickinessPolicyParams(b.d.Id(), method, method)
	return b.exec(ctx, api.Build(s.CreateLBStickinessPolicy, p).With(pairs))
}
