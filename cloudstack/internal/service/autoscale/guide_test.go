package autoscale_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccInferenceServiceGuide(t *testing.T) {
	const dir = "../../../../website/examples/guides/inference-service"
	const guide = "../../../../website/templates/guides/inference-service.md.tmpl"
	cloud := acctest.New(t).NeedGPUs()
	if len(cloud.List("listVgpuProfiles", "vgpuprofile", api.Params{"name": "sim-8q"})) == 0 {
		t.Skip("the guide needs the simulator hypervisor's GPUs")
	}
	// The guide's names are fixed, so they get a prefix that is unique and can be swept.
	named, prefix := regexp.MustCompile(`(name += ")(platform|serving|office|inference|grow|shrink)"`), acctest.Name()
	read := func(file string) string {
		return named.ReplaceAllString(acctest.ReadFile(t, dir, file), "${1}"+prefix+`-$2"`)
	}
	w := cloud.Workdir(read("network.tf"))
	for _, file := range []string{"office.tf", "tls.tf", "scaling.tf"} {
		w.WriteFile(file, read(file))
	}
	w.Env = append(w.Env, "TF_VAR_office_key=a-key-for-the-test")
	w.UseCertificate()
	w.Must("apply", "-auto-approve")
	s := &site{Workdir: w, cloud: cloud, t: t, name: "inference"}
	member := s.awaitMembers(1)[0]
	cloud.Check(member, attributes{"vgpuprofilename": "sim-8q"})
	w.NoChanges()

	w.UseCertificate()
	assert.Contains(t, w.Must("apply", "-auto-approve"), "1 added, 1 changed, 1 destroyed")
	assert.Equal(t, member.ID(), s.awaitMembers(1)[0].ID())

	if cloud.Sim != nil { // Others may use GPUs of a real cloud.
		_, sample, _ := strings.Cut(acctest.ReadFile(t, guide), "```text\n")
		sample, _, _ = strings.Cut(sample, "\n```")
		assert.Contains(t, w.Must("plan", "-var=max_instances=20"), sample)
	}
	w.Destroy()
}
