package autoscale_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

const (
	groupAddress   = "cloudstack_autoscale_vm_group.g"
	profileAddress = "cloudstack_autoscale_vm_profile.p"
)

// A site is a network with an address, and a directory with a whole autoscale group on it.
type site struct {
	*acctest.Workdir
	cloud            *acctest.Cloud
	t                *testing.T
	network, address string
	// name is that of the rule and of the group in the configuration.
	name string
}

// service sets no optional argument. Tests add those in place of the comments.
const service = `
data "cloudstack_counter" "cpu" {
  name             = "VM CPU - average percentage"
  counter_provider = "VirtualRouter"
}
resource "cloudstack_loadbalancer_rule" "g" {
  name          = "tfacc-rule"
  ip_address_id = "ADDRESS"
  algorithm     = "roundrobin"
  public_port   = 80
  private_port  = 8000
  # rule
}
resource "cloudstack_condition" "busy" {
  counter_id          = data.cloudstack_counter.cpu.id
  relational_operator = "gt"
  threshold           = 1000
  # busy
}
resource "cloudstack_condition" "idle" {
  counter_id          = data.cloudstack_counter.cpu.id
  relational_operator = "LT"
  threshold           = 0
}
resource "cloudstack_autoscale_policy" "up" {
  action        = "scaleup"
  condition_ids = [cloudstack_condition.busy.id]
  duration      = 3600
  # up
}
resource "cloudstack_autoscale_policy" "down" {
  action        = "SCALEDOWN"
  condition_ids = [cloudstack_condition.idle.id]
  duration      = 7200
}
resource "cloudstack_autoscale_vm_profile" "p" {
  zone             = "Sandbox-simulator"
  service_offering = "Small Instance"
  template         = "CentOS 5.6 (64-bit) no GUI (Simulator)"
  # profile
}
resource "cloudstack_autoscale_vm_group" "g" {
  lbrule_id            = cloudstack_loadbalancer_rule.g.id
  vm_profile_id        = cloudstack_autoscale_vm_profile.p.id
  min_members          = 1
  max_members          = 2
  scaleup_policy_ids   = [cloudstack_autoscale_policy.up.id]
  scaledown_policy_ids = [cloudstack_autoscale_policy.down.id]
  # group
}
# more`

// newSite takes the ID of the project that holds everything, or "".
func newSite(t *testing.T, cloud *acctest.Cloud, projectID string) *site {
	s := &site{cloud: cloud, t: t, name: "g", network: cloud.Network(api.Params{"projectid": projectID}).ID()}
	s.address = cloud.Make("associateIpAddress", "ipaddress", api.Params{"networkid": s.network}).ID()
	s.Workdir = cloud.Workdir("")
	s.Env = append(s.Env, "CLOUDSTACK_PROJECT="+projectID)
	return s.edit()
}

// edit writes the service with these pairs of old and new text, in place of those of the last call.
func (s *site) edit(oldNew ...string) *site {
	s.Write(strings.NewReplacer(append(oldNew, "ADDRESS", s.address)...).Replace(service))
	return s
}

func (s *site) group() acctest.Row {
	s.t.Helper()
	return s.cloud.One("listAutoScaleVmGroups", "autoscalevmgroup",
		api.Params{"id": s.ID("cloudstack_autoscale_vm_group." + s.name), "listall": "true", "projectid": "-1"})
}

func (s *site) profile() acctest.Row {
	s.t.Helper()
	return s.cloud.One("listAutoScaleVmProfiles", "autoscalevmprofile",
		api.Params{"id": s.ID(profileAddress), "listall": "true", "projectid": "-1"})
}

func (s *site) members() []acctest.Row {
	s.t.Helper()
	return s.cloud.List("listLoadBalancerRuleInstances", "loadbalancerruleinstance",
		api.Params{"id": s.ID("cloudstack_loadbalancer_rule." + s.name)})
}

func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 5*time.Minute)
	defer cancel()
	require.NoError(s.t, api.Poll(ctx, what, func() (bool, error) { return done(), nil }))
}

// awaitMembers returns the rule's members once the group has that many and has stopped scaling.
func (s *site) awaitMembers(count int) []acctest.Row {
	s.t.Helper()
	s.await(fmt.Sprint(count, " members"), func() bool {
		return len(s.members()) == count && s.group().Text("state") == "ENABLED"
	})
	return s.members()
}
