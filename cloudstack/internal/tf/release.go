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
)

func (r Resource) planRelease(ctx context.Context, d *schema.ResourceDiff, m *Meta) error {
	if d.Id() == "" {
		return r.checkRelease(ctx, m, ConfigOf(d), nil)
	}
	refusal := r.checkRelease(ctx, m, ConfigOf(d), func(path string) bool { return Changing(d, path) })
	if refusal == nil {
		return nil
	}
	var arguments []string
	for key := range Merge(r.Since, r.ChangeSince) {
		path, _, _ := strings.Cut(key, "=")
		arguments = append(arguments, argumentOf(path))
	}
	return UnlessDrifted(ctx, d, refusal, arguments...)
}

// checkRelease refuses the arguments that the server is too old for, since it would ignore them without a word.
// changes tells the arguments that an update changes, and is nil for a creation.
func (r Resource) checkRelease(ctx context.Context, m *Meta, config Config, changes func(path string) bool) error {
	var refusals []error
	for _, key := range slices.Sorted(maps.Keys(r.Since)) {
		switch path, only, oneValue := strings.Cut(key, "="); {
		case path == "":
			if changes == nil {
				refusals = append(refusals, RequireRelease(ctx, m, r.Since[path], "this resource", "remove it"))
			}
		// An unknown value is checked when the apply plans it again. For a replacement that would be too late.
		case !config.Given(path), !config.At(path).value.IsKnown() && Replaces(ctx) == "":
		case changes != nil && !changes(path):
		case !oneValue:
			refusals = append(refusals, RequireRelease(ctx, m, r.Since[key], path, "remove the argument"))
		case strings.EqualFold(config.String(path), only):
			refusals = append(refusals, RequireRelease(ctx, m, r.Since[key], path+" = "+only, "use another value"))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.ChangeSince)) {
		if changes != nil && changes(path) {
			refusals = append(refusals,
				RequireRelease(ctx, m, r.ChangeSince[path], "changing "+path, "keep the old value"))
		}
	}
	return errors.Join(refusals...)
}

// RequireRelease refuses a server that is older than the subject needs. remedy completes "Upgrade the server, or".
func RequireRelease(ctx context.Context, m *Meta, wanted api.Release, subject, remedy string) error {
	release, err := m.Client.Release(ctx)
	if err != nil || !release.Before(wanted) {
		return err
	}
	return fmt.Errorf("%s needs CloudStack %s or later, and this server has %s. Upgrade the server, or %s",
		subject, wanted, release, remedy)
}
