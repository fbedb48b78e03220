package address

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// featureArguments are those that not every load balancer supports.
var featureArguments = []string{"health_check", "stickiness", "certificate_id"}

type networkService struct {
	Name         string       `json:"name"`
	Providers    []lookup.Row `json:"provider"`
	Capabilities []lookup.Row `json:"capability"`
}

func (s networkService) can(capability string) bool {
	return slices.ContainsFunc(s.Capabilities, func(c lookup.Row) bool { return c.Name == capability })
}

// checkFeatures refuses those of the changing arguments that the network's load balancer does not support.
func checkFeatures(
	ctx context.Context, c *api.Client, rule tf.Config, networkID string, changes func(argument string) bool,
) error {
	asks := func(argument string) bool { return rule.Given(argument) && changes(argument) }
	if networkID == "" || !slices.ContainsFunc(featureArguments, asks) {
		return nil
	}
	type row struct {
		Name     string           `json:"name"`
		Services []networkService `json:"service"`
	}
	network, err := api.ListerOf[row](kinds.Network).Get(ctx, c, networkID)
	if err != nil {
		return nil //nolint:nilerr // A missing network is reported as a need, and the server has the last word.
	}
	at := slices.IndexFunc(network.Services, func(s networkService) bool { return s.Name == "Lb" })
	if at < 0 || len(network.Services[at].Providers) == 0 {
		return nil
	}
	service := network.Services[at]
	balancer := fmt.Sprintf("the load balancer of the network %q, %s,", network.Name, service.Providers[0].Name)
	var refusals []error
	if asks("health_check") && !service.can("HealthCheckPolicy") {
		refusals = append(refusals, fmt.Errorf("health_check: %s has no health checks. Remove the block. A virtual "+
			"router still leaves out the members that do not accept connections", balancer))
	}
	if asks("certificate_id") && !service.can("SslTermination") {
		refusals = append(refusals, fmt.Errorf("certificate_id: %s cannot end TLS. A virtual router can from "+
			"CloudStack 4.22 on. Use the protocol tcp, and end TLS on the members", balancer))
	}
	// The server writes the keyword appsession, which the router's HAProxy no longer has.
	if asks("stickiness") && strings.EqualFold(rule.String("stickiness.0.method"), appCookie) &&
		strings.HasSuffix(service.Providers[0].Name, "VirtualRouter") {
		refusals = append(refusals, fmt.Errorf("stickiness: %s cannot run the method AppCookie, although CloudStack "+
			"offers it. Use LbCookie or SourceBased", balancer))
	}
	return errors.Join(refusals...)
}

// planFeatures is [checkFeatures] for a plan, as far as the network is known.
func planFeatures(ctx context.Context, d *schema.ResourceDiff, m *tf.Meta) error {
	config := tf.ConfigOf(d)
	changes := func(argument string) bool { return d.Id() == "" || tf.Changing(d, argument) }
	if !m.Client.Configured() ||
		!slices.ContainsFunc(featureArguments, func(name string) bool { return config.Given(name) && changes(name) }) {
		return nil
	}
	networkID := config.String("network_id")
	if !config.Given("network_id") {
		if ip, err := addresses.Get(ctx, m.Client, config.String("ip_address_id")); err == nil {
			networkID = ip.Associatednetworkid
		}
	}
	return checkFeatures(ctx, m.Client, config, networkID, changes)
}

func (b *balancerChange) changePolicies(ctx context.Context) error {
	if b.d.HasChange("stickiness") {
		if err := b.changeStickiness(ctx); err != nil {
			return err
		}
	}
	if b.d.HasChange("health_check") {
		return b.changeHealthCheck(ctx)
	}
	return nil
}

// readPolicies reads the policies that the state has, or both after an import. A rule that never had the blocks thus
// keeps what was made by hand, and costs no further request.
func readPolicies(ctx context.Context, d *schema.ResourceData, c *api.Client) (tf.Values, error) {
	values := tf.Values{"stickiness": nil, "health_check": nil}
	if tf.Get[int](d, "stickiness.#") > 0 || tf.Imported(ctx) {
		policies, err := listStickiness(ctx, c, d.Id())
		if err != nil {
			return nil, err
		}
		values["stickiness"] = flattenStickiness(d, policies)
	}
	if tf.Get[int](d, "health_check.#") > 0 || tf.Imported(ctx) {
		checks, err := listHealthChecks(ctx, c, d.Id())
		if err != nil {
			return nil, err
		}
		values["health_check"] = flattenHealthCheck(checks)
	}
	return values, nil
}
