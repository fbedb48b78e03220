package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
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

func TestAccHealthCheck(t *testing.T) {
	s := &site{Cloud: acctest.Simulated(t, simulator.Options{}), t: t}
	provider := s.Make("addNetworkServiceProvider", "networkserviceprovider", api.Params{
		"name": "Netscaler", "physicalnetworkid": s.One("listPhysicalNetworks", "physicalnetwork", nil).ID(),
	})
	s.Do("updateNetworkServiceProvider", api.Params{"id": provider.ID(), "state": "Enabled"})
	s.Do("createNetworkOffering", api.Params{
		"name": "netscaler", "displaytext": "netscaler", "guestiptype": "Isolated", "traffictype": "Guest",
		"enable": "true", "supportedservices": "SourceNat,Lb", "conservemode": "false",
		"serviceproviderlist[0].service": "SourceNat", "serviceproviderlist[0].provider": "VirtualRouter",
		"serviceproviderlist[1].service": "Lb", "serviceproviderlist[1].provider": "Netscaler",
	})
	s.network = s.addNetwork("netscaler", nil)
	s.addAddress()
	ip := s.addAddress()
	w := s.Workdir(ruleWithPolicies, ip, `health_check { path = "/healthz" }`)
	w.Apply()
	rule := api.Params{"lbruleid": w.ID("cloudstack_loadbalancer_rule.r")}
	check := func(want acctest.Attributes) {
		t.Helper()
		s.Check(s.One("listLBHealthCheckPolicies", "healthcheckpolicies", rule), want)
	}
	w.CheckImport(map[string]string{"cloudstack_loadbalancer_rule.r": rule["lbruleid"]})

	s.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "createLBHealthCheckPolicy"})
	w.Write(ruleWithPolicies, ip, "health_check { interval = 30 }").ApplyFails()
	check(acctest.Attributes{"healthcheckpolicy.#": "1", "healthcheckpolicy.0.pingpath": "/healthz"})
	w.Must("apply", "-auto-approve")
	check(acctest.Attributes{"healthcheckpolicy.0.pingpath": "/", "healthcheckpolicy.0.healthcheckinterval": "30"})
	w.Write(ruleWithPolicies, ip, "").Must("apply", "-auto-approve")
	check(acctest.Attributes{"healthcheckpolicy.#": "0"})
}
