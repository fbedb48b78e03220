package tenancy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccOnboardingGuide(t *testing.T) {
	const guide = "../../../../website/examples/guides/onboarding-a-team"
	cloud := acctest.New(t).NeedGPUs()
	if len(cloud.List("listGpuCards", "gpucard", api.Params{"vendorid": "1234", "deviceid": "5678"})) == 0 {
		t.Skip("the guide needs the simulator hypervisor's GPUs")
	}
	team := acctest.Name()
	w := cloud.Workdir(acctest.ReadFile(t, guide, "main.tf"))
	w.WriteFile("team.tf", acctest.ReadFile(t, guide, "team.tf"))
	w.Env = append(w.Env, "TF_VAR_team="+team, "TF_VAR_password=guide-secret")
	w.Apply()
	w.Check("output", attributes{"gpus.limit": "4", "gpus.used": "4", "gpus.available": "0"})
	assert.NotContains(t, w.StateText(), "guide-secret")
	offering := w.ID("cloudstack_service_offering_fixed.two_gpus")
	cloud.Check(cloud.One("listServiceOfferings", "serviceoffering", api.Params{"id": offering}),
		attributes{"domainid": w.ID("cloudstack_domain.team")})

	output := w.Fails("apply", "-auto-approve", "-var=instances=3")
	for _, want := range []string{"Type = 'gpu'", "Project Name = " + team + "-training", "Resource Limit = 4",
		"That is over the quota"} {
		assert.Contains(t, output, want)
	}
	assert.Contains(t, output, `The plan adds 2 GPUs to project "`+team+`-training", whose quota has 0 left`)
	assert.Contains(t, output, `The plan adds 2 GPUs to domain "ROOT/`+team+`", whose quota has 0 left`)
	instances := cloud.List("listVirtualMachines", "virtualmachine",
		api.Params{"projectid": w.ID("cloudstack_project.training")})
	assert.Len(t, instances, 2)
	for _, instance := range instances {
		cloud.Check(instance, attributes{"state": "Running", "username": team + "-lead", "gpucount": "2"})
	}

	w.Destroy()
	assert.Empty(t, cloud.List("listDomains", "domain", api.Params{"name": team, "listall": "true"}))
}
