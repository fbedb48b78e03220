package compute_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func (s *site) useTemplate(name string) {
	s.word("PLACE", "zone = \""+s.zone.ID()+"\"\ntemplate = \""+name+"\"")
}

func TestAccNothingIsDestroyedForAReplacementThatCannotBeMade(t *testing.T) {
	s := newTenantSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.offering("OFFERING", fixed, "", 0)
	key := s.keyPair("KEY")
	s.affinityGroup("GROUP", "non-strict host affinity")
	data := s.Make("registerUserData", "userdata", s.scope.With(api.Params{"name": key, "userdata": encoded("#!/a")}))
	s.word("DATA", data.ID())
	const arguments = `start_vm = false
keypair = "@KEY@"
affinity_group_ids = ["@GROUP@"]
userdata_id = "@DATA@"`
	w := s.workdir(s.single(arguments))
	assert.NotContains(t, w.Must("apply", "-auto-approve"), "cannot be found")
	id := w.ID(vmAddress)
	assert.Equal(t, acctest.Changes{vmAddress: "replace"}, w.Plan("-replace="+vmAddress),
		"a plain user sees all it needs")

	s.useTemplate("no such template")
	output := w.Write(s.single(arguments)).ApplyFails()
	assert.Contains(t, output, `template: found no template named "no such template"`)
	assert.Contains(t, output, "refer to that resource's id")

	// Another tenant's public template is never taken for its name.
	stranger, _ := s.admin.Account(s.admin.Domain(), acctest.PlainUser)
	community := stranger.RegisterTemplate(api.Params{"ispublic": "true"})
	s.useTemplate(community.Text("name"))
	assert.Contains(t, w.Write(s.single(arguments)).Fails("plan"), "template: found no template")
	s.useTemplate(community.ID())
	assert.Equal(t, acctest.Changes{vmAddress: "replace"}, w.Write(s.single(arguments)).Plan())

	s.useTemplate(acctest.BuiltInTemplate)
	s.Do("deleteSSHKeyPair", s.scope.With(api.Params{"name": key}))
	output = w.Write(s.single(arguments)).Fails("apply", "-auto-approve", "-replace="+vmAddress)
	assert.Contains(t, output, "keypair: found no key pair")
	s.Check(s.instance(id), acctest.Attributes{"state": "Stopped"})

	s.keyPair("KEY")
	other := s.admin.Make("createProject", "project", api.Params{"name": acctest.Name()})
	s.admin.Later("deleteProject", api.Params{"id": other.ID()})
	output = s.admin.Workdir("").Write(s.single(`project = "` + other.ID() + `"`)).Fails("plan")
	assert.Contains(t, output, "project names one owner, but network_id names an object of the project")
}

func TestAccReplacementMayNameWhatTheSamePlanCreates(t *testing.T) {
	s := newSite(t, acctest.New(t))
	s.network("FRONT", 1)
	s.word("OFFERING", acctest.SmallOffering)
	w := s.workdir(s.single("start_vm = false\nexpunge = true"))
	w.Must("apply", "-auto-approve")
	s.word("OS", s.Template().Text("ostypeid"))
	s.word("ZONE", s.zone.ID())
	output := w.Write(s.fill(`
resource "cloudstack_template" "new" {
  name       = "@NAME@"
  zone       = "@ZONE@"
  os_type    = "@OS@"
  format     = "VHD"
  hypervisor = "Simulator"
  url        = "http://192.0.2.1/@NAME@.vhd"
}
resource "cloudstack_service_offering" "new" {
  name         = "@NAME@"
  display_text = "@NAME@"
  cpu_number   = 1
  cpu_speed    = 100
  memory       = 32
}
resource "cloudstack_instance" "vm" {
  zone             = "@ZONE@"
  template         = cloudstack_template.new.name
  service_offering = cloudstack_service_offering.new.name
  network_id       = "@FRONT@"
  start_vm         = false
  expunge          = true
}`)).Must("apply", "-auto-approve")
	assert.Contains(t, output, "3 added, 0 changed, 1 destroyed")
	assert.NotContains(t, output, "cannot be found")
	s.Check(s.instance(w.ID(vmAddress)), acctest.Attributes{"templateid": w.ID("cloudstack_template.new")})
}
