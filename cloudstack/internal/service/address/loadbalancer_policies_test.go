package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const ruleWithPolicies = `
resource "cloudstack_loadbalancer_rule" "r" {
  name          = "tfacc-policies"
  ip_address_id = %q
  algorithm     = "roundrobin"
  public_port   = 80
  private_port  = 8000
  %s
}`

func stickiness(method, params string) string {
	return "stickiness {\n method = \"" + method + "\"\n params = {" + params + "}\n}\n"
}

func TestAccStickiness(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	s := &site{Cloud: cloud, t: t, scope: api.Params{"projectid": project.ID()}}
	s.network = s.addNetwork(isolatedOffering, nil)
	ip := s.addAddress()
	w := s.Workdir(ruleWithPolicies, ip, stickiness("lbcookie", `cookie-name = "session", nocache = true`))
	w.Apply()
	rule := api.Params{"lbruleid": w.ID("cloudstack_loadbalancer_rule.r")}
	check := func(want acctest.Attributes) {
		t.Helper()
		s.Check(s.One("listLBStickinessPolicies", "stickinesspolicies", rule), want)
	}
	check(acctest.Attributes{"stickinesspolicy.0.params.cookie-name": "session"})
	w.CheckImport(map[string]string{"cloudstack_loadbalancer_rule.r": rule["lbruleid"]})

	w.Write(ruleWithPolicies, ip, stickiness("SourceBased", "")).Apply()
	check(acctest.Attributes{"stickinesspolicy.#": "1", "stickinesspolicy.0.methodname": "SourceBased"})
	w.Write(ruleWithPolicies, ip, "").Must("apply", "-auto-approve")
	check(acctest.Attributes{"stickinesspolicy.#": "0"})

	t.Log("a rule without the block keeps a policy that was made by hand")
	s.Do("createLBStickinessPolicy", rule.With(api.Params{"name": "by hand", "methodname": "LbCookie"}))
	w.NoChanges()

	output := w.Write(ruleWithPolicies, ip, stickiness("AppCookie", "")+"health_check {}").Fails("plan")
	assert.Contains(t, output, "VirtualRouter, has no health checks")
	assert.Contains(t, output, "cannot run the method AppCookie")
	output = w.Write(ruleWithPolicies, ip,
		stickiness("LbCookie", `nocache = false, domain = "a b", size = 1`)+"health_check { timeout = 9 }").
		Fails("validate")
	for _, cause := range []string{`"nocache" must be "true"`, `"domain" must be`, "does not know", "interval of 5"} {
		assert.Contains(t, output, cause)
	}
	w.Write(ruleWithPolicies, ip, "")
}
