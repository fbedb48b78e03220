package tenancy_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccOfficialState(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	person := func(username, email, first, last string) api.Params {
		return api.Params{
			"username": username, "email": email + "@example.com", "firstname": first, "lastname": last,
			"password": "dummy-password",
		}
	}
	root, role := cloud.One("listDomains", "domain", nil).ID(),
		cloud.One("listRoles", "role", api.Params{"name": "User"}).ID()
	domain := cloud.Make("createDomain", "domain",
		api.Params{"name": "tq-research", "networkdomain": "research.example"}).ID()
	inTeam := api.Params{"account": "tq-team", "domainid": domain}
	team := cloud.Make("createAccount", "account",
		person("tq-lead", "lead", "Team", "Lead").With(inTeam).With(api.Params{"roleid": role}))
	ops := cloud.Make("createAccount", "account",
		person("tq-ops", "ops", "Ops", "Lead").With(api.Params{"roleid": role}))
	user := cloud.Make("createUser", "user",
		person("tq-second", "second", "Second", "User").With(api.Params{"account": "tq-ops"}))
	project := cloud.Make("createProject", "project",
		inTeam.With(api.Params{"name": "tq-training", "displaytext": "Model training"})).ID()
	cloud.Do("updateResourceLimit", api.Params{"resourcetype": "8", "max": "16", "domainid": domain})
	cloud.Do("updateResourceLimit", inTeam.With(api.Params{"resourcetype": "10", "max": "100"}))
	cloud.Do("updateResourceLimit", inTeam.With(api.Params{"resourcetype": "7", "max": "0"}))
	cloud.Do("updateResourceLimit", api.Params{"resourcetype": "0", "max": "-1", "projectid": project})

	w := cloud.Official("../../../testdata/official/v0.6.0/tenancy",
		"9a3271dc-0055-11f2-872c-9e0230e8fe40", root, "ac25d721-0055-11f2-872c-9e0230e8fe40", role,
		"d07b7d53-b920-4f23-aac0-cd12f10df3c3", domain, "e19ec468-f349-4d80-ad77-5c52bc5b73f9", team.ID(),
		"ddc8aa4c-e201-4c7e-ae93-b952314a543f", ops.ID(), "52148837-e753-4b2f-a8de-4dda67159397", user.ID(),
		"83c7e9a4-dfe6-438d-a4b1-547bd0b336e1", project,
	)
	// Until a refresh, Terraform plans to mark the passwords as sensitive, which the official provider did not. That
	// alone never reaches the provider.
	cloud.Sim.ResetRequests()
	w.NoChanges()
	assert.Subset(t, []string{"cloudstack_account.ops", "cloudstack_account.team", "cloudstack_user.second"},
		slices.Collect(maps.Keys(w.Plan("-refresh=false"))))
	w.Must("apply", "-auto-approve", "-refresh=false")
	assert.Empty(t, cloud.Writes())
	w.OpensUnchanged()
	w.Check("cloudstack_account.ops", attributes{"account": "tq-ops",
		"user_id": cloud.One("listUsers", "user", api.Params{"username": "tq-ops", "listall": "true"}).ID()})

	w.Must("destroy", "-auto-approve", "-target=cloudstack_limits.domain")
	assert.Equal(t, "16", limitOf(cloud, "8", api.Params{"domainid": domain}),
		"nothing is known of an earlier limit, so none is lifted")
}
