package userdata_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

func TestAccCNIConfigurationInProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	const address, config = "cloudstack_cni_configuration.c", `
resource "cloudstack_cni_configuration" "c" {
  name       = "calico"
  cni_config = %q
  params     = ["peer", "as"]
  %s
}`
	inProject := fmt.Sprintf("project_id = %q", project.ID())
	w := cloud.Workdir(config, script, inProject)
	w.Must("apply", "-auto-approve")
	cloud.Check(cloud.One("listCniConfiguration", "cniconfig", tf.InProject(project.ID())),
		attributes{"id": w.ID(address), "userdata": encodedScript, "params": "as,peer"})
	w.Write(config, encodedScript, inProject).NoChanges()
	w.CheckImport(map[string]string{address: project.Text("name") + "/calico"})

	cloud.Do("deleteCniConfiguration", api.Params{"id": w.ID(address)})
	assert.Equal(t, acctest.Changes{address: "create"}, w.Plan())
	w.Destroy("-refresh=false")
}
