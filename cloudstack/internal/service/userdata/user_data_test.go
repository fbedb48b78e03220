package userdata_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

type attributes = acctest.Attributes

const (
	userData = `
resource "cloudstack_user_data" "u" {
  name     = %q
  userdata = %q
  %s
}`
	source = `
data "cloudstack_user_data" "u" {
  filter {
    name  = "name"
    value = cloudstack_user_data.u.name
  }
}`
	params = `params = ["role", "index"]`
	script = "#cloud-config\nruncmd:\n\t- echo é hunter2\n"
)

var encodedScript = base64.StdEncoding.EncodeToString([]byte(script))

func TestAccUserDataInProject(t *testing.T) {
	cloud, project := acctest.New(t).Tenant()
	w := cloud.Workdir(userData+source, "boot", script, params)
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT="+project.Text("name"))
	w.Apply()
	id := w.ID("cloudstack_user_data.u")
	cloud.Check(cloud.One("listUserData", "userdata", tf.InProject(project.ID())),
		attributes{"userdata": encodedScript, "params": "index,role"})
	w.Check("data.cloudstack_user_data.u",
		attributes{"userdata_id": id, "userdata": script, "params": "index,role", "project": project.Text("name")})
	w.CheckImport(map[string]string{"cloudstack_user_data.u": project.Text("name") + "/boot"})

	t.Log("the same content in Base64, with no project on the provider any more")
	w.Env = append(w.Env, "CLOUDSTACK_PROJECT=")
	w.Write(userData, "boot", encodedScript, params).NoChanges()

	cloud.Do("deleteUserData", api.Params{"id": id})
	assert.Equal(t, acctest.Changes{"cloudstack_user_data.u": "create"}, w.Plan())
	w.Destroy("-refresh=false")
}

func TestAccUserDataInProjectOnRelease418(t *testing.T) {
	cloud, project := acctest.Simulated(t, simulator.Options{Version: "4.18.0.0"}).Tenant()
	w := cloud.Workdir(userData, "boot", script, fmt.Sprintf("project_id = %q", project.ID()))
	w.Apply()
	w.Check("cloudstack_user_data.u", attributes{"project_id": project.ID(), "account": ""})
	w.CheckImport(map[string]string{"cloudstack_user_data.u": w.ID("cloudstack_user_data.u")})
}

func TestAccUserDataForAnotherAccount(t *testing.T) {
	cloud := acctest.New(t)
	domain := cloud.Domain()
	user, account := cloud.Account(domain, acctest.PlainUser)
	const config = `
resource "cloudstack_user_data" "u" {
  name      = "boot"
  userdata  = base64gzip("#!/bin/sh")
  account   = %q
  domain_id = %q
}`
	w := cloud.Workdir(config, account.Text("name"), domain.ID())
	w.Apply()
	assert.Contains(t, w.Write(config, "nobody", domain.ID()).ApplyFails(), `found no account named "nobody"`)
	user.Check(user.One("listUserData", "userdata", nil),
		attributes{"id": w.ID("cloudstack_user_data.u"), "userdata": w.State()["cloudstack_user_data.u"]["userdata"]})
	w.Write(config, account.Text("name"), domain.ID()).Destroy()
	assert.Empty(t, user.List("listUserData", "userdata", nil))
}

func TestAccUserDataInUseIsKept(t *testing.T) {
	cloud, name := acctest.New(t), acctest.Name()
	w := cloud.Workdir(userData, name, "#!/bin/sh "+name, "")
	w.Must("apply", "-auto-approve")
	id := w.ID("cloudstack_user_data.u")
	instance := cloud.Instance(cloud.Network(nil), api.Params{"userdataid": id})
	assert.Contains(t, w.Write(userData, name, "#!/bin/bash "+name, "").ApplyFails(), "set create_before_destroy")
	cloud.Check(cloud.One("listVirtualMachines", "virtualmachine", api.Params{"id": instance.ID()}),
		attributes{"userdataid": id})
}

func TestAccContentStaysOutOfTheLog(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.ResetAfter, Command: "registerUserData"})
	w := cloud.Workdir(`
variable "content" { sensitive = true }
variable "name" { default = "boot" }
resource "cloudstack_user_data" "u" {
  name     = var.name
  userdata = var.content
}`)
	log := filepath.Join(w.Dir, "log")
	w.Env = append(w.Env, "TF_LOG=WARN", "TF_LOG_PATH="+log, "TF_VAR_content="+script)
	w.Must("apply", "-auto-approve")
	w.Must("apply", "-auto-approve", "-var=name=other", "-var=content="+encodedScript)
	require.NoError(t, os.Remove(filepath.Join(w.Dir, "terraform.tfstate")))
	w.Must("import", "cloudstack_user_data.u", "other")
	w.Must("plan", "-var=name=other")

	logged := acctest.ReadFile(t, log)
	assert.Contains(t, logged, "[WARN]")
	assert.NotContains(t, logged, "hunter2")
	assert.NotContains(t, logged, encodedScript)
}

func TestAccRefusals(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	config, domain := "", cloud.Domain().ID()
	for name, arguments := range map[string]string{
		"a": `account = "admin"`, "b": `params = [for i in range(100) : "p${i}"]`,
		"c": fmt.Sprintf("account = \"admin\"\nproject_id = %q", domain), "d": fmt.Sprintf("domain_id = %q", domain),
	} {
		config += strings.Replace(fmt.Sprintf(userData, "x", "#!", arguments), `"u"`, strconv.Quote(name), 1)
	}
	w := cloud.Workdir("").Write(config)
	output := w.Fails("plan")
	for _, problem := range []string{
		"Set domain_id", "params, joined by commas, has 389 characters", "the owner is given twice", "Set account too",
	} {
		assert.Contains(t, output, problem)
	}
	assert.Contains(t, w.Write(userData, "x", " ", "").Fails("validate"), "userdata must not be empty")
}
