package affinity_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type attributes = acctest.Attributes

const group = `
resource "cloudstack_affinity_group" "g" {
  name = %q
  type = %q
  %s
}`

func TestAccGroupInProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	named := tf.InProject(project.ID()).With(api.Params{"name": "g"})
	w := cloud.Workdir(group, "g", "Host Anti-Affinity", "")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"))
	w.Apply()
	cloud.Check(cloud.One("listAffinityGroups", "affinitygroup", named),
		attributes{"type": "host anti-affinity", "description": "g"})
	w.CheckImport(map[string]string{"cloudstack_affinity_group.g": "g"})

	t.Log("another spelling of the type, with no project on the provider any more")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT=")
	w.Write(group, "g", "host anti-affinity", "").NoChanges()
	w.Destroy()
	assert.Empty(t, cloud.List("listAffinityGroups", "affinitygroup", named))
}

func TestAccGroupKeepsItsInstances(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	w := cloud.Workdir(group, name, "host affinity", "")
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_affinity_group.g")
	instance := cloud.Instance(cloud.Network(nil), api.Params{"affinitygroupids": id})

	output := w.Write(group, name, "host affinity", `description = "new"`).NoChanges()
	assert.Contains(t, output, "keeps its description")
	for _, output := range []string{
		w.Fails("plan", "-replace=cloudstack_affinity_group.g"),
		w.Write(group, name, "host anti-affinity", "").ApplyFails(),
	} {
		assert.Contains(t, output, `their plans would not show it: "`+instance.Text("name"))
	}
	cloud.One("listAffinityGroups", "affinitygroup", api.Params{"id": id, "virtualmachineid": instance.ID()})

	output = w.Write(group, name+"-2", "host anti-affinity", `description = "new"`).Must("apply", "-auto-approve")
	assert.Contains(t, output, `would no longer be in the group: "`+instance.Text("name"))
	w.Check("cloudstack_affinity_group.g", attributes{"description": "new"})
}

func TestAccLostReplyAndDeletionElsewhere(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "createAffinityGroup"})
	w := cloud.Workdir(group, "g", "host affinity", "")
	w.Must("apply", "-auto-approve")
	cloud.Do("deleteAffinityGroup", api.Params{"id": cloud.One("listAffinityGroups", "affinitygroup", nil).ID()})
	assert.Equal(t, acctest.Changes{"cloudstack_affinity_group.g": "create"}, w.Plan())
	w.Destroy("-refresh=false")
	assert.Contains(t, w.Write(group, "g", "apart", "").Fails("validate"), "type must be one of")
}
