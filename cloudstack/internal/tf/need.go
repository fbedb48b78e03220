package tf

import (
	"context"
	"errors"
	"fmt"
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

// CheckAccount is the [Need.Check] of an account's name, which is searched in the domain that domain_id names.
func CheckAccount(ctx context.Context, m *Meta, config Config, name string, _ api.Params) error {
	domainID := config.String("domain_id")
	if domainID == "" {
		return nil
	}
	_, err := lookup.ID(ctx, m.Client, kinds.Account, name, api.Params{"domainid": domainID})
	// A role may create objects for an account that it may not list.
	if api.Refused(err, api.CodeForbidden) {
		return nil
	}
	return err
}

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
	renames.Delete(Replaces(ctx))
	planned.notePlanned(r, d, errors.Join(findings...))
	if replacing && len(findings) > 0 {
		return fmt.Errorf("%w.\n\n"+
			"This plan would destroy the existing object and then fail to create the new one, so it is refused. If "+
			"this configuration creates what is missing, refer to that resource's id, which avoids this check. To "+
			"destroy everything all the same, run destroy with -refresh=false", errors.Join(findings...))
	}
	for _, finding := range findings {
		Warn(ctx, "An argument names an object that cannot be found",
			"%s.\n\nThe apply fails unless this is resolved by then. "+
				"If this configuration creates the object, refer to that resource's id.", finding)
	}
	return nil
}
