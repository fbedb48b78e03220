package acctest

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

// A failureLog keeps the failures of a check, where a test would end with them.
type failureLog struct {
	testing.TB
	failures []string
}

func (l *failureLog) Errorf(format string, args ...any) {
	l.failures = append(l.failures, fmt.Sprintf(format, args...))
}

func TestCheckOfStateRefusesPathsThatCannotExist(t *testing.T) {
	w := &Workdir{Dir: t.TempDir(), t: t}
	w.WriteFile(stateFile, `{"resources": [{"type": "thing", "name": "t", "instances": [{"attributes": {
		"name": "n", "project": null, "details": null, "tags": {"a": "1"}, "gpu": [{"count": null}], "disk": []
	}}]}]}`)
	for path, passes := range map[string]bool{
		"project": true, "details.key": true, "details.%": true, "tags.b": true, "gpu.0.count": true, "(status)": true,
		"projcet": false, "gpu.0.cuont": false, "gpu.1.count": false, "disk.0.size": false, "gpu.count": false,
		"tags": false, "tags.#": false, "gpu": false, "name.x": false, "name": false,
	} {
		log := &failureLog{TB: t}
		w.t = log
		w.Check("thing.t", Attributes{path: ""})
		assert.Equal(t, passes, len(log.failures) == 0, "%s: %v", path, log.failures)
	}
}

func TestCheckOfRowRefusesFieldsThatAreNeverSent(t *testing.T) {
	for field, passes := range map[string]bool{"storagetags": true, "storagetgas": false, "name": false} {
		log := &failureLog{TB: t}
		(&Cloud{t: log}).Check(Row{"name": "n"}, Attributes{field: ""})
		assert.Equal(t, passes, len(log.failures) == 0, "%s: %v", field, log.failures)
	}
}

func TestAccFixturesOfATenant(t *testing.T) {
	tenant, project := New(t).Tenant()
	inProject := api.Params{"projectid": project.ID()}
	tier := tenant.Network(inProject.With(api.Params{"vpcid": tenant.VPC(inProject).ID()}))
	template := tenant.RegisterTemplate(inProject)
	tenant.Check(tenant.Instance(tier, api.Params{"templateid": template.ID()}), Attributes{
		"state": "Stopped", "projectid": project.ID(), "templateid": template.ID(), "nic.0.networkid": tier.ID(),
	})
	own := tenant.Instance(tenant.Network(nil), nil)
	tenant.Check(own, Attributes{"projectid": "", "templatename": BuiltInTemplate})
}
