package address_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccBalancerChangesItsSources(t *testing.T) {
	const config = `
resource "cloudstack_loadbalancer_rule" "web" {
  name          = "web"
  ip_address_id = %q
  algorithm     = "source"
  public_port   = 80
  private_port  = 80
  member_ids    = [VM_A]
  cidrlist      = [%s]
}`
	for version, inPlace := range map[string]bool{"4.21.0.0": false, "4.22.0.0": true} {
		t.Run(version, func(t *testing.T) {
			s := newSite(t, acctest.Simulated(t, simulator.Options{Version: version}), nil)
			ip := s.addAddress()
			w := s.Workdir(s.config(config, ip, `"203.0.113.0/24"`))
			w.Must("apply", "-auto-approve")
			for _, step := range []struct {
				written, want string
				editable      bool
			}{{`" 198.51.100.0/24"`, "198.51.100.0/24", true},
				{`"2001:DB8::/32", "192.0.2.7"`, "192.0.2.7 2001:db8::/32", false}, {"", "", true}} {
				before := s.One("listLoadBalancerRules", "loadbalancerrule", nil)
				w.Write(s.config(config, ip, step.written)).Apply()
				after := s.One("listLoadBalancerRules", "loadbalancerrule", nil)
				assert.Equal(t, step.want, after.Text("cidrlist"))
				assert.Equal(t, inPlace && step.editable, before.ID() == after.ID())
			}
		})
	}
}
