package compute_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccChangingGPUsGuide(t *testing.T) {
	const dir = "../../../../website/examples/guides/changing-gpus"
	const guide = "../../../../website/templates/guides/changing-gpus.md.tmpl"
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	w := s.workdir(acctest.ReadFile(t, dir, "main.tf"))
	apply := func(file string, more ...string) string {
		w.WriteFile("terraform.tfvars", acctest.ReadFile(t, filepath.Join(dir, file)))
		return w.Must(append([]string{"apply", "-auto-approve"}, more...)...)
	}
	w.Must("apply", "-auto-approve")
	last := w.ID("cloudstack_instance.worker[2]")

	assert.Contains(t, apply("1-add.tfvars"), "1 added, 0 changed, 0 destroyed")
	assert.Contains(t, w.Fails("plan", "-var=generation=v2"), "allow_stop_for_update is false")

	output := apply("2-move.tfvars", "-target=cloudstack_instance.worker[0]")
	_, sample, _ := strings.Cut(acctest.ReadFile(t, guide), "```text\n")
	sample, _, _ = strings.Cut(sample, "```")
	for line := range strings.Lines(sample) {
		assert.Contains(t, output, strings.Join(strings.Fields(line), " "))
	}
	assert.Equal(t, []string{"sim-2q"}, s.gpus(last))

	assert.Contains(t, apply("2-move.tfvars"), "0 added, 2 changed, 0 destroyed")
	assert.Contains(t, apply("3-remove.tfvars"), "0 added, 3 changed, 1 destroyed")
	assert.NotContains(t, w.NoChanges(), "service offering was")
	w.Check("output", acctest.Attributes{"gpus.0": "1 x sim-8q", "gpus.2": "1 x sim-8q"})
	assert.Equal(t, []string{"sim-8q"}, s.gpus(last))
	assert.Equal(t, "Running", s.instance(last).Text("state"))
}
