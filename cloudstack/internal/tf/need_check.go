package tf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/kinds"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// A needCheck checks the needs of one planned resource.
type needCheck struct {
	m         *Meta
	config    Config
	planned   *plannedObjects
	replacing bool

	// owner and zone are list parameters, and nil while they are not known.
	owner, zone api.Params
	// defaultProject is the finding about the provider's project, if the resource depends on that.
	defaultProject error
}

func (c *needCheck) findScope(ctx context.Context, d *schema.ResourceDiff) error {
	c.zone = api.Params{}
	for _, key := range []string{"zone", "zone_id"} {
		if c.config.Given(key) {
			c.zone = nil
			if id, err := lookup.ID(ctx, c.m.Client, kinds.Zone, c.config.String(key), nil); err == nil {
				c.zone = api.Params{"zoneid": id}
			}
			break
		}
	}
	r := resourceOf(ctx)
	if !r.Kind.Owned && !slices.ContainsFunc(r.Needs, func(n Need) bool { return n.Kind.Owned }) {
		return nil
	}
	owner, err := c.m.Owner(ctx, d)
	switch {
	case err == nil:
		c.owner = owner.Params()
	case isFinding(err) && !c.config.Given("project") && !c.config.Given("project_id") && c.m.Project != "":
		if _, err := lookup.ID(ctx, c.m.Client, kinds.Project, c.m.Project, nil); err != nil {
			c.defaultProject = fmt.Errorf("the provider's project: %w", err)
		}
	}
	return err
}

func isFinding(err error) bool {
	return errors.Is(err, lookup.ErrMissing) || errors.Is(err, lookup.ErrAmbiguous)
}

func (c *needCheck) run(ctx context.Context, needs []Need) []error {
	findings := map[string]error{}
	if c.defaultProject != nil && !c.planned.has(kinds.Project, c.m.Project) {
		findings[""] = c.defaultProject
	}
	for _, need := range needs {
		for _, value := range need.values(c.config) {
			if err := c.check(ctx, need, value); err != nil {
				err = fmt.Errorf("%s: %w", strings.ReplaceAll(need.Path, ".*", ""), err)
				findings[err.Error()] = err
			}
		}
	}
	var sorted []error
	for _, key := range slices.Sorted(maps.Keys(findings)) {
		sorted = append(sorted, findings[key])
	}
	return sorted
}

func (c *needCheck) check(ctx context.Context, need Need, value Config) error {
	text := value.String("")
	if !value.Known("") || c.planned.has(need.Kind, text) {
		if cause := c.planned.doomed(need.Kind, text); cause != nil && c.replacing {
			return fmt.Errorf("a new %s of this plan cannot be created: %w", need.Kind.Noun, cause)
		}
		return nil
	}
	scopes, exact := c.scopes(need)
	var err error
	for _, scope := range scopes {
		if err = c.find(ctx, need, text, scope); !errors.Is(err, lookup.ErrMissing) {
			break
		}
	}
	if !exact && errors.Is(err, lookup.ErrAmbiguous) {
		return nil
	}
	// A cloud lists its built-in templates only once it has a zone, which this plan then has to create.
	if need.InZone && c.zone == nil && !c.replacing && errors.Is(err, lookup.ErrMissing) {
		zones, failure := api.ListerOf[lookup.Row](kinds.Zone).ListOnce(ctx, c.m.Client, nil)
		if failure == nil && len(zones) == 0 {
			return nil
		}
	}
	return err
}

// scopes returns where the create will search. If that is not known yet, it returns all the places where it might.
func (c *needCheck) scopes(need Need) (scopes []api.Params, exact bool) {
	zone := api.Params{}
	if exact = true; need.InZone {
		zone, exact = c.zone, c.zone != nil
	}
	switch {
	case !need.Kind.Owned:
		return []api.Params{zone}, exact
	case c.owner != nil:
		return []api.Params{zone.With(c.owner)}, exact
	}
	everywhere := zone.With(api.Params{"listall": "true"})
	return []api.Params{everywhere.With(api.Params{"projectid": "-1"}), everywhere}, false
}

func (c *needCheck) find(ctx context.Context, need Need, text string, scope api.Params) error {
	if need.Check != nil {
		return need.Check(ctx, c.m, c.config, text, scope)
	}
	id := strings.ToLower(strings.TrimSpace(text))
	if !api.IsUUID(id) {
		_, err := lookup.ID(ctx, c.m.Client, need.Kind, text, scope)
		return err
	}
	_, err := c.m.object(ctx, need.Kind, id)
	// A role may use an ID that it may not list.
	if api.Refused(err, api.CodeForbidden) {
		return nil
	}
	return err
}
