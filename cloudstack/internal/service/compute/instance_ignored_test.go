package compute_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

// stoppedInstances returns an instance on @NET@ for each name, with those arguments.
func stoppedInstances(arguments map[string]string) (config string) {
	for name, body := range arguments {
		config += "resource \"cloudstack_instance\" \"" + name +
			"\" {\n@PLACE@\nnetwork_id = \"@NET@\"\nstart_vm = false\n" + body + "\n}\n"
	}
	return config
}

func TestAccIgnoredArgumentsAreNotSent(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	register := func(mark string) string {
		return s.word(mark, s.Make("registerUserData", "userdata",
			api.Params{"name": mark, "userdata": encoded("#!/" + mark), "params": "role"}).ID())
	}
	first := register("FIRST")
	register("SECOND")
	s.Do("linkUserDataToTemplate",
		api.Params{"templateid": s.template(nil), "userdataid": register("LINKED"), "userdatapolicy": "APPEND"})
	s.network("NET", 1)
	s.offering("TINY", fixed, "", 0)
	s.offering("OPEN", constrained, "", 0)
	keys := s.keyPair("KEY") + "," + s.keyPair("OTHER")
	const tiny, open = "service_offering = \"@TINY@\"\nexpunge = true\n",
		"service_offering = \"@OPEN@\"\nexpunge = true\n"
	ignore := func(name string) string { return "\nlifecycle { ignore_changes = [" + name + "] }" }
	w := s.workdir(stoppedInstances(map[string]string{
		"size":       open + "cpu_number = 1\ndetails = { memory = 32 }",
		"appended":   tiny + `user_data = "#!/old"`,
		"registered": tiny + "userdata_id = \"@FIRST@\"\nuserdata_details = { role = \"a\" }",
		"keys":       tiny + `keypair = "@KEY@"`,
		"variables":  tiny + "power_state = \"running\"\nuserdata_details = { role = \"a\" }",
		"destroyed":  "service_offering = \"@TINY@\"\nname = \"@NAME@\"\nuser_data = \"#!/own\"",
	}))
	w.Must("apply", "-auto-approve")
	state := w.State()
	id := func(name string) string { return state["cloudstack_instance."+name]["id"] }
	userData := func(name string) string {
		text, err := base64.StdEncoding.DecodeString(s.instance(id(name)).Text("userdata"))
		require.NoError(t, err)
		return string(text)
	}
	s.Do("resetSSHKeyForVirtualMachine", api.Params{"id": id("keys"), "keypairs": keys})

	w.Write(s.fill(stoppedInstances(map[string]string{
		"size":       open + "cpu_number = 2\ndetails = { memory = 64 }" + ignore("details"),
		"appended":   tiny + "user_data = \"#!/new\"\ndisplay_name = \"other\"" + ignore("user_data"),
		"registered": tiny + "userdata_id = \"@SECOND@\"\nuserdata_details = { role = \"b\" }" + ignore("userdata_id"),
		"keys":       tiny + `keypair = "@KEY@"` + ignore("keypair"),
		"variables":  tiny + "power_state = \"running\"\nuserdata_details = { role = \"b\" }",
	})))
	s.Sim.ResetRequests()
	w.Apply()
	s.Check(s.instance(id("size")), acctest.Attributes{"cpunumber": "2", "memory": "32"})
	assert.Contains(t, userData("appended"), "#!/old")
	assert.NotContains(t, userData("appended"), "#!/new")
	s.Check(s.instance(id("registered")), acctest.Attributes{"userdataid": first, "userdatadetails": "{role=b}"})
	assert.Equal(t, keys, s.instance(id("keys")).Text("keypairs"))
	assert.Equal(t, 1, strings.Count(userData("variables"), "#!/LINKED"))
	assert.NotContains(t, s.Writes(), "stopVirtualMachine")
	assert.Contains(t, userData("destroyed"), "#!/own", "it can still be recovered")
}

func TestAccRenamedTemplateReplacesNothing(t *testing.T) {
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	template := s.template(nil)
	s.network("NET", 1)
	w := s.workdir(stoppedInstances(map[string]string{"vm": "service_offering = \"Small Instance\"\nexpunge = true"}))
	w.Must("apply", "-auto-approve")
	s.Do("updateTemplate", api.Params{"id": template, "name": "retired"})
	w.NoChanges()
}
