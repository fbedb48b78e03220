package simulator

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator/engine"
)

func TestGPULimitsAreEnforced(t *testing.T) {
	root := newTestClient(t, Options{})
	domainID := root.create("createDomain", "name=team")
	tenant := root.as("lead", "User", domainID)
	zoneID := root.column("id", "listZones")[0]
	offering := root.create("createServiceOffering", "name=two", "cpunumber=1", "cpuspeed=500", "memory=512",
		"gpucount=2",
		"vgpuprofileid="+root.column("id", "listVgpuProfiles", "name=sim-2q")[0])
	network := tenant.create("createNetwork", "name=n", "zoneid="+zoneID,
		"networkofferingid="+root.column("id", "listNetworkOfferings", "name=DefaultL2NetworkOffering")[0])
	deploy := []string{
		"zoneid=" + zoneID, "serviceofferingid=" + offering, "networkids=" + network, "startvm=false",
		"templateid=" + root.column("id", "listTemplates", "templatefilter=featured")[0],
	}
	limit := func(params ...string) {
		root.call("updateResourceLimit", append(params, "resourcetype=16", "domainid="+domainID)...)
	}

	limit("account=lead", "max=3")
	stopped := tenant.create("deployVirtualMachine", deploy...)
	tenant.refused(codeLimitExceeded, "Account Name = lead", "deployVirtualMachine", deploy...)

	limit("account=lead", "max=1")
	assert.Subset(t, tenant.rows("listAccounts")[0],
		object{"gpulimit": "1", "gputotal": json.Number("2"), "gpuavailable": "-1"})

	limit("account=lead", "max=-1")
	limit("max=2")
	tenant.refused(codeLimitExceeded, "Maximum domain resource limits of Type 'gpu'", "deployVirtualMachine", deploy...)
	tenant.call("destroyVirtualMachine", "id="+stopped)
	tenant.create("deployVirtualMachine", deploy...)
}

func TestRegisterUserKeysByRelease(t *testing.T) {
	for version, isJob := range map[string]bool{"4.22.0.0": false, "4.23.0.0": true} {
		root := newTestClient(t, Options{Version: version})
		older := root.as("lead", "User", "")
		answer := root.exchange("registerUserKeys", "id="+older.column("id", "listUsers")[0])
		assert.Equal(t, isJob, answer["job"] != nil, version)
		assert.Equal(t, isJob, older.result("listZones")["errorcode"] == nil, "whether the older pair works on %s",
			version)
	}
}

// A transcript has one caller, the root admin. These are the real server's answers to others.
func TestTenantsAreKeptInTheirPlace(t *testing.T) {
	root := newTestClient(t, Options{})
	domain := root.create("createDomain", "name=team")
	boss, ann, bob := root.as("boss", "Domain Admin", domain), root.as("ann", "User", domain),
		root.as("bob", "User", domain)
	assert.Equal(t, []string{"Domain Admin", "User"}, boss.column("name", "listRoles"))
	boss.refused(codeInvalid, "requesting to delete itself", "deleteUser", "id="+boss.column("id", "listUsers")[0])
	boss.refused(codeInvalid, "in non-ROOT domain", "createAccount", "accounttype=1", "domainid="+domain,
		"username=x", "password=x", "email=x@example.com", "firstname=x", "lastname=x")
	ann.refused(codeDenied, "for account bob", "createProject", "name=p", "account=bob", "domainid="+domain)
	bob.refused(engine.CodeForbiddenCommand, "in project", "deleteProject", "id="+ann.create("createProject", "name=p"))
	assert.Equal(t, []string{"ann"},
		ann.column("account", "listResourceLimits", "resourcetype=16", "account=bob", "domainid="+domain))
}
