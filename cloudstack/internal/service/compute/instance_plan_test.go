package compute_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

var restartWarning = regexp.MustCompile(`Warning: Instance "(\w+)" (\w+ be \w+)`)

func TestAccPlanTellsOfStopsAndSizes(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.Do("updateConfiguration", api.Params{"name": "enable.dynamic.scale.vm", "value": "true"})
	s.word("SCALABLE", s.RegisterTemplate(api.Params{"isdynamicallyscalable": "true"}).ID())
	s.network("NET", 1)
	s.offering("PLAIN", fixed, "", 0)
	s.offering("BIG", fixed.With(api.Params{"cpunumber": "2", "memory": "64"}), "", 0)
	s.offering("SLICE", fixed, "sim-2q", 1)
	s.offering("PAIR", fixed.With(api.Params{"cpunumber": "3", "memory": "96"}), "sim-8q", 2)
	s.keyPair("KEY")
	w := s.workdir(`
variable "then" { default = false }

locals {
  before = {
    gpu = { offering = "@SLICE_NAME@" }, drop = { offering = "@SLICE@" }, idle = { start = false }
    keys = {}, live = {}, later = {}, tags = {}, off = {}, start = {}
  }
  after = {
    gpu = { offering = "@PAIR_NAME@" }, drop = {}, idle = { start = false, offering = "@BIG@" }
    keys = { keys = ["@KEY@"] }, live = { offering = "@BIG@" }, later = {}, tags = { team = "ml" }
    off = { power = "stopped" }, start = { start = false }
  }
  vms = [local.before, local.after][var.then ? 1 : 0]
}

resource "terraform_data" "later" { input = var.then ? "@BIG@" : "@PLAIN@" }

resource "cloudstack_instance" "vm" {
  for_each         = local.vms
  name             = each.key
  zone             = "Sandbox-simulator"
  template         = "@SCALABLE@"
  network_id       = "@NET@"
  service_offering = each.key == "later" ? terraform_data.later.output : try(each.value.offering, "@PLAIN@")
  keypairs         = try(each.value.keys, null)
  power_state      = try(each.value.power, null)
  start_vm         = try(each.value.start, true)
  tags             = { team = try(each.value.team, "none") }
}

output "sizes" {
  value = join(", ", [for key in ["gpu", "drop"] : format("%d CPUs %d MiB [%s]",
    cloudstack_instance.vm[key].cpu_number, cloudstack_instance.vm[key].memory,
    join("", [for g in cloudstack_instance.vm[key].gpu : "${g.count} x ${g.vgpu_profile_name} ${g.video_ram}"]),
  )])
}`)
	const created = `"1 CPUs 32 MiB [1 x sim-2q 2048], 1 CPUs 32 MiB [1 x sim-2q 2048]"`
	output := w.Must("apply", "-auto-approve")
	assert.Contains(t, output, "+ sizes = "+created)
	assert.NotRegexp(t, restartWarning, output)

	output = w.Must("plan", "-var=then=true", "-out=plan")
	warnings := map[string]string{}
	for _, match := range restartWarning.FindAllStringSubmatch(output, -1) {
		warnings[match[1]] = match[2]
	}
	assert.Equal(t, map[string]string{
		"gpu": "will be restarted", "drop": "will be restarted", "keys": "will be restarted",
		"live": "may be restarted", "later": "may be restarted", "off": "will be stopped",
	}, warnings)
	for _, text := range []string{
		"because its GPUs change. GPUs before: 1 x sim-2q (Simulator Graphics Card Pro). GPUs after: 2 x sim-8q (",
		"because its key pairs change", "A restart is possible, because the server can refuse that",
		`instance "start" exists already. To have it stopped, set power_state = "stopped"`,
		`~ vgpu_profile_name = "sim-2q" -> "sim-8q"`,
		"~ sizes = " + created + ` -> "3 CPUs 96 MiB [2 x sim-8q 8192], 1 CPUs 32 MiB []"`,
	} {
		assert.Contains(t, output, text)
	}
	assert.Equal(t, 1, strings.Count(output, "gpu = [] -> (known after apply)"), "only the unknown offering hides GPUs")
	w.Must("apply", "plan")
	w.NoChanges("-var=then=true")
}

// An apply plans each instance again, and the CLI refuses a value that differs from the first plan's.
func TestAccPlanShowsNoSizeThatTheApplyChanges(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.network("NET", 1)
	card := s.One("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-2q"}).Text("gpucardid")
	s.word("CARD", card)
	w := s.workdir(`
variable "step" { default = 1 }

resource "cloudstack_vgpu_profile" "p" {
  gpu_card_id = "@CARD@"
  name        = "slice-${var.step}"
}

resource "cloudstack_service_offering_fixed" "o" {
  for_each   = { replaced = 32 * var.step, kept = 32 }
  name       = each.key
  cpu_number = 1
  cpu_speed  = 100
  memory     = each.value
  gpu { vgpu_profile_id = cloudstack_vgpu_profile.p.id }
}

resource "cloudstack_instance" "vm" {
  for_each = var.step == 1 ? {} : cloudstack_service_offering_fixed.o
  @PLACE@
  service_offering = each.value.name
  network_id       = "@NET@"
  start_vm         = false
}`)
	w.Must("apply", "-auto-approve")
	w.Must("apply", "-auto-approve", "-var=step=2")
	w.Check(`cloudstack_instance.vm["replaced"]`, acctest.Attributes{"memory": "64"})
	w.Check(`cloudstack_instance.vm["kept"]`, acctest.Attributes{"gpu.0.vgpu_profile_name": "slice-2"})
}

const gpuFleets = `
variable "fleets" { type = any }

resource "cloudstack_instance" "vm" {
  for_each = merge([for name, f in var.fleets : { for i in range(f[0]) : "${name}-${i}" => f[1] }]...)
  @PLACE@
  name             = each.key
  service_offering = { one = "@ONE@", four = "@FOUR@" }[each.value]
  network_id       = "@NET@"
  expunge          = true
}`

// The zone has 16 GPUs of profile sim-8q, four on each host.
func TestAccPlanIsHeldAgainstFreeGPUs(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	s.network("NET", 1)
	s.offering("ONE", fixed, "sim-8q", 1)
	s.offering("FOUR", fixed, "sim-8q", 4)
	w := s.workdir(gpuFleets)
	plan := func(fleets string, more ...string) (string, int) {
		s.Sim.ResetRequests()
		output := w.Must(append([]string{"plan", "-var=fleets=" + fleets}, more...)...)
		return output, len(s.Sim.Requests())
	}
	assert.NotContains(t, w.Must("apply", "-auto-approve", `-var=fleets={a=[2,"four"]}`), "The plan asks for")

	output, few := plan(`{a=[2,"four"],b=[12,"one"]}`)
	assert.Contains(t, output, `Warning: The plan asks for 12 GPUs of profile "sim-8q", and 8 are free`)
	output, many := plan(`{a=[2,"four"],b=[40,"one"]}`)
	assert.Contains(t, output, `The plan asks for 40 GPUs of profile "sim-8q", and 8 are free`)
	// Whether two reads share a listing depends on their order, so the count varies a little.
	assert.Less(t, many, few+10, "28 more instances must not cost a request each")

	// One instance is destroyed and the other shrinks.
	output, _ = plan(`{a=[1,"one"],b=[16,"one"]}`, "-refresh=false")
	assert.Contains(t, output, `The plan asks for 17 GPUs of profile "sim-8q", and 16 are free`)
	assert.Contains(t, output, "The zone has 8 free now, and the plan frees 8 more")

	// A replacement takes no more than it gives back, whether it is asked for or follows a taint.
	w.Must("taint", `cloudstack_instance.vm["a-0"]`)
	output, _ = plan(`{a=[2,"four"],b=[8,"one"]}`, `-replace=cloudstack_instance.vm["a-1"]`)
	assert.Contains(t, output, "10 to add, 0 to change, 2 to destroy")
	if strings.Contains(output, "The plan asks for") {
		assert.Contains(t, output, "after all", "a CLI that stalls may get a warning, but then it is withdrawn")
	}
}

func TestAccPlanIsHeldAgainstTheGPUQuota(t *testing.T) {
	admin := acctest.New(t).NeedGPUs()
	domain := admin.Domain()
	manager, _ := admin.Account(domain, acctest.DomainAdmin)
	user, account := admin.Account(domain, acctest.PlainUser)
	limit := api.Params{"resourcetype": "16", "domainid": domain.ID()}
	admin.Do("updateResourceLimit", limit.With(api.Params{"account": account.Text("name"), "max": "3"}))
	s := newSite(t, admin)
	s.offering("FOUR", fixed, "sim-8q", 4)
	config := s.fill(fmt.Sprintf(`
resource "cloudstack_network" "n" {
  name             = "@NAME@"
  cidr             = "10.90.1.0/24"
  network_offering = %q
  zone             = %q
}

resource "cloudstack_instance" "vm" {
  count = 6
  @PLACE@
  service_offering = "@FOUR_NAME@"
  network_id       = cloudstack_network.n.id
}`, acctest.IsolatedOffering, s.zone.Text("name")))

	output := user.Workdir("").Write(config).Must("plan")
	assert.Contains(t, output, fmt.Sprintf("The plan adds 24 GPUs to account %q, whose quota has 3 left",
		account.Text("name")))
	assert.NotContains(t, output, "The plan asks for", "a user may not count devices")

	// The domain has the default limit, which its own row does not show.
	assert.Regexp(t, `The plan adds 24 GPUs to domain "ROOT/`+domain.Text("name")+`", whose quota has 20 left`,
		manager.Workdir("").Write(config).Must("plan"))
}
