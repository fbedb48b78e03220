package tf

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"terraform-provider-cloudstack/cloudstack/internal/api"
	"terraform-provider-cloudstack/cloudstack/internal/lookup"
)

// ImportByID imports an object that has no name and no project.
func ImportByID(_ context.Context, d *schema.ResourceData, _ *Meta) error {
	id := strings.ToLower(strings.TrimSpace(d.Id()))
	if !api.IsUUID(id) {
		return fmt.Errorf("cannot import %q. The accepted form is ID, a UUID", d.Id())
	}
	d.SetId(id)
	return nil
}

// ImportByName imports by ID or NAME an object that cannot live in a project.
func ImportByName(finder lookup.Finder) Operation {
	return func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		id, err := finder.ID(ctx, m.Client, d.Id(), nil)
		if err != nil {
			return fmt.Errorf("cannot import %q: %w. The accepted forms are ID and NAME", d.Id(), err)
		}
		d.SetId(id)
		return nil
	}
}

// ImportInProject imports by ID, NAME, PROJECT/ID or PROJECT/NAME, and sets project. A zero finder accepts no names.
func ImportInProject(finder lookup.Finder) Operation {
	return importOwned(finder, "project", "project_id")
}

// ImportOwned is [ImportInProject] for a resource that has project_id but no project.
func ImportOwned(finder lookup.Finder) Operation { return importOwned(finder, "project_id") }

func importOwned(finder lookup.Finder, keys ...string) Operation {
	return func(ctx context.Context, d *schema.ResourceData, m *Meta) error {
		forms := "ID, NAME, PROJECT/ID and PROJECT/NAME (/NAME for a name with a slash, outside projects)"
		if finder.Command == "" {
			forms = "ID and PROJECT/ID"
		}
		given := d.Id()
		if err := importInProject(ctx, d, m, finder, keys); err != nil {
			return fmt.Errorf("cannot import %q: %w. The accepted forms are %s", given, err, forms)
		}
		return nil
	}
}

func importInProject(ctx context.Context, d *schema.ResourceData, m *Meta, finder lookup.Finder, keys []string) error {
	project, object, explicit := SplitImportID(d.Id())
	if !explicit {
		project = m.Project
	}
	if finder.Command == "" && !api.IsUUID(object) {
		return fmt.Errorf("%q is not a UUID", object)
	}
	var projectID string
	if project != "" {
		var err error
		if projectID, err = lookup.Project.ID(ctx, m.Client, project, nil); err != nil {
			return err
		}
	}
	id, err := finder.ID(ctx, m.Client, object, InProject(projectID))
	if err != nil {
		return err
	}
	d.SetId(id)
	values := Values{"project": project, "project_id": projectID}
	maps.DeleteFunc(values, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return Set(d, values)
}

// SplitImportID splits "PROJECT/OBJECT" at its first slash, trimming spaces. explicit is false if there is no slash.
func SplitImportID(id string) (project, object string, explicit bool) {
	project, object, explicit = strings.Cut(id, "/")
	if !explicit {
		project, object = "", project
	}
	return strings.TrimSpace(project), strings.TrimSpace(object), explicit
}
