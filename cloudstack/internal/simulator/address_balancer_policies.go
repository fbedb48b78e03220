package simulator

import (
	"cmp"
	"slices"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

var balancerPolicyFamily = family{commands: []command{
	asyncCommand("createLBStickinessPolicy", anyone, createStickiness).answersAs("createLBStickinessPolicy"),
	jobCommand("deleteLBStickinessPolicy", anyone, deleteStickiness).answersAs("deleteLBstickinessrruleresponse"),
	syncCommand("listLBStickinessPolicies", anyone, listStickiness),
	asyncCommand("createLBHealthCheckPolicy", anyone, createHealthCheck),
	jobCommand("deleteLBHealthCheckPolicy", anyone, deleteHealthCheck),
	syncCommand("listLBHealthCheckPolicies", anyone, listHealthChecks),
}}

// balancerProvider names the network's load balancer, or is "" if it has none.
func (n *network) balancerProvider() string {
	for _, service := range n.offering.serviceReplies() {
		if service.Name == "Lb" && len(service.Providers) > 0 {
			return service.Providers[0].Name
		}
	}
	return ""
}

// balancerCapabilities returns those capabilities of the network's load balancer that not every one has.
func (s *Server) balancerCapabilities(n *network) []string {
	switch {
	case n.balancerProvider() == "Netscaler":
		return []string{"HealthCheckPolicy", "SslTermination"}
	case s.AtLeast("4.22"):
		return []string{"SslTermination"}
	}
	return nil
}

// networkServiceReply is a service as a network has it. Only the capabilities that differ are modelled.
type networkServiceReply struct {
	serviceReply
	Capabilities []balancerCapabilityReply `json:"capability,omitempty"`
}

type balancerCapabilityReply struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (s *Server) networkServices(n *network) []networkServiceReply {
	return each(n.offering.serviceReplies(), func(service serviceReply) networkServiceReply {
		r := networkServiceReply{serviceReply: service}
		if service.Name == "Lb" {
			r.Capabilities = each(s.balancerCapabilities(n),
				func(name string) balancerCapabilityReply { return balancerCapabilityReply{name, "true"} })
		}
		return r
	})
}

// A stickinessPolicy keeps a client on one member of a rule.
type stickinessPolicy struct {
	record
	rule                      *addressRule
	name, method, description string
	params                    map[string]string
}

var stickinessParams = map[string][]string{
	"lbcookie":    {"cookie-name", "mode", "nocache", "indirect", "postonly", "domain"},
	"appcookie":   {"cookie-name", "length", "holdtime", "request-learn", "prefix", "mode"},
	"sourcebased": {"tablesize", "expire"},
}

// rulePolicyFields start the one row that holds a rule's policies. They name a project's own account.
type rulePolicyFields struct {
	RuleID   string `json:"lbruleid"`
	Account  string `json:"account"`
	DomainID string `json:"domainid"`
	Domain   string `json:"domain"`
}

func (r *addressRule) policyFields() rulePolicyFields {
	return rulePolicyFields{r.ID, r.account.name, r.account.domain.ID, r.account.domain.name}
}

type stickinessReply struct {
	ID          string            `json:"id"`
	Name        string            `json:"name"`
	Method      string            `json:"methodname"`
	Description string            `json:"description,omitempty"`
	ForDisplay  bool              `json:"fordisplay,omitempty"`
	Params      map[string]string `json:"params"`
}

type ruleStickinessReply struct {
	rulePolicyFields
	Policies []stickinessReply `json:"stickinesspolicy"`
}

func (s *Server) stickinessOf(r *addressRule) []*stickinessPolicy {
	return where(s, func(y *stickinessPolicy) bool { return y.rule == r })
}

func (c *call) ruleStickinessReply(r *addressRule) ruleStickinessReply {
	return ruleStickinessReply{r.policyFields(), each(c.stickinessOf(r), func(y *stickinessPolicy) stickinessReply {
		return stickinessReply{y.ID, y.name, y.method, y.description, c.isRoot(), y.params}
	})}
}

type policyRule struct {
	Rule *addressRule `param:"lbruleid,required"`
}

func createStickiness(c *call, p struct {
	policyRule
	Name, MethodName string `param:",required"`
	Description      string
	Param            paramMap
}) (work, error) {
	if err := c.checkBalancer(p.Rule); err != nil {
		return work{}, err
	}
	known := stickinessParams[fold(p.MethodName)]
	if known == nil {
		return work{}, invalid("Failed to match Stickiness method name for LB rule:%d", p.Rule.Num)
	}
	for _, entry := range p.Param {
		if !slices.Contains(known, fold(entry["name"])) {
			return work{}, invalid("Failed : Stickiness policy does not support param name :%s",
				cmp.Or(entry["name"], "null"))
		}
	}
	old := c.stickinessOf(p.Rule)
	y := insert(c, &stickinessPolicy{
		rule: p.Rule, name: p.Name, method: p.MethodName, description: p.Description, params: storedPairs(p.Param),
	})
	return work{ID: y.ID, Abort: func() { erase(c, y) }, Run: func() (reply, error) {
		for _, replaced := range old {
			erase(c, replaced)
		}
		return one("stickinesspolicies", c.ruleStickinessReply(p.Rule)), nil
	}}, nil
}

func deleteStickiness(c *call, p struct {
	Policy *stickinessPolicy `param:"id,required"`
}) (reply, error) {
	if p.Policy.Removed {
		return reply{}, invalid("Invalid Stickiness policy id value: %d", p.Policy.Num)
	}
	if err := c.checkBalancer(p.Policy.rule); err != nil {
		return reply{}, err
	}
	erase(c, p.Policy)
	return success, nil
}

// listRulePolicies answers with the rule's one row, or with none for a deleted rule.
func listRulePolicies[R any](c *call, r *addressRule, key string, render func(*addressRule) R) (reply, error) {
	if r.Removed {
		return listOf[R](key, 0, nil), nil
	}
	if err := c.checkBalancer(r); err != nil {
		return reply{}, err
	}
	return listOf(key, 1, []R{render(r)}), nil
}

func listStickiness(c *call, p policyRule) (reply, error) {
	return listRulePolicies(c, p.Rule, "stickinesspolicies", c.ruleStickinessReply)
}

// A healthCheck asks the members of a rule for a path.
type healthCheck struct {
	record
	rule     *addressRule
	settings healthCheckReply
}

type healthCheckReply struct {
	ID        string `json:"id"`
	Path      string `json:"pingpath"`
	Timeout   int    `json:"responsetime"`
	Interval  int    `json:"healthcheckinterval"`
	Healthy   int    `json:"healthcheckthresshold"`
	Unhealthy int    `json:"unhealthcheckthresshold"`
}

type ruleHealthReply struct {
	rulePolicyFields
	Policies []healthCheckReply `json:"healthcheckpolicy"`
}

func (s *Server) ruleHealthReply(r *addressRule) ruleHealthReply {
	checks := where(s, func(h *healthCheck) bool { return h.rule == r })
	return ruleHealthReply{r.policyFields(), each(checks, func(h *healthCheck) healthCheckReply { return h.settings })}
}

func createHealthCheck(c *call, p struct {
	policyRule
	PingPath                                                            string
	ResponseTimeout, IntervalTime, HealthyThreshold, UnhealthyThreshold int
}) (work, error) {
	const refusal = "Failed to create HealthCheck policy: "
	switch err := c.checkBalancer(p.Rule); {
	case p.IntervalTime > 0 && p.ResponseTimeout > p.IntervalTime:
		return work{}, failure(engine.CodeMalformed, refusal+"Monitor interval must be greater than response timeout")
	case err != nil:
		return work{}, err
	case !slices.Contains(c.balancerCapabilities(p.Rule.network), "HealthCheckPolicy"):
		return work{}, failure(engine.CodeMalformed, refusal+"Validation Failed (HealthCheck Policy is not "+
			"supported by LB Provider for the LB rule:%s)", p.Rule)
	case len(c.ruleHealthReply(p.Rule).Policies) > 0:
		return work{}, failure(engine.CodeMalformed, refusal+"Already policy attached  for the LB Rule:%s", p.Rule)
	}
	h := insert(c, &healthCheck{rule: p.Rule})
	h.settings = healthCheckReply{
		h.ID, cmp.Or(p.PingPath, "/"), cmp.Or(p.ResponseTimeout, 2), cmp.Or(p.IntervalTime, 5),
		cmp.Or(p.HealthyThreshold, 2), cmp.Or(p.UnhealthyThreshold, 1),
	}
	return work{ID: h.ID, Abort: func() { erase(c, h) }, Run: func() (reply, error) {
		return one("healthcheckpolicies", c.ruleHealthReply(p.Rule)), nil
	}}, nil
}

func deleteHealthCheck(c *call, p struct {
	Check *healthCheck `param:"id,required"`
}) (reply, error) {
	if p.Check.Removed {
		return reply{}, invalid("Invalid HealthCheck policy id value: %d", p.Check.Num)
	}
	if err := c.checkBalancer(p.Check.rule); err != nil {
		return reply{}, err
	}
	erase(c, p.Check)
	return success, nil
}

func listHealthChecks(c *call, p policyRule) (reply, error) {
	return listRulePolicies(c, p.Rule, "healthcheckpolicies", c.ruleHealthReply)
}
