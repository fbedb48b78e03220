package offering_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccRemovingIgnoredArgumentsKeepsTheOffering(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	const lease, iops = "lease_duration = 3\nlease_expiry_action = \"stop\"\n", "min_iops = 1\nmax_iops = 2\n"
	config := func(lease, iops, bounds string) string {
		return fixedConfig("a", lease+"disk_storage {\ncustomized_iops = true\n"+iops+"}") +
			"resource \"cloudstack_service_offering_unconstrained\" \"o\" {\nname = \"b\"\n}\n" +
			"resource \"cloudstack_service_offering\" \"o\" {\nname = \"c\"\ncpu_number = 1\ncpu_speed = 1\nmemory = 64\n" + bounds + "}\n"
	}
	w := cloud.Workdir(config(lease, iops, "max_memory = 99\n"))
	assert.Contains(t, w.Must("apply", "-auto-approve"), "CloudStack ignored")
	wantIDs := []string{w.ID(fixed), w.ID(unconstrained), w.ID(older)}
	// The official provider left whole blocks of such values in the state.
	w.WriteFile("terraform.tfstate", regexp.MustCompile(`"disk_storage":\s*\[\]`).
		ReplaceAllString(acctest.ReadFile(t, w.Dir, "terraform.tfstate"), `"disk_storage": [{"min_iops": 1, "max_iops": 2}]`))

	assert.Contains(t, w.Write(config("", "", "")).Must("apply", "-auto-approve"), "0 added, 3 changed, 0 destroyed")
	assert.NotContains(t, w.NoChanges(), "ignored")
	kept := []string{w.ID(fixed), w.ID(unconstrained), w.ID(older)}
	assert.Equal(t, wantIDs, kept)

	// A value that the server did store can only go with the offering.
	cloud.Do("updateConfiguration", api.Params{"name": "instance.lease.enabled", "value": "true"})
	w.Write(config(lease, "", "")).Must("apply", "-auto-approve")
	assert.Equal(t, acctest.Changes{fixed: "replace"}, w.Write(config("", "", "")).Plan())
}
