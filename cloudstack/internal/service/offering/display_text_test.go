package offering_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccOmittedAndEmptyDisplayTextDiffer(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	config := func(name, more string) string {
		return fixedConfig(name, more) + diskConfig("d", name, "disk_size = 1\n"+more) +
			"resource \"terraform_data\" \"uses\" { input = [" + fixed + ".display_text, " + disk + ".display_text] }\n"
	}
	w := cloud.Workdir(config(name, ""))
	w.Apply()
	serviceID, diskID := w.ID(fixed), w.ID(disk)
	editOutside := func(text string) {
		cloud.Do("updateServiceOffering", api.Params{"id": serviceID, "name": name, "displaytext": text})
		cloud.Do("updateDiskOffering", api.Params{"id": diskID, "name": name, "displaytext": text})
	}
	applyGives := func(config, want string) {
		t.Helper()
		w.Write(config).Apply()
		assert.Equal(t, []string{want, want},
			[]string{serviceRow(cloud, serviceID).Text("displaytext"), diskRow(cloud, diskID).Text("displaytext")})
	}

	applyGives(config(name, `display_text = ""`), "")
	editOutside(name)
	applyGives(config(name, `display_text = ""`), "")
	editOutside("theirs")
	applyGives(config(name+"-2", "lifecycle { ignore_changes = [display_text] }"), "theirs")
	applyGives(config(name, ""), name)
}
