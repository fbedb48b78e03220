package capacity

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/cloudstack-go/v2/cloudstack"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

var profiles = api.ListerOf[cloudstack.VgpuProfile](kinds.VGPUProfile)

// GPUs are what an offering gives each instance. The zero value is no GPU.
type GPUs struct {
	ProfileID, Profile, Card string
	Count                    int
	// uncounted marks an offering that was made without a count. It gives one GPU, which no quota counts.
	uncounted bool
}

// GPUsOf returns the GPUs of an offering.
func GPUsOf(o *cloudstack.ServiceOffering) GPUs {
	if o.Vgpuprofileid == "" {
		return GPUs{}
	}
	return GPUs{o.Vgpuprofileid, o.Vgpuprofilename, o.Gpucardname, max(o.Gpucount, 1), o.Gpucount == 0}
}

func (g GPUs) String() string {
	if g.Count == 0 {
		return "none"
	}
	return fmt.Sprintf("%d x %s (%s)", g.Count, g.Profile, g.Card)
}

// NewOfferings returns the configurations of the service offerings that the plan creates under a name. For "", which
// stands for an ID that is not known yet, it returns those of all that it creates.
func NewOfferings(m *tf.Meta, name string) []tf.Config {
	var found []tf.Config
	resource := kinds.ServiceOffering.Resource
	for _, o := range m.PlannedChanges(resource, resource+"_fixed", resource+"_constrained",
		resource+"_unconstrained") {
		named := name == "" || lookup.Ref{Name: o.Config.String("name")}.Is(name)
		if named && !o.Prior.Has("id") && !o.Config.Bool("is_system") {
			found = append(found, o.Config)
		}
	}
	return found
}

// GPUsOfNew returns the GPUs of offerings that the plan creates, if they are known and the same for all of them.
func GPUsOfNew(ctx context.Context, c *api.Client, configs []tf.Config) (_ GPUs, known bool) {
	gpus := func(config tf.Config) GPUs {
		if !config.Given("gpu") {
			return GPUs{}
		}
		return GPUs{ProfileID: config.String("gpu.0.vgpu_profile_id"), Count: max(config.Int("gpu.0.count"), 1)}
	}
	if len(configs) == 0 || slices.ContainsFunc(configs, func(config tf.Config) bool {
		return !config.Known("gpu") || gpus(config) != gpus(configs[0])
	}) {
		return GPUs{}, false
	}
	g := gpus(configs[0])
	if g.Count == 0 {
		return g, true
	}
	found, err := profiles.ListOnce(ctx, c, api.Params{"id": g.ProfileID})
	if err != nil || len(found) == 0 {
		return GPUs{}, false
	}
	g.Profile, g.Card = found[0].Name, found[0].Gpucardname
	return g, true
}

// resolve returns the groups that are known to have GPUs.
func (l *ledger) resolve(ctx context.Context, m *tf.Meta, groups []Group) (resolved []gpuGroup) {
	for _, group := range groups {
		var gpus GPUs
		if planned := NewOfferings(m, group.Offering); group.Offering == "" || len(planned) > 0 {
			gpus, _ = GPUsOfNew(ctx, m.Client, planned)
		} else {
			gpus = l.offerings.get(group.Offering, func() GPUs { return existingGPUs(ctx, m.Client, group.Offering) })
		}
		if gpus.Count > 0 && group.Count > 0 {
			resolved = append(resolved, gpuGroup{gpus, group.Count})
		}
	}
	return resolved
}

// existingGPUs takes an offering that cannot be read for one without GPUs.
func existingGPUs(ctx context.Context, c *api.Client, nameOrID string) GPUs {
	id, err := lookup.ID(ctx, c, kinds.ServiceOffering, nameOrID, nil)
	if err != nil {
		return GPUs{}
	}
	found, err := offerings.ListOnce(ctx, c, api.Params{"id": id})
	if err != nil || len(found) == 0 {
		return GPUs{}
	}
	return GPUsOf(found[0])
}
