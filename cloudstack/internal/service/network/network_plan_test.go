package network

import (
	"testing"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccRenamedProjectReplacesNothing(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	_, project := cloud.Tenant()
	w := cloud.Workdir(`
resource "cloudstack_network" "l2" {
  name             = %[1]q
  network_offering = "DefaultL2NetworkOffering"
  zone             = %[2]q
  project          = %[3]q
}`, name, cloud.Zone().ID(), project.Text("name"))
	w.Must("apply", "-auto-approve")
	cloud.Do("updateProject", api.Params{"id": project.ID(), "name": name})
	w.NoChanges()
}
