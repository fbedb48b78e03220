package quota_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	address = "cloudstack_quota_tariff.t"
	config  = `
resource "cloudstack_quota_tariff" "t" {
  name       = %q
  usage_type = 6
  %s
}`
	sources = `
data "cloudstack_quota_enabled" "q" {}
data "cloudstack_quota" "q" { domain_id = %q }
data "cloudstack_quota_tariff" "t" {
  name       = cloudstack_quota_tariff.t.name
  usage_type = 6
}`
)

func TestAccTariff(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	if cloud.Make("quotaIsEnabled", "isenabled", nil).Text("isenabled") != "true" {
		t.Skip("the server's Quota plugin is off")
	}
	const start = "start_date = \"2090-01-01\"\n"
	domain := cloud.Domain()
	_, account := cloud.Account(domain, acctest.PlainUser)
	cloud.Do("quotaCredits", api.Params{"account": account.Text("name"), "domainid": domain.ID(), "value": "40"})
	w := cloud.Workdir(config+sources, name,
		start+"value = 0.25\ndescription = \"Disks\"\nend_date = \"2091-01-01T12:00:00+02:00\"", domain.ID())
	w.Apply()
	id := w.ID(address)
	onServer := func() acctest.Row { return cloud.One("quotaTariffList", "quotatariff", api.Params{"name": name}) }
	w.Check("data."+address, attributes{
		"tariffs.#": "1", "tariffs.0.id": id, "tariffs.0.tariff_value": "0.250000", "tariffs.0.usage_name": "VOLUME",
	})
	w.Check("data.cloudstack_quota_enabled.q", attributes{"enabled": "true"})
	w.Check("data.cloudstack_quota.q", attributes{
		"quotas.#": "1", "quotas.0.account_id": account.ID(), "quotas.0.quota_enabled": "true",
		"quotas.0.balance": "40",
	})

	w.Write(config, name, start+"value = 0\nend_date = \"2092-01-01\"\nposition = 2").Apply()
	cloud.Check(onServer(), attributes{"tariffValue": "0", "description": "", "position": "2"})
	assert.Contains(t, onServer().Text("endDate"), "2092-01-01T23:59:59")
	assert.NotEqual(t, id, onServer().ID())
	w.Check(address, attributes{"id": id, "tariff_id": onServer().ID()})
	w.CheckImport(map[string]string{address: id})

	// A change outside Terraform makes a new version too, which is drift and not a deletion.
	cloud.Do("quotaTariffUpdate", api.Params{"name": name, "value": "9"})
	assert.Equal(t, acctest.Changes{address: "update"}, w.Plan())
	assert.Contains(t, w.Write(config, name, "value = 0\nstart_date = \"2020-01-01\"").Fails("plan"), "in the past")
	w.Write(config, name, start+"value = 0").Destroy()
	assert.Empty(t, cloud.List("quotaTariffList", "quotatariff", api.Params{"name": name}))
}

func TestAccTariffOnRelease418(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18"})
	w := cloud.Workdir(config, "disks", "value = 1\nactivation_rule = \"true\"")
	w.Must("apply", "-auto-approve")
	w.Write(config, "disks", "value = 2").Apply()
	row := cloud.One("quotaTariffList", "quotatariff", nil)
	cloud.Check(row, attributes{"tariffValue": "2", "activationRule": ""})
	w.Check(address, attributes{"tariff_id": row.Text("uuid")})

	second := cloud.Workdir(config, "disks", "value = 2")
	assert.Contains(t, second.ApplyFails(), `terraform import cloudstack_quota_tariff.NAME "disks"`)
	second.Must("import", address, "disks")
}
