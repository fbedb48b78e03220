package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccMistypedAndReplacedKeysAndGroups(t *testing.T) {
	s := newTenantSite(t, acctest.New(t))
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	key := s.scope.With(api.Params{"name": s.keyPair("KEY")})
	config := func(keyed, grouped string) string {
		const running = "service_offering = \"@TINY@\"\npower_state = \"running\"\n"
		return s.fill(stoppedInstances(map[string]string{"keyed": running + keyed, "grouped": running + grouped}))
	}
	w := s.Workdir("").Write(config(`keypair = "@KEY@"`, ""))
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "key pair was replaced")

	s.Do("deleteSSHKeyPair", key)
	s.Do("createSSHKeyPair", key)
	fresh := s.fill(stoppedInstances(map[string]string{"new": "service_offering = \"@TINY@\"\nkeypair = \"@KEY@y\""}))
	output := w.Write(config(`keypair = "@KEY@x"`, `affinity_group_names = ["@NAME@"]`) + fresh).ApplyFails()
	assert.Contains(t, output, s.fill(`found no key pair named "@KEY@y". The nearest are "@KEY@"`))
	assert.Contains(t, output, "The instance's key pair was replaced")
	assert.Contains(t, output, s.fill(`found no key pair named "@KEY@x". The nearest are "@KEY@"`))
	assert.Contains(t, output, s.fill(`found no affinity group named "@NAME@"`))
	assert.NotContains(t, output, "as it was before", "neither was stopped and started again")
}
