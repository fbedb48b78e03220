package offering_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/simulator"
	"terraform-provider-cloudstack/cloudstack/internal/testing/acctest"
)

func TestAccServiceOfferingSurvivesFaults(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		kind    simulator.FaultKind
		creates bool // whether the first apply ends with the offering
		env     string
	}{
		"429":                   {kind: simulator.Throttled, creates: true},
		"502":                   {kind: simulator.BadGateway},
		"502 after acting":      {kind: simulator.BadGatewayAfter, creates: true},
		"503":                   {kind: simulator.Unavailable, creates: true},
		"reset":                 {kind: simulator.ResetBefore},
		"reset after acting":    {kind: simulator.ResetAfter, creates: true},
		"reset after a GET":     {kind: simulator.ResetAfter, creates: true, env: "CLOUDSTACK_HTTP_GET_ONLY=true"},
		"cut off":               {kind: simulator.CutOff, creates: true},
		"unrelated body":        {kind: simulator.UnrelatedBody},
		"unrelated body, acted": {kind: simulator.UnrelatedBodyAfter, creates: true},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := acctest.Simulated(t, simulator.Options{})
			// Someone else's namesake must not be adopted.
			twin := makeService(cloud, api.Params{"name": "twin", "cpunumber": "1", "cpuspeed": "500", "memory": "512"})
			w := cloud.Workdir(fixedConfig("twin", `host_tags = "a"`))
			w.Env = append(w.Env, c.env)
			for _, command := range []string{"createServiceOffering", "updateServiceOffering",
				"deleteServiceOffering"} {
				cloud.Sim.Inject(simulator.Fault{Kind: c.kind, Command: command})
			}
			active := func() []acctest.Row {
				return cloud.List("listServiceOfferings", "serviceoffering", api.Params{"name": "twin"})
			}

			output, err := w.Run("apply", "-auto-approve")
			assert.Equal(t, c.creates, err == nil, output)
			w.Must("apply", "-auto-approve")
			id := w.ID(fixed)
			assert.Len(t, active(), 2)
			assert.NotEqual(t, twin.ID(), id)

			cloud.Sim.Inject(simulator.Fault{Kind: c.kind, Command: "listServiceOfferings"})
			w.NoChanges()

			w.Write(fixedConfig("twin", `host_tags = "b"`))
			if _, err := w.Run("apply", "-auto-approve"); err != nil {
				w.Check(fixed, acctest.Attributes{"id": id, "host_tags": "a"})
				w.Must("apply", "-auto-approve")
			}
			assert.Equal(t, "b", serviceRow(cloud, id).Text("hosttags"))

			if _, err := w.Run("destroy", "-auto-approve"); err != nil {
				assert.Equal(t, id, w.ID(fixed))
				w.Destroy()
			}
			assert.Len(t, active(), 1)
		})
	}
}
