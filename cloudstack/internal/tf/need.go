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

// A Need is an argument that names another object, by its name or its ID.
type Need struct {
	// Path leads to a string, or to a list, set or map of strings. A * stands for each block or entry, as in
	// "network_interface.*.network_id".
	Path string
	Kind api.Kind
	// InZone marks an object that is searched in the zone that the resource's zone or zone_id names.
	InZone bool
	// Ownership marks a parent, which decides the resource's owner. See [Meta.Owner].
	Ownership Ownership
	// Check replaces the usual search, for a value that the create resolves in a way of its own. scope holds the owner
	// and the zone. It returns an error that wraps [lookup.ErrMissing] if there is no such object.
	Check func(ctx context.Context, m *Meta, config Config, text string, scope api.Params) error
}

// ProjectNeed and ZoneNeed are the needs of the project and zone arguments.
var (
	ProjectNeed = Need{Path: "project", Kind: kinds.Project}
	ZoneNeed    = Need{Path: "zone", Kind: kinds.Zone}
)

// argumentOf returns the top-level argument that a path starts with.
func argumentOf(path string) string {
	argument, _, _ := strings.Cut(path, ".")
	return argument
}

// values returns the strings that are written at the need's path. Those that are not known yet are included.
func (n Need) values(config Config) []Config {
	found := []Config{config}
	for part := range strings.SplitSeq(n.Path, "*") {
		var next []Config
		for _, outer := range found {
			inner := outer.At(strings.Trim(part, "."))
			if items := inner.Items(""); items != nil && !inner.value.Type().IsObjectType() {
				next = append(next, items...)
			} else if inner.Given("") {
				next = append(next, inner)
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(value Config) bool { return !value.Given("") })
}

type replacedKey struct{}

// InPlaceOf returns the context for the plan of an object that replaces the one with this ID.
func InPlaceOf(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, replacedKey{}, id)
}

// Replaces returns the ID of the object that the planned creation replaces, or "" for a plain creation or an update.
func Replaces(ctx context.Context) string {
	id, _ := ctx.Value(replacedKey{}).(string)
	return id
}

// planNeeds checks that what the arguments name exists. A replacement destroys before it creates, so there a finding
// fails the plan. Elsewhere nothing is lost by trying, and it is a warning.
func (r Resource) planNeeds(ctx context.Context, d *schema.ResourceDiff, m *Meta) error {
	planned, config, creating := Shared[plannedObjects](m), ConfigOf(d), d.Id() == ""
	replacing := Replaces(ctx) != "" || creating && planned.hasUnplanned(r, config)
	needs := slices.DeleteFunc(slices.Clone(r.Needs), func(n Need) bool {
		argument := argumentOf(n.Path)
		return !creating && (r.Schema[argument].ForceNew || !Changing(d, argument))
	})
	var findings []error
	if len(needs) > 0 && (replacing || !m.Client.HasWritten()) {
		check := needCheck{m: m, config: config, planned: planned, replacing: replacing}
		if err := check.findScope(ctx, d); creating && errors.Is(err, errOwnerConflict) {
			return err
		}
		findings = check.run(ctx, needs)
	}
	planned.notePlanned(r, d, errors.Join(findings...))
	if replacing && len(findings) > 0 {
		return fmt.Errorf("%w.\n\nThis plan would destroy the existing object and then fail to create the new one, so it is "+
			"refused. If this configuration creates what is missing, refer to that resource's id, which avoids this check. "+
			"To destroy everything all the same, run destroy with -refresh=false", errors.Join(findings...))
	}
	for _, finding := range findings {
		Warn(ctx, "An argument names an object that cannot be found", "%s.\n\nThe apply fails unless this is resolved by then. "+
			"If this configuration creates the object, refer to that resource's id.", finding)
	}
	return nil
}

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
