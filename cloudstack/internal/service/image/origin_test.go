package image_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// plainNetwork makes a network without a router, in the project with this ID if there is one.
func plainNetwork(admin, user *acctest.Cloud, projectID string) acctest.Row {
	return user.Network(api.Params{
		"networkofferingid": admin.Named("listNetworkOfferings", "networkoffering", acctest.L2Offering).ID(),
		"gateway":           "", "netmask": "", "projectid": projectID,
	})
}

func copiedTemplate(key, name, arguments string) string {
	return fmt.Sprintf("resource \"cloudstack_template\" %q {\nname = %q\nos_type = \"Other Linux (64-bit)\"\n%s\n}\n",
		key, name, arguments)
}

func TestAccTemplatesFromDisksAreShared(t *testing.T) {
	admin, name := acctest.New(t), acctest.Name()
	domain := admin.Domain()
	user, account := admin.Account(domain, acctest.PlainUser)
	colleague, colleagues := admin.Account(domain, acctest.PlainUser)
	project := admin.Make("createProject", "project", api.Params{
		"name": acctest.Name(), "account": account.Text("name"), "domainid": domain.ID(),
	})
	vm := user.Instance(plainNetwork(admin, user, ""),
		api.Params{"startvm": "true", "details[0].SSH.PublicKey": "ssh-ed25519 AAAA", "details[0].keyboard": "us"})
	root := user.One("listVolumes", "volume", api.Params{"virtualmachineid": vm.ID()}).ID()
	snapshot := user.Make("createSnapshot", "snapshot", api.Params{"volumeid": root}).ID()
	fromSnapshot, fromVolume := fmt.Sprintf("snapshot_id = %q\n", snapshot), fmt.Sprintf("volume_id = %q\n", root)
	share := func(arguments string) string {
		return "resource \"cloudstack_template_permission\" \"p\" {\ntemplate_id = cloudstack_template.a.id\n" +
			arguments + "\n}\n"
	}
	toProject := fmt.Sprintf("project_ids = [%q]\n", project.ID())

	w := user.Workdir(copiedTemplate("a", name, "") + copiedTemplate("b", name, fromSnapshot+fromVolume) +
		copiedTemplate("c", name, fromSnapshot+"format = \"RAW\"\nzone = \"all\"") +
		copiedTemplate("d", name, `url = "http://192.0.2.6/t.qcow2"`))
	output := w.Fails("plan")
	for _, want := range []string{
		"a new template needs a source", "snapshot_id conflicts with volume_id", "format goes with url",
		`zone cannot be "all"`, "hypervisor is missing",
	} {
		assert.Contains(t, output, want)
	}

	const options = "is_extractable = true\npassword_enabled = true\nfor_cks = true\n"
	others := copiedTemplate("b", name+"-b", fromVolume)
	w.Write(copiedTemplate("a", name, fromSnapshot+options) + others +
		share(toProject+fmt.Sprintf("accounts = [%q]", colleagues.Text("name"))))
	assert.Contains(t, w.ApplyFails(), `First apply power_state = "stopped" on that instance`)
	user.Do("stopVirtualMachine", api.Params{"id": vm.ID()})
	assert.Contains(t, w.Apply(), "1 added, 0 changed")
	id := w.ID("cloudstack_template.a")
	user.Check(templateRow(user, id), attributes{
		"isready": "true", "isextractable": "true", "passwordenabled": "true", "forcks": "true",
		"details.keyboard": "us", "details.SSH.PublicKey": "",
	})
	given := api.Params{"templatefilter": "sharedexecutable"}
	assert.Equal(t, id, colleague.One("listTemplates", "template", given).ID())
	assert.NotContains(t, w.CheckImport(map[string]string{
		"cloudstack_template.a": name, "cloudstack_template.b": name + "-b", "cloudstack_template_permission.p": name,
	}), "http")

	t.Log("another snapshot replaces a template while the old one exists, and another volume never does")
	newer := user.Make("createSnapshot", "snapshot", api.Params{"volumeid": root}).ID()
	w.Write(copiedTemplate("a", name, fmt.Sprintf("snapshot_id = %q\n", newer)+options) +
		copiedTemplate("b", name+"-b", `volume_id = "11111111-2222-4333-8444-555555555555"`))
	assert.Equal(t, acctest.Changes{"cloudstack_template.a": "replace", "cloudstack_template_permission.p": "delete"},
		w.Plan())

	t.Log("a template outlives its snapshot, and a share can end")
	user.Do("deleteSnapshot", api.Params{"id": snapshot})
	assert.Equal(t, acctest.Changes{"cloudstack_template_permission.p": "delete"}, w.Plan())
	user.Do("deleteSnapshot", api.Params{"id": newer})
	w.Write(copiedTemplate("a", name, fromSnapshot+options) + copiedTemplate("b", name+"-b", "") + share(toProject))
	assert.Contains(t, w.Apply(), "0 added, 1 changed, 0 destroyed")
	assert.Empty(t, colleague.List("listTemplates", "template", given))
	assert.Len(t, user.List("listTemplates", "template", given.With(api.Params{"projectid": project.ID()})), 1)
	assert.Contains(t, w.Fails("plan", "-replace=cloudstack_template.a"), "there is no snapshot with ID")
	w.Destroy()
}

func TestAccFailedDownloadsEndTheWait(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	cloud.Sim.BreakLink("http://192.0.2.6/t.qcow2", "HTTP Server returned 404")
	cloud.Sim.BreakLink(isoURL, "Connection refused")
	output := cloud.Workdir(template("t", "t", "") + iso("i", "i", "bootable = false")).ApplyFails()
	assert.Regexp(t, `the download of the template failed\..*? is "HTTP Server returned 404"`, output)
	assert.Regexp(t, `the download of the ISO failed\..*? is "Connection refused"`, output)
}

func TestAccImagesInSeveralZones(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	first := cloud.Zone()
	second, third := addZone(cloud, "second"), addZone(cloud, "third")
	images := func(zones string) string {
		return template("t", "t", zones) + iso("i", "i", zones+"\nbootable = false")
	}
	w := cloud.Workdir(images(fmt.Sprintf(`zones = [%q, "second"]`, first.ID())))
	w.Apply()
	checkImageZones(t, cloud, first.ID(), second)
	w.CheckImport(map[string]string{"cloudstack_template.t": "t", "cloudstack_iso.i": "i"})

	t.Log("a copy that fails deletes nothing")
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "copyTemplate"})
	cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: "copyIso"})
	w.Write(images(`zones = ["third"]`)).ApplyFails()
	checkImageZones(t, cloud, first.ID(), second)
	assert.Contains(t, w.Apply(), "0 added, 2 changed, 0 destroyed")
	checkImageZones(t, cloud, third)
	w.Write(images(fmt.Sprintf("zone = %q", third))).NoChanges()

	t.Log("a copy that is deleted by hand comes back")
	w.Write(images(`zones = ["second", "third"]`)).Must("apply", "-auto-approve")
	cloud.Do("deleteTemplate", api.Params{"id": w.ID("cloudstack_template.t"), "zoneid": third})
	assert.Contains(t, w.Apply(), "0 added, 1 changed, 0 destroyed")
	checkImageZones(t, cloud, second, third)

	t.Log("a change of zone moves the images")
	assert.Contains(t, w.Write(images(fmt.Sprintf("zone = %q", first.ID()))).Apply(), "0 added, 2 changed, 0 destroyed")
	checkImageZones(t, cloud, first.ID())
}

func TestAccImagesMoveToAnotherZone(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	first := cloud.Zone().ID()
	second, third := addZone(cloud, "second"), addZone(cloud, "third")
	images := func(zone string) string {
		return template("t", "t", fmt.Sprintf("zone = %q", zone)) +
			iso("i", "i", fmt.Sprintf("zone = %q\nbootable = false", zone))
	}
	w := cloud.Workdir(images(first))
	w.Must("apply", "-auto-approve")
	for command, address := range map[string]string{
		"copyTemplate": "cloudstack_template.t", "copyIso": "cloudstack_iso.i",
	} {
		cloud.Do(command, api.Params{"id": w.ID(address), "sourcezoneid": first, "destzoneid": third})
		cloud.Sim.Inject(simulator.Fault{Kind: simulator.FailJob, Command: command})
	}

	t.Log("a copy that fails deletes nothing")
	w.Write(images("second")).ApplyFails()
	checkImageZones(t, cloud, first, third)

	t.Log("a copy that was made by hand stays")
	assert.Contains(t, w.Apply(), "0 added, 2 changed, 0 destroyed")
	checkImageZones(t, cloud, second, third)
	w.Check("cloudstack_template.t", attributes{"zone": "second", "zone_id": second})
	w.Check("cloudstack_iso.i", attributes{"zone": "second", "zone_id": second})

	t.Log("a renamed zone is no other zone")
	cloud.Do("updateZone", api.Params{"id": second, "name": "renamed"})
	w.NoChanges()
	assert.Equal(t, acctest.Changes{"cloudstack_template.t": "replace", "cloudstack_iso.i": "replace"},
		w.Write(images("all")).Plan())
}

// The server would delete such a template in every zone, with the copy that was just made.
func TestAccTemplateWithoutAFileKeepsItsZones(t *testing.T) {
	cloud := acctest.Simulated(t, simulator.Options{})
	first := cloud.Zone().ID()
	addZone(cloud, "second")
	cloud.Do("addCluster", api.Params{
		"clustername": "external", "clustertype": "CloudManaged", "hypervisor": "External", "zoneid": first,
		"podid": cloud.One("listPods", "pod", nil).ID(),
	})
	external := func(key, zones string) string {
		return strings.NewReplacer(`"simulator"`, `"External"`, `"qcow2"`, `"EXTERNAL"`).
			Replace(template(key, key, zones))
	}
	one, two := external("one", fmt.Sprintf("zone = %q", first)), fmt.Sprintf(`zones = [%q, "second"]`, first)
	w := cloud.Workdir(one + external("two", two))
	w.Must("apply", "-auto-approve")
	assert.Contains(t, w.Write(one+external("two", `zones = ["second"]`)).Fails("plan"), "zones cannot lose a zone")
	assert.Equal(t, "replace",
		w.Write(external("one", `zone = "second"`) + external("two", two)).Plan()["cloudstack_template.one"])
}

func addZone(cloud *acctest.Cloud, name string) string {
	return cloud.Make("createZone", "zone", api.Params{
		"name": name, "networktype": "Advanced", "dns1": "192.0.2.6", "internaldns1": "192.0.2.6",
	}).ID()
}

func checkImageZones(t *testing.T, cloud *acctest.Cloud, want ...string) {
	t.Helper()
	for command, key := range map[string]string{"listTemplates": "template", "listIsos": "iso"} {
		var got []string
		for _, row := range cloud.List(command, key, api.Params{key + "filter": "self"}) {
			got = append(got, row.Text("zoneid"))
		}
		assert.ElementsMatch(t, want, got, key)
	}
}
