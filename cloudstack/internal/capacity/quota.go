package capacity

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/tf"
)

// gpuResourceType is the server's number for GPUs in resource limits.
const gpuResourceType = "16"

// A quota is the GPU limit of a project, an account or a domain.
type quota struct {
	// ownerName names it in a message.
	ownerName   string
	limit, used int
}

// quotaRow is a project, an account or a domain.
type quotaRow struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	DomainID string `json:"domainid"`
	ParentID string `json:"parentdomainid"`
	Limit    string `json:"gpulimit"`
	Used     int    `json:"gputotal"`
}

// quotaShortages is silent if the plan itself changes a GPU limit.
func (l *ledger) quotaShortages(ctx context.Context, m *tf.Meta, changes map[string]*entry) map[string]shortage {
	if slices.ContainsFunc(m.PlannedChanges("cloudstack_limits"), func(limit tf.PlannedChange) bool {
		return !limit.Config.Known("type") || strings.EqualFold(limit.Config.String("type"), "gpu")
	}) {
		return nil
	}
	more := map[quota]int{}
	add := func(c *claim, sign int) {
		if c == nil || c.owner == nil || len(c.groups) == 0 {
			return
		}
		for _, q := range l.owners.get(*c.owner, func() []quota { return l.readQuotas(ctx, m.Client, *c.owner) }) {
			for _, group := range c.groups {
				if !group.gpus.uncounted {
					more[q] += sign * group.instances * group.gpus.Count
				}
			}
		}
	}
	for _, e := range changes {
		add(e.before, -1)
		add(e.after, 1)
	}
	found := map[string]shortage{}
	for q, asked := range more {
		if left := max(q.limit-q.used, 0); asked > left {
			found["the GPU quota of "+q.ownerName] = shortage{
				fmt.Sprintf("The plan adds %s to %s, whose quota has %d left", countGPUs(asked), q.ownerName, left),
				fmt.Sprintf("The limit is %d, and %d are in use, counting stopped instances. What the plan frees is "+
					"already taken off.\n\nCloudStack will refuse the instances that go over the limit. Ask for fewer "+
					"GPUs, destroy other GPU instances, or ask an administrator for a higher limit.", q.limit, q.used),
			}
		}
	}
	return found
}

// readQuotas returns the limits on an owner that the caller may see: its own, and those of the domains above it.
func (l *ledger) readQuotas(ctx context.Context, c *api.Client, owner tf.Owner) []quota {
	kind, filters := kinds.Project, api.Params{"id": owner.ProjectID}
	switch {
	case owner.ProjectID != "":
	case owner.Account != "":
		kind, filters = kinds.Account, api.WithoutEmpty(api.Params{"name": owner.Account, "domainid": owner.DomainID})
	default:
		// Without listall the list holds the caller's own account alone.
		kind, filters = kinds.Account.With(api.Params{"listall": ""}), nil
	}
	rows, err := api.ListerOf[quotaRow](kind).List(ctx, c, filters)
	if err != nil || len(rows) != 1 {
		return nil
	}
	quotas := l.domainQuotas(ctx, c, rows[0].DomainID)
	if limit, err := strconv.Atoi(rows[0].Limit); err == nil && limit >= 0 {
		ownerName := fmt.Sprintf("%s %q", kind.Noun, rows[0].Name)
		return append([]quota{{ownerName, limit, rows[0].Used}}, quotas...)
	}
	return quotas
}

// domainQuotas returns the limits of a domain and of those above it. The root domain has none.
func (l *ledger) domainQuotas(ctx context.Context, c *api.Client, id string) []quota {
	return l.domains.get(id, func() []quota {
		domain, err := api.ListerOf[quotaRow](kinds.Domain).Get(ctx, c, id)
		if err != nil || domain.ParentID == "" {
			return nil
		}
		above := l.domainQuotas(ctx, c, domain.ParentID)
		// A domain that has the default limit calls itself unlimited, so the limit is read from the list of limits.
		limits, err := api.List[struct {
			Max     int    `json:"max"`
			Account string `json:"account"`
			Tag     string `json:"tag"`
		}](ctx, c, api.Command("listResourceLimits", api.Params{"domainid": id, "resourcetype": gpuResourceType}),
			"resourcelimit")
		if err != nil {
			return above
		}
		for _, limit := range limits {
			if limit.Max >= 0 && limit.Account == "" && limit.Tag == "" {
				ownerName := fmt.Sprintf("domain %q", cmp.Or(domain.Path, domain.Name))
				return append([]quota{{ownerName, limit.Max, domain.Used}}, above...)
			}
		}
		return above
	})
}
