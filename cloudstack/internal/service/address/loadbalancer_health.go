package address

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// The server's defaults, in seconds.
const defaultHealthInterval, defaultHealthTimeout = 5, 2

func healthCheckSchema() *schema.Schema {
	number := func(fallback int, description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, Default: fallback, ValidateDiagFunc: tf.NonZero(tf.AtLeast(1)),
			Description: description,
		}
	}
	return &schema.Schema{
		Type: schema.TypeList, Optional: true, MaxItems: 1,
		Description: "Sends traffic only to the members that answer an HTTP request. It needs a load balancer such " +
			"as NetScaler. A virtual router refuses it, and always checks only that a member accepts connections. A " +
			"check that was made outside Terraform stays until you write this block or import the rule.",
		Elem: &schema.Resource{Schema: tf.Schema{
			"path": {
				Type: schema.TypeString, Optional: true, Default: "/", Description: "The path that is requested.",
				ValidateDiagFunc: tf.NonZero(tf.Check(func(path string) string {
					if !strings.HasPrefix(path, "/") || strings.ContainsAny(path, " \r\n") {
						return "must start with a slash and hold no spaces, as in /healthz"
					}
					return tf.TextProblem(path, tf.MaxText)
				})),
			},
			"interval": number(defaultHealthInterval, "The number of seconds between two checks."),
			"timeout": number(defaultHealthTimeout,
				"The number of seconds to wait for an answer. It must not be longer than `interval`."),
			"healthy_threshold":   number(2, "How many checks in a row must pass before a member gets traffic."),
			"unhealthy_threshold": number(1, "How many checks in a row must fail before a member is left out."),
		}},
	}
}

func validateHealthCheck(config tf.Config) diag.Diagnostics {
	check := config.At("health_check.0")
	interval, timeout := defaultHealthInterval, defaultHealthTimeout
	if check.Has("interval") {
		interval = check.Int("interval")
	}
	if check.Has("timeout") {
		timeout = check.Int("timeout")
	}
	if interval > 0 && timeout > interval {
		return diag.Errorf("health_check.timeout is %d seconds, which is longer than the interval of %d. Shorten it",
			timeout, interval)
	}
	return nil
}

type healthCheck struct {
	ID        string `json:"id"`
	Path      string `json:"pingpath"`
	Interval  int    `json:"healthcheckinterval"`
	Timeout   int    `json:"responsetime"`
	Healthy   int    `json:"healthcheckthresshold"`
	Unhealthy int    `json:"unhealthcheckthresshold"`
	State     string `json:"state"`
}

func listHealthChecks(ctx context.Context, c *api.Client, ruleID string) (found []healthCheck, err error) {
	type row struct {
		Policies []healthCheck `json:"healthcheckpolicy"`
	}
	rows, err := api.ListerOf[row](kinds.HealthCheckPolicies).ListShared(ctx, c, api.Params{"lbruleid": ruleID})
	for _, r := range rows {
		found = append(found, r.Policies...)
	}
	return slices.DeleteFunc(found, func(h healthCheck) bool { return h.State == stateRevoked }), err
}

func flattenHealthCheck(checks []healthCheck) []tf.Values {
	if len(checks) == 0 {
		return nil
	}
	h := checks[0]
	return []tf.Values{{
		"path": h.Path, "interval": h.Interval, "timeout": h.Timeout, "healthy_threshold": h.Healthy,
		"unhealthy_threshold": h.Unhealthy,
	}}
}

func expandHealthCheck(block tf.Config) healthCheck {
	return healthCheck{
		Path: block.String("path"), Interval: block.Int("interval"), Timeout: block.Int("timeout"),
		Healthy: block.Int("healthy_threshold"), Unhealthy: block.Int("unhealthy_threshold"),
	}
}

// changeHealthCheck deletes before it creates, since a rule can have only one. If that fails, the old one is put back.
func (b *balancerChange) changeHealthCheck(ctx context.Context) error {
	old, err := listHealthChecks(ctx, b.client, b.d.Id())
	if err != nil {
		return err
	}
	return api.FinishOrUndo(ctx, func(ctx context.Context) error {
		s := api.SDK.LoadBalancer
		for _, h := range old {
			err := b.exec(ctx, api.Build(s.DeleteLBHealthCheckPolicy, s.NewDeleteLBHealthCheckPolicyParams(h.ID)))
			if err != nil {
				return err
			}
		}
		if planned := tf.PlanOf(b.d); planned.Given("health_check") {
			return b.addHealthCheck(ctx, expandHealthCheck(planned.At("health_check.0")))
		}
		return nil
	}, func(ctx context.Context) error {
		left, err := listHealthChecks(ctx, b.client, b.d.Id())
		if err != nil || len(left) > 0 || len(old) == 0 {
			return err
		}
		return b.addHealthCheck(ctx, old[0])
	})
}

func (b *balancerChange) addHealthCheck(ctx context.Context, h healthCheck) error {
	p := api.SDK.LoadBalancer.NewCreateLBHealthCheckPolicyParams(b.d.Id())
	p.SetPingpath(h.Path)
	p.SetIntervaltime(h.Interval)
	p.SetResponsetimeout(h.Timeout)
	p.SetHealthythreshold(h.Healthy)
	p.SetUnhealthythreshold(h.Unhealthy)
	return b.exec(ctx, api.Build(api.SDK.LoadBalancer.CreateLBHealthCheckPolicy, p))
}
