package image_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

const isoURL = "http://192.0.2.6/k8s.iso"

func iso(key, name, arguments string) string {
	return fmt.Sprintf("resource \"cloudstack_iso\" %q {\nname = %q\nurl = %q\n%s\n}\n", key, name, isoURL, arguments)
}

func attachment(key, iso, instanceID string) string {
	return fmt.Sprintf("resource \"cloudstack_attach_iso\" %q {\niso_id = cloudstack_iso.%s.id\n"+
		"virtual_machine_id = %q\n}\n", key, iso, instanceID)
}

func TestAccISOsInAProject(t *testing.T) {
	admin, name := needSimulatorHypervisor(t, acctest.New(t)), acctest.Name()
	user, project := admin.Tenant()
	network := plainNetwork(admin, user, project.ID())
	vm := user.Instance(network, nil)
	scope := fmt.Sprintf("zone = %q\nproject = %q\n", user.Zone().ID(), project.ID())
	instance := func(key, arguments string) string {
		return fmt.Sprintf("resource \"cloudstack_instance\" %[1]q {\nname = %[1]q\nnetwork_id = %q\n"+
			"service_offering = \"Small Instance\"\nexpunge = true\n%s%s\n}\n", key, network.ID(), scope, arguments)
	}
	const (
		linux     = "os_type = \"Other Linux (64-bit)\"\n"
		installer = "iso = cloudstack_iso.installer.id\nhypervisor = \"simulator\"\n"
		custom    = "override_disk_offering = \"Custom\"\n"
	)
	base := iso("installer", name, scope+linux) + instance("installed", installer+custom+"root_disk_size = 3") +
		attachment("a", "tools", vm.ID())

	w := user.Workdir(iso("a", name, scope) + iso("b", name, scope+linux+"bootable = false") +
		iso("installer", name, scope+linux) + instance("c", installer) + instance("d", installer+custom))
	output := w.Fails("plan")
	for _, want := range []string{
		"a bootable ISO needs it", "CloudStack drops it for an ISO that is not bootable",
		"override_disk_offering is missing", "root_disk_size is missing",
	} {
		assert.Contains(t, output, want)
	}
	output = w.Write(instance("a", "") + instance("b", `iso = "x"`) +
		instance("c", "template = \"t\"\nhypervisor = \"KVM\"")).Fails("validate")
	for _, want := range []string{"template is missing", "hypervisor is missing", "hypervisor goes with iso"} {
		assert.Contains(t, output, want)
	}

	w.Write(base + iso("tools", name+"-tools", scope+"bootable = false\ntags = { kind = \"tools\" }") +
		"data \"cloudstack_iso\" \"tools\" {\n" + scope + "name = cloudstack_iso.tools.name\n}").Apply()
	tools, installed := w.ID("cloudstack_iso.tools"), w.ID("cloudstack_instance.installed")
	row := func(id string) acctest.Row {
		return user.One("listVirtualMachines", "virtualmachine", api.Params{"id": id, "projectid": project.ID()})
	}
	user.Check(row(vm.ID()), attributes{"isoid": tools})
	user.Check(row(installed), attributes{"isoid": w.ID("cloudstack_iso.installer"), "state": "Running"})
	w.Check("cloudstack_instance.installed", attributes{"root_disk_size": "3", "iso_name": name, "template": ""})
	w.Check("data.cloudstack_iso.tools", attributes{"id": tools, "bootable": "false", "tags.kind": "tools"})
	within := project.Text("name") + "/"
	// The server hides the URL from a project's members, and generated configuration needs it.
	w.Env = append(w.Env, "CLOUDSTACK_API_KEY="+admin.APIKey, "CLOUDSTACK_SECRET_KEY="+admin.SecretKey)
	w.CheckImport(map[string]string{
		"cloudstack_iso.installer": within + name, "cloudstack_iso.tools": tools,
		"cloudstack_attach_iso.a": within + vm.Text("name") + "/" + name + "-tools",
	})
	w.Env = w.Env[:len(w.Env)-2]
	imported := user.Workdir(fmt.Sprintf("import {\nto = cloudstack_instance.i\nid = %q\n}", installed))
	assert.Empty(t, imported.Plan("-generate-config-out=generated.tf"))
	assert.Regexp(t, `iso += "`+name, acctest.ReadFile(t, imported.Dir, "generated.tf"))

	t.Log("an ISO changes in place, a full drive is refused, and taking out the installer is no drift")
	user.Do("detachIso", api.Params{"virtualmachineid": installed})
	base += iso("tools", name+"-new", scope+linux+"display_text = \"Tools\"\npassword_enabled = true")
	assert.Contains(t, w.Write(base+attachment("b", "installer", vm.ID())).ApplyFails(), "has no free CD drive")
	w.Write(base).NoChanges()
	user.Check(user.One("listIsos", "iso", api.Params{"id": tools}), attributes{
		"name": name + "-new", "displaytext": "Tools", "bootable": "true", "ostypename": "Other Linux (64-bit)",
		"passwordenabled": "true",
	})
	admin.Do("destroyVirtualMachine", api.Params{"id": installed, "expunge": "true"})
	w.Destroy()
	user.Check(row(vm.ID()), attributes{"isoid": ""})
}
