package compute_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccChangingGPUsGuide(t *testing.T) {
	const dir = "../../../../website/examples/guides/changing-gpus"
	s := newSite(t, acctest.Simulated(t, simulator.Options{}))
	w := s.workdir(acctest.ReadFile(t, dir, "main.tf"))
	apply := func(file string, more ...string) string {
		w.WriteFile("terraform.tfvars", acctest.ReadFile(t, filepath.Join(dir, file)))
		return w.Must(append([]string{"apply", "-auto-approve"}, more...)...)
	}
	w.Must("apply", "-auto-approve")
	a, b := w.ID(`cloudstack_instance.worker["a"]`), w.ID(`cloudstack_instance.worker["b"]`)

	assert.Contains(t, apply("1-add.tfvars"), "1 added, 0 changed, 0 destroyed")
	assert.Contains(t, apply("2-move.tfvars"), "0 added, 1 changed, 0 destroyed")
	w.Check("output", acctest.Attributes{"gpus.a": "1 x sim-8q", "gpus.b": "1 x sim-2q"})
	assert.Equal(t, [][]string{{"sim-8q"}, {"sim-2q"}}, [][]string{s.gpus(a), s.gpus(b)})

	assert.Contains(t, apply("2-move.tfvars", `-var=workers={a="v2",b="v2",c="v2"}`), "0 added, 2 changed, 0 destroyed")
	assert.Contains(t, apply("3-remove.tfvars"), "0 added, 0 changed, 1 destroyed")
	assert.NotContains(t, w.NoChanges(), "service offering was")
	assert.Equal(t, []string{"sim-8q"}, s.gpus(b))
	assert.Equal(t, "Running", s.instance(b).Text("state"))
}
