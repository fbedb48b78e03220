package image_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

type attributes = acctest.Attributes

// template returns a cloudstack_template. The simulator hypervisor downloads nothing.
func template(key, name, arguments string) string {
	return fmt.Sprintf(`
resource "cloudstack_template" %q {
  name       = %q
  url        = "http://192.0.2.6/t.qcow2"
  format     = "qcow2"
  hypervisor = "simulator"
  os_type    = "Other Linux (64-bit)"
  %s
}
`, key, name, arguments)
}

func ownTemplates(cloud *acctest.Cloud, filters api.Params) []acctest.Row {
	return cloud.List("listTemplates", "template", filters.With(api.Params{"templatefilter": "self"}))
}

func templateRow(cloud *acctest.Cloud, id string) acctest.Row {
	return cloud.One("listTemplates", "template", api.Params{"templatefilter": "self", "id": id})
}

func needSimulatorHypervisor(t *testing.T, cloud *acctest.Cloud) *acctest.Cloud {
	t.Helper()
	if len(cloud.List("listTemplates", "template",
		api.Params{"templatefilter": "featured", "hypervisor": "Simulator"})) == 0 {
		t.Skip("a real hypervisor would need an image to download")
	}
	return cloud
}

const link = "\nuserdata_link {\nuserdata_id = cloudstack_user_data.u.id\n%s\n}\n"

func TestAccTemplate(t *testing.T) {
	cloud, name := needSimulatorHypervisor(t, acctest.New(t)), acctest.Name()
	userData := fmt.Sprintf("resource \"cloudstack_user_data\" \"u\" {\nname = %[1]q\nuserdata = \"# "+
		"%[1]s\"\nparams = [\"role\"]\n}\n", name)
	inZone := fmt.Sprintf("zone = %q\n", cloud.Zone().Text("name"))
	const checksum = "checksum = \"{MD5}0123456789abcdef0123456789abcdef\"\n"
	w := cloud.Workdir(userData + template("few", name, "") + template("all", name+"-all", `zone = "all"`) +
		template("many", name+"-many", inZone+checksum+`
  display_text            = "Driver image"
  arch                    = "aarch64"
  is_dynamically_scalable = true
  is_extractable          = true
  is_public               = true
  password_enabled        = true
  for_cks                 = true
  tags                    = { driver = "550" }`+fmt.Sprintf(link, `userdata_policy = "append"`)) + `
data "cloudstack_template" "tagged" {
  template_filter = "self"
  tags            = { driver = "550" }
  filter {
    name  = "name"
    value = "^${cloudstack_template.few.name}"
  }
  depends_on = [cloudstack_template.many]
}
data "cloudstack_template" "exact" {
  ` + inZone + `
  filter {
    name  = "name"
    value = cloudstack_template.few.name
  }
  depends_on = [cloudstack_template.all]
}`)
	w.Apply()
	few, many := w.ID("cloudstack_template.few"), w.ID("cloudstack_template.many")
	cloud.Check(templateRow(cloud, few),
		attributes{"crossZones": "true", "displaytext": name, "format": "QCOW2", "ispublic": "false"})
	cloud.Check(templateRow(cloud, many), attributes{
		"crossZones": "false", "displaytext": "Driver image", "arch": "aarch64", "isdynamicallyscalable": "true",
		"isextractable": "true",
		"ispublic":      "true", "passwordenabled": "true", "forcks": "true", "userdatapolicy": "APPEND",
		"tags.0.value": "550",
		"checksum":     "0123456789abcdef0123456789abcdef",
	})
	w.Check("cloudstack_template.few", attributes{"zone": "all", "is_ready": "true"})
	w.Check("cloudstack_template.many",
		attributes{"userdata_link.0.userdata_name": name, "userdata_link.0.userdata_params": "role"})
	w.Check("data.cloudstack_template.tagged",
		attributes{"template_id": many, "size": "5242880", "format": "QCOW2", "account": "admin"})
	w.Check("data.cloudstack_template.exact", attributes{"id": few})
	w.CheckImport(map[string]string{"cloudstack_template.few": few, "cloudstack_template.all": name + "-all",
		"cloudstack_template.many": many})

	cloud.Do("updateTemplate", api.Params{"id": few, "name": name + "-drifted"})
	w.Write(userData + template("few", name, fmt.Sprintf(link, "")) + template("all", name+"-all", inZone) +
		strings.NewReplacer("Other Linux (64-bit)", "Ubuntu 22.04 LTS", `"qcow2"`,
			`"RAW"`).Replace(template("many", name+"-new", inZone+checksum+`
  display_text            = "New image"
  arch                    = "x86_64"
  is_dynamically_scalable = false
  is_extractable          = false
  is_public               = false
  is_featured             = true
  password_enabled        = false
  for_cks                 = false`)))
	assert.Contains(t, w.Apply(), "1 added, 2 changed, 1 destroyed")
	cloud.Check(templateRow(cloud, few), attributes{"name": name, "userdatapolicy": "ALLOWOVERRIDE"})
	cloud.Check(templateRow(cloud, w.ID("cloudstack_template.all")), attributes{"crossZones": "false"})
	cloud.Check(templateRow(cloud, many), attributes{
		"name": name + "-new", "displaytext": "New image", "arch": "x86_64", "isdynamicallyscalable": "false",
		"isextractable": "false",
		"ispublic":      "false", "isfeatured": "true", "passwordenabled": "false", "forcks": "false", "userdataid": "",
		"ostypename": "Ubuntu 22.04 LTS", "format": "RAW",
	})
	assert.Equal(t, acctest.Changes{"cloudstack_template.all": "replace"},
		w.Write(strings.Replace(acctest.ReadFile(t, w.Dir, "main.tf"), inZone, "zone = \"all\"\n", 1)).Plan())

	w.Destroy()
	assert.Empty(t, ownTemplates(cloud, api.Params{"keyword": name}))
}

func TestAccTemplateInProject(t *testing.T) {
	tenant, project := needSimulatorHypervisor(t, acctest.New(t)).Tenant()
	name := acctest.Name()
	scope := fmt.Sprintf("zone = %q\nproject = %q\n", tenant.Zone().ID(), project.Text("name"))
	source := "data \"cloudstack_template\" \"t\" {\n" + scope + "name = cloudstack_template.t.name\n}"
	w := tenant.Workdir(template("t", name, scope+"is_ready_timeout = 900\n"+`tags = { a = "1" }`) + source)
	w.Apply()
	id := w.ID("cloudstack_template.t")
	w.Check("data.cloudstack_template.t", attributes{"id": id, "tags.a": "1"})
	w.CheckImport(map[string]string{"cloudstack_template.t": project.Text("name") + "/" + name})

	unlisted := strings.Replace(template("kvm", name+"-kvm", scope), "simulator", "LXC", 1)
	output := w.Write(template("t", name, scope+"password_enabled = true\nis_extractable = true") +
		unlisted).ApplyFails()
	assert.Contains(t, output, "neither admin nor owner")
	assert.Contains(t, output, "In a project, only an admin can")
	assert.Contains(t, output, "only if a cluster runs the template's hypervisor")
	assert.NotContains(t, w.State(), "cloudstack_template.kvm")
	tenant.Check(templateRow(tenant, id),
		attributes{"projectid": project.ID(), "passwordenabled": "true", "isextractable": "false"})

	tenant.Do("deleteTemplate", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{"cloudstack_template.t": "create"}, w.Write(template("t", name, scope)).Plan())
}

// rewriteReplies puts a proxy before the simulator, for what its one zone and instant downloads never show.
func rewriteReplies(t *testing.T, cloud *acctest.Cloud, w *acctest.Workdir, rewrite func(body string) string) {
	t.Helper()
	w.Through(func(reply http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		cloud.Sim.ServeHTTP(answer, r)
		reply.WriteHeader(answer.Code)
		_, _ = io.WriteString(reply, rewrite(answer.Body.String()))
	})
}

func TestAccTemplateCopiedToAnotherZone(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	zone := cloud.Zone()
	w := cloud.Workdir(template("t", "t", fmt.Sprintf("zone = %q", zone.Text("name"))))
	w.Must("apply", "-auto-approve")
	elsewhere := strings.NewReplacer(zone.ID(), "00000000-0000-4000-8000-000000000002", zone.Text("name"), "other")
	var ownCopyDeleted atomic.Bool
	rewriteReplies(t, cloud, w, func(body string) string {
		row, found := strings.CutPrefix(body, `{"listtemplatesresponse":{"count":1,"template":[`)
		if !strings.HasPrefix(body, `{"listtemplatesresponse"`) {
			return body
		}
		if !found || ownCopyDeleted.Load() {
			return elsewhere.Replace(body)
		}
		return `{"listtemplatesresponse":{"count":2,"template":[` +
			elsewhere.Replace(row[:strings.LastIndex(row, "]")]) + "," + row
	})
	w.NoChanges()
	ownCopyDeleted.Store(true)
	assert.Equal(t, acctest.Changes{"cloudstack_template.t": "update"}, w.Plan())
}

func TestAccTemplateWaitsForItsDownload(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(template("t", "t", "is_ready_timeout = 1"))
	var slowReads atomic.Int64
	rewriteReplies(t, cloud, w, func(body string) string {
		if !strings.Contains(body, `"isready":true`) || slowReads.Add(-1) < 0 {
			return body
		}
		return strings.NewReplacer(`"isready":true`, `"isready":false`, "Download Complete",
			"40% Downloaded").Replace(body)
	})

	slowReads.Store(1000)
	assert.Contains(t, w.ApplyFails(),
		`raise is_ready_timeout. Its status in zone Sandbox-simulator is "40% Downloaded"`)
	w.Check("cloudstack_template.t", attributes{"(status)": "tainted"})
	slowReads.Store(5)
	w.Write(template("t", "t", "")).Must("apply", "-auto-approve")
	w.Check("cloudstack_template.t", attributes{"is_ready": "true"})
	assert.Len(t, ownTemplates(cloud, nil), 1)
}

func TestAccTemplateOnOlderServer(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{Version: "4.18.1.0"})
	w := cloud.Workdir(template("t", "t", "for_cks = true\narch = \"aarch64\""))
	output := w.Fails("plan")
	assert.Contains(t, output, "for_cks needs CloudStack 4.21")
	assert.Contains(t, output, "arch needs CloudStack 4.20")
	w.Write(template("t", "t", "")).Apply()
}

func TestAccTemplateFaults(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	w := cloud.Workdir(strings.Replace(template("t", "t", ""), "http://", "", 1))
	assert.Contains(t, w.Fails("validate"), "url must be a URL")

	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "registerTemplate"})
	w.Write(template("t", "t", "")).Must("apply", "-auto-approve")
	assert.Len(t, ownTemplates(cloud, nil), 1)
	assert.Contains(t, w.Write(template("t", "t", `zone = "nowhere"`)).Fails("plan"), `found no zone named "nowhere"`)

	cloud.Do("deleteTemplate", api.Params{"id": w.ID("cloudstack_template.t")})
	w.Destroy("-refresh=false")
}

func TestAccOfficialTemplates(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	zone := cloud.Zone().ID()
	register := func(name, format, osType string, more api.Params) string {
		cloud.Do("registerTemplate", api.Params{
			"name": name, "format": format, "hypervisor": "Simulator", "url": "http://192.0.2.6/t." +
				strings.ToLower(format), "zoneid": zone,
			"ostypeid": cloud.One("listOsTypes", "ostype", api.Params{"description": osType}).ID(),
		}.With(more))
		return ownTemplates(cloud, api.Params{"name": name})[0].ID()
	}
	many := register("st5-many", "QCOW2", "Ubuntu 22.04 LTS", api.Params{
		"displaytext": "Driver image", "isdynamicallyscalable": "true", "isextractable": "true",
		"passwordenabled": "true",
	})
	cloud.Do("createTags",
		api.Params{"resourceids": many, "resourcetype": "Template", "tags[0].key": "driver", "tags[0].value": "550"})
	cloud.Official("../../../testdata/official/v0.5.0/template",
		"ee4d69ad-295c-46cf-a553-c0af428e9747", zone,
		"6bff2878-8efa-4979-949e-daf306d1f7ae", many,
		"8750f688-2459-4527-9f49-92f80d8f0c3b", register("st5-few", "VHD", "Other Linux (64-bit)", nil),
		"d8219d20-f6c2-4ac1-9a4d-31e4c4b1ef16",
		register("st5-all", "VHD", "Other Linux (64-bit)", api.Params{"zoneid": "-1"}),
	).OpensUnchanged()
}

func TestAccTemplateAndUserDataInUse(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	user, _ := cloud.Account(cloud.Domain(), acctest.PlainUser)
	zone := user.Zone().ID()
	w := user.Workdir(template("t", "t", fmt.Sprintf("zone = %q\nis_featured = true", zone)) +
		"resource \"cloudstack_user_data\" \"u\" {\nname = \"u\"\nuserdata = \"#!/bin/sh\"\n}")
	w.Apply()
	offering := user.One("listNetworkOfferings", "networkoffering",
		api.Params{"name": "DefaultIsolatedNetworkOfferingWithSourceNatService"})
	user.Do("deployVirtualMachine", api.Params{
		"zoneid": zone, "templateid": w.ID("cloudstack_template.t"), "userdataid": w.ID("cloudstack_user_data.u"),
		"serviceofferingid": user.One("listServiceOfferings", "serviceoffering",
			api.Params{"name": "Small Instance"}).ID(),
		"networkids": user.Make("createNetwork", "network",
			api.Params{"name": "n", "zoneid": zone, "networkofferingid": offering.ID()}).ID(),
	})
	output := w.Fails("destroy", "-auto-approve")
	assert.Contains(t, output, "instances using it. Destroyed instances count until they are expunged")
	assert.Contains(t, output, "CloudStack keeps user data while a template or an instance")
	assert.Len(t, w.State(), 2)
}
