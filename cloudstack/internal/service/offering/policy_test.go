package offering_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccStoragePolicy(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{StoragePolicies: []string{"Gold", "Silver", "Twin", "Twin"}})
	policies := cloud.List("listVsphereStoragePolicies", "StoragePolicy", api.Params{"zoneid": cloud.Zone().ID()})
	gold, silver := policies[0].ID(), policies[1].ID()
	const diskAddress, config = "cloudstack_disk_offering.o", `
resource "cloudstack_service_offering_unconstrained" "o" {
  name           = "service"
  storage_policy = %q
}
resource "cloudstack_disk_offering" "o" {
  name           = "disk"
  disk_size      = 1
  storage_policy = %q
}`
	w := cloud.Workdir(config, " gold", silver)
	w.Apply()
	cloud.Check(serviceRow(cloud, w.ID(unconstrained)), acctest.Attributes{"vspherestoragepolicy": "Gold"})
	w.Check(unconstrained,
		acctest.Attributes{"storage_policy_id": gold, "storage_policy_name": "Gold", "service_offering_details.%": ""})
	w.Check(diskAddress, acctest.Attributes{"storage_policy": silver, "storage_policy_name": "Silver", "details.%": ""})
	assert.Contains(t, w.CheckImport(map[string]string{unconstrained: "service", diskAddress: "disk"}), `"Silver"`)
	assert.Equal(t, acctest.Changes{diskAddress: "replace"}, w.Write(config, gold, "").Plan())

	output := w.Write(config, "Bronze", "Twin").Fails("plan")
	assert.Contains(t, output, `no policy named "Bronze". They have "Gold", "Silver"`)
	assert.Contains(t, output, "is ambiguous. Use one of these IDs: "+policies[2].ID())
}
